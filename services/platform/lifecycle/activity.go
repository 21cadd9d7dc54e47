package lifecycle

import (
	"sync"
	"time"
)

// activity counts the work in hand, and signals once there has been none for a while.
type activity struct {
	mu      sync.Mutex
	working int
	timeout time.Duration // negative: never idle
	timer   *time.Timer
	idle    chan struct{}
}

func newActivity(timeout time.Duration) *activity {
	a := &activity{idle: make(chan struct{}, 1)}
	a.setTimeout(timeout)
	return a
}

func (a *activity) hold() (release func()) {
	a.change(func() { a.working++ })
	return sync.OnceFunc(func() { a.change(func() { a.working-- }) })
}

func (a *activity) setTimeout(timeout time.Duration) { a.change(func() { a.timeout = timeout }) }

func (a *activity) change(apply func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	apply()
	rest.setWorking(a.working)
	if a.timer != nil {
		a.timer.Stop()
	}
	if a.working == 0 && a.timeout >= 0 {
		a.timer = time.AfterFunc(a.timeout, func() {
			select {
			case a.idle <- struct{}{}:
			default:
			}
		})
	}
}
