package agent

import (
	"time"

	"pipit/services/platform/gctune"
)

// Between requests that come this close, the heap is left alone.
const settleAfter = time.Second

// settleSoon has the heap shrink once requests pause. Starting and learning make much garbage, and are not slowed for it.
func (s *server) settleSoon() {
	if s.settling == nil {
		s.settling = time.AfterFunc(settleAfter, s.settle)
	}
	s.settling.Reset(settleAfter)
}

func (s *server) settle() {
	if s.lessons.Load() == 0 {
		gctune.PreferSmallHeap() // what the router has learnt is most of the heap, and stays
		gctune.ReleaseGarbage()
	}
}

func (s *server) learning(what string) (done func()) {
	started, release := time.Now(), s.hold()
	s.lessons.Add(1)
	gctune.PreferThroughput()
	s.events.Publish("ROUTER LEARNING", what, 0)
	return func() {
		s.events.Publish("ROUTER LEARNT", what, time.Since(started))
		s.lessons.Add(-1)
		s.settle()
		release()
	}
}
