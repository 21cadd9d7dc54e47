// Package wallclock gives the time as the user's clock shows it, which Go's own
// timers and time.Local do not on Android.
package wallclock

import (
	"context"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// WithDeadline ends the context when the wall clock reaches at; the zero time is never.
// Go's timers stand still during suspend and ignore a change of the clock. This one does neither.
func WithDeadline(parent context.Context, at time.Time) (context.Context, context.CancelFunc) {
	if at.IsZero() {
		return context.WithCancel(parent)
	}
	timer, err := arm(at)
	if err != nil {
		return context.WithDeadline(parent, at) // out of descriptors: late is better than never
	}
	ctx, cancel := context.WithCancel(parent)
	context.AfterFunc(ctx, func() { _ = timer.Close() })
	go func() {
		_, _ = timer.Read(make([]byte, 8))
		cancel()
	}()
	return ctx, cancel
}

func arm(at time.Time) (*os.File, error) {
	fd, err := unix.TimerfdCreate(unix.CLOCK_REALTIME, unix.TFD_NONBLOCK|unix.TFD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	when := unix.ItimerSpec{Value: unix.NsecToTimespec(max(at.UnixNano(), 1))}
	if err := unix.TimerfdSettime(fd, unix.TFD_TIMER_ABSTIME, &when, nil); err != nil {
		_ = unix.Close(fd)
		return nil, err
	}
	return os.NewFile(uintptr(fd), "timer"), nil
}
