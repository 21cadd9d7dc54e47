package supervisor

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"

	"pipit/services/platform/lifecycle"
)

// Misses are counted, not timed: when Android freezes the whole app, the launcher misses at most one.
const allowedMisses = 3

// startPatience is added before the first answer, since a busy phone pages a program in slowly.
const startPatience = 30 * time.Second

// longestRest is how many checks in a row a service with no work in hand is spared, since each wakes it.
const longestRest = 100

// asleep tells a process that waits from one that is stopped or spinning.
func asleep(pid int) bool {
	proc, _ := procfs.NewProc(pid) // if it is gone, Stat fails too
	stat, err := proc.Stat()
	return err == nil && stat.State == "S"
}

// healthChannel gives the launcher's end and the child's.
func healthChannel() (ours, theirs *os.File, err error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_NONBLOCK|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, err
	}
	return os.NewFile(uintptr(pair[0]), "health"), os.NewFile(uintptr(pair[1]), "health"), nil
}

// checkHealth questions a process until it exits, and reports whether it ever answered a call.
func checkHealth(channel *os.File, pid int, hangAfter time.Duration, hung func(reason string)) (served bool) {
	answers := make([]byte, 16)
	misses := -int(startPatience / max(hangAfter/allowedMisses, 1))
	for rests := 0; ; {
		spared := rests > 0 && asleep(pid)
		if rests--; !spared {
			misses++
		}
		if hangAfter > 0 {
			_ = channel.SetDeadline(time.Now().Add(hangAfter / allowedMisses))
			if !spared {
				_, _ = channel.Write([]byte{'?'})
			}
		}
		for {
			n, err := channel.Read(answers)
			if errors.Is(err, os.ErrDeadlineExceeded) {
				break
			} else if err != nil {
				return served
			}
			misses, served = 0, served || bytes.IndexByte(answers[:n], lifecycle.Served) >= 0
			for _, answer := range answers[:n] {
				if answer == lifecycle.Resting {
					rests = longestRest
				} else if answer != lifecycle.Served {
					rests = 0
				}
			}
			if bytes.IndexByte(answers[:n], lifecycle.Stuck) >= 0 {
				hung("it hung in work that should long have ended")
			}
		}
		if misses == allowedMisses {
			hung(fmt.Sprintf("it hung: it answered no health check for %v", hangAfter))
		}
	}
}
