package lifecycle

import (
	"context"
	"os"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// HealthVariable names the descriptor on which the launcher checks a process's health.
// Checks do not use the service's socket, where one that came during an idle exit would start it again.
const HealthVariable = "PIPIT_HEALTH_FD"

// The launcher writes any byte, and is answered with one of the first three.
const (
	Healthy = 'h'
	Stuck   = 's' // work that should have ended has not
	Resting = 'r' // there is no work in hand, so checks may pause rather than wake the process
	Working = 'w' // sent unasked, when a rest ends
	Served  = 'c' // sent once, unasked, after the first call that succeeds
)

// A call may run on for this many times Handover.HangAfter once its caller has left.
const overdueFactor = 6

var (
	overdue       atomic.Int32
	healthChannel = sync.OnceValue(openHealthChannel)
	reportServed  = sync.OnceFunc(func() { _, _ = healthChannel().Write([]byte{Served}) })
)

// Supervised reports whether the launcher started this process. If so, its health checks are answered from now on.
func Supervised() bool { return healthChannel() != nil }

func openHealthChannel() *os.File {
	fd, err := strconv.Atoi(os.Getenv(HealthVariable))
	if err != nil {
		return nil
	}
	_ = os.Unsetenv(HealthVariable)
	syscall.CloseOnExec(fd)
	channel := os.NewFile(uintptr(fd), "health")
	go func() {
		for question := make([]byte, 16); ; {
			if _, err := channel.Read(question); err != nil {
				return
			}
			rest.answer(channel)
		}
	}()
	return channel
}

// rest follows a service's work for its health checks. Its lock keeps Resting and Working in order.
var rest restState

type restState struct {
	sync.Mutex
	known   bool // a client's work is not counted, so it never rests
	working int
	resting bool
}

func (r *restState) answer(channel *os.File) {
	r.Lock()
	defer r.Unlock()
	answer := byte(Healthy)
	if r.resting = r.known && r.working == 0; overdue.Load() > 0 {
		answer = Stuck
	} else if r.resting {
		answer = Resting
	}
	_, _ = channel.Write([]byte{answer})
}

func (r *restState) setWorking(count int) {
	r.Lock()
	defer r.Unlock()
	if r.known, r.working = true, count; r.resting && count > 0 {
		r.resting = false
		_, _ = healthChannel().Write([]byte{Working})
	}
}

// expectEnd has health checks fail from a while after the context ends, until ended is called.
func expectEnd(ctx context.Context, within time.Duration) (ended func()) {
	if within <= 0 {
		return func() {}
	}
	done := make(chan struct{})
	forget := context.AfterFunc(ctx, func() {
		select {
		case <-done:
		case <-time.After(within):
			overdue.Add(1)
			<-done
			overdue.Add(-1)
		}
	})
	return func() {
		forget()
		close(done)
	}
}
