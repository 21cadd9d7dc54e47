// Package crowding cuts a model's threads while other programs want the cores. The threads
// spin for each other at every step, so one that is put aside makes the whole many times slower.
package crowding

import (
	"syscall"
	"time"
)

const (
	// A shorter stretch of work says too little.
	window = 250 * time.Millisecond
	// Both must hold: threads also idle while one of them prepares a step, and are also put aside by their own process.
	crowdedShare, crowdedPreemptions = 0.75, 50 // of the time that the threads could have had; a second
	// A cut lasts this many times the stretch that was lost, and doubles while the crowding goes on.
	patience, longestCut = 3, 30 * time.Second
)

// Watch follows one model's evaluations. The zero value is ready, for one goroutine at a time.
type Watch struct {
	seen  stretch
	limit int
	cut   time.Duration
	until time.Time
}

type stretch struct {
	wall, offered, used time.Duration // offered is the wall time of all threads
	preemptions         int64
}

// Threads says how many of the wanted threads to use now.
func (w *Watch) Threads(wanted int) int {
	if time.Now().Before(w.until) {
		return min(wanted, w.limit)
	}
	return wanted
}

// Run does work that keeps so many threads busy.
func (w *Watch) Run(threads int, work func()) {
	var before, after syscall.Rusage
	started := time.Now()
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &before)
	work()
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &after)
	used := after.Utime.Nano() + after.Stime.Nano() - before.Utime.Nano() - before.Stime.Nano()
	w.observe(threads, time.Since(started), time.Duration(used), after.Nivcsw-before.Nivcsw)
}

func (w *Watch) observe(threads int, wall, used time.Duration, preemptions int64) {
	if threads < 2 {
		return
	}
	s := stretch{w.seen.wall + wall, w.seen.offered + wall*time.Duration(threads), w.seen.used + used, w.seen.preemptions + preemptions}
	if w.seen = s; s.wall < window {
		return
	}
	if w.seen = (stretch{}); s.used.Seconds() < crowdedShare*s.offered.Seconds() && float64(s.preemptions) > crowdedPreemptions*s.wall.Seconds() {
		w.cut = min(max(patience*s.wall, 2*w.cut), longestCut)
		w.limit, w.until = max(1, int(s.used/s.wall)), time.Now().Add(w.cut)
	} else {
		w.cut = 0
	}
}
