package stt

import (
	"slices"
	"sync"
	"time"
)

const (
	// A request is heard by two recognisers.
	mostSpares = 2
	// About how long a user takes between two recordings.
	spareLife = time.Minute
	// One that has heard more seconds than this holds too much memory to keep.
	spareSeconds = 30
)

// spares are the recognisers of the last Decode streams, kept for the next. A new one spends its
// first utterance unfolding the graph, which takes several times as long as the hearing.
type spares struct {
	mu   sync.Mutex
	kept []*recognizer
}

// take gives nil unless it has one of that kind.
func (s *spares) take(rate int, grammar string) *recognizer {
	s.mu.Lock()
	defer s.mu.Unlock()
	at := slices.IndexFunc(s.kept, func(r *recognizer) bool { return r.rate == rate && r.grammar == grammar })
	if at < 0 {
		return nil
	}
	r := s.kept[at]
	r.expiry.Stop()
	s.kept = slices.Delete(s.kept, at, at+1)
	return r
}

// release ends a stream's use of a recogniser.
func (s *spares) release(r *recognizer) {
	if r.midUtterance || r.seconds() > spareSeconds {
		r.close()
		return
	}
	r.upsampler = newUpsampler(r.upsampler.factor) // it holds the last samples
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.kept = append(s.kept, r); len(s.kept) > mostSpares {
		s.drop(s.kept[0])
	}
	r.expiry = time.AfterFunc(spareLife, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.drop(r)
	})
}

func (s *spares) drop(r *recognizer) {
	if at := slices.Index(s.kept, r); at >= 0 {
		r.expiry.Stop() // the timer would keep the recogniser's grammar in memory
		s.kept = slices.Delete(s.kept, at, at+1)
		r.close()
	}
}
