package roles

import "sync"

// modelKind names one of the processes that a job's models run in.
type modelKind int

const (
	chatModel modelKind = iota + 1
	encoderModel
	readerModel
)

// turns has a job use one model at a time, in the order of asking. Each model takes all the cores,
// and its threads spin while they wait for each other, so two at once take longer than one after the other.
type turns struct {
	mu   sync.Mutex
	last modelKind
	// The calls of the last turn, and of the one before it.
	calls, earlier *sync.WaitGroup
}

// take blocks until the earlier calls to other models have ended. Calls to one model run together.
func (t *turns) take(model modelKind) (done func()) {
	t.mu.Lock()
	if model != t.last {
		t.last, t.calls, t.earlier = model, new(sync.WaitGroup), t.calls
	}
	calls, earlier := t.calls, t.earlier
	calls.Add(1)
	t.mu.Unlock()
	if earlier != nil {
		earlier.Wait()
	}
	return calls.Done
}
