package tts

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
)

const longestQueue = 32

// The priorities, of which a higher goes first.
const (
	unpromptedRank = iota
	replyRank
	alarmRank
)

var (
	errStopped   = errors.New("speech was stopped")
	errQueueFull = fmt.Errorf("too much is waiting to be said: the limit is %d texts", longestQueue)
)

// queue gives the speaker to one utterance at a time: by priority, then in order of arrival.
type queue struct {
	mu      sync.Mutex
	waiting []*turn // the first has the speaker
}

type turn struct {
	priority int
	ready    chan struct{}
	cancel   context.CancelCauseFunc
}

// do runs speak when its turn comes. After stop it returns errStopped.
func (q *queue) do(ctx context.Context, priority int, speak func(context.Context) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	mine := &turn{priority, make(chan struct{}), cancel}
	if !q.join(mine) {
		return errQueueFull
	}
	defer q.leave(mine)
	select {
	case <-mine.ready:
		if err := speak(ctx); ctx.Err() == nil {
			return err
		}
	case <-ctx.Done():
	}
	return context.Cause(ctx)
}

func (q *queue) join(mine *turn) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.waiting) > longestQueue && mine.priority < alarmRank {
		return false
	}
	place := len(q.waiting)
	for place > 1 && q.waiting[place-1].priority < mine.priority {
		place--
	}
	q.waiting = slices.Insert(q.waiting, place, mine)
	if place == 0 {
		close(mine.ready)
	}
	return true
}

func (q *queue) leave(mine *turn) {
	q.mu.Lock()
	defer q.mu.Unlock()
	place := slices.Index(q.waiting, mine)
	q.waiting = slices.Delete(q.waiting, place, place+1)
	if place == 0 && len(q.waiting) > 0 {
		close(q.waiting[0].ready)
	}
}

// stop ends everything up to that priority.
func (q *queue) stop(highest int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, turn := range q.waiting {
		if turn.priority <= highest {
			turn.cancel(errStopped)
		}
	}
}
