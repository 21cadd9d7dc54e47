package agent

import (
	"runtime/debug"
	"time"
)

const (
	// Between requests that come this close, the heap is left alone.
	settleAfter = time.Second
	// What the router has learnt is most of the heap, and by default Go would let as much again be garbage.
	settledGCPercent = 25
)

// settleSoon has the heap shrink once requests pause. Starting and learning make much garbage, and are not slowed for it.
func (s *server) settleSoon() {
	if s.settling == nil {
		s.settling = time.AfterFunc(settleAfter, s.settle)
	}
	s.settling.Reset(settleAfter)
}

func (s *server) settle() {
	if s.lessons.Load() == 0 {
		debug.SetGCPercent(settledGCPercent)
		debug.FreeOSMemory()
	}
}

func (s *server) learning(what string) (done func()) {
	started, release := time.Now(), s.hold()
	s.lessons.Add(1)
	debug.SetGCPercent(100)
	s.events.Publish("ROUTER LEARNING", what, 0)
	return func() {
		s.events.Publish("ROUTER LEARNT", what, time.Since(started))
		s.lessons.Add(-1)
		s.settle()
		release()
	}
}
