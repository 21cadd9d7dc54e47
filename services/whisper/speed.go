package whisper

import (
	"runtime"
	"time"

	"golang.org/x/sys/unix"

	"pipit/services/whisper/whispercpp"
)

// Speed is how many multiplications a second one core does, of the kind that Whisper's time goes on.
// It needs no model. It counts the thread's own time, so other programs do not lower it.
func Speed() float64 {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	const size, enough = 512, 100 * time.Millisecond
	for times := 1; ; times *= 2 {
		started := threadTime()
		whispercpp.Multiply(size, times)
		if took := threadTime() - started; took >= enough {
			return float64(times) * size * size * size / took.Seconds()
		}
	}
}

func threadTime() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &now) // every Linux has this clock
	return time.Duration(now.Nano())
}
