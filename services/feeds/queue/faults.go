package queue

import "time"

// postpone keeps a message that a full disk or a damaged database has failed. That is not
// the message's doing, so it costs no attempt. Whoever waits for the feed is told.
func (q *Queue) postpone(box *inbox, e *entry, fault error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	e.fault, e.notBefore = fault, time.Now().Add(faultDelay)
	time.AfterFunc(faultDelay, box.poke)
	close(q.changed)
	q.changed = make(chan struct{})
}

func (q *Queue) retryPostponed(feed int64) {
	for _, box := range q.order {
		for _, e := range box.waiting {
			if e.feed == feed && e.fault != nil {
				e.fault, e.notBefore = nil, time.Time{}
				box.poke()
			}
		}
	}
}

func (q *Queue) faultOf(feed int64) error {
	for _, box := range q.order {
		for _, e := range box.waiting {
			if e.feed == feed && e.fault != nil {
				return e.fault
			}
		}
	}
	return nil
}
