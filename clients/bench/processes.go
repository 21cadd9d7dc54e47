package bench

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/procfs"

	launcherv1 "pipit/proto/pipit/launcher/v1"
)

// status is empty while there is no launcher.
func (s *sandbox) status(ctx context.Context) *launcherv1.StatusResponse {
	if s.Home.Up() {
		if status, err := s.Launcher().Status(ctx, &launcherv1.StatusRequest{}); err == nil {
			return status
		}
	}
	return &launcherv1.StatusResponse{}
}

// pid is 0 for a service that is not running.
func (s *sandbox) pid(ctx context.Context, service string) int {
	for _, one := range s.status(ctx).Services {
		if one.Name == service {
			return int(one.Pid)
		}
	}
	return 0
}

func (s *sandbox) stop(ctx context.Context, service string) error {
	_, err := s.Launcher().Stop(ctx, &launcherv1.StopRequest{Service: service})
	return err
}

// everyProcess finds the sandbox's by their environment, so that no orphan escapes.
func (s *sandbox) everyProcess() procfs.Procs {
	all, _ := procfs.AllProcs()
	return slices.DeleteFunc(all, func(p procfs.Proc) bool {
		variables, _ := p.Environ()
		return !slices.Contains(variables, "PIPIT_HOME="+s.root())
	})
}

// processes leaves out the commands, and so also the voice loop.
func (s *sandbox) processes() procfs.Procs {
	return slices.DeleteFunc(s.everyProcess(), func(p procfs.Proc) bool {
		words, _ := p.CmdLine()
		return len(words) == 0 || filepath.Base(words[0]) == "pipit" || strings.Contains(strings.Join(words, " "), "pipitd cli")
	})
}

// cpuTime sums, to the nanosecond, the threads of the processes whose name begins so.
func (s *sandbox) cpuTime(name string) (total time.Duration) {
	for _, process := range s.everyProcess() {
		if command, _ := process.Comm(); !strings.HasPrefix(command, name) {
			continue
		}
		threads, _ := procfs.AllThreads(process.PID)
		for _, thread := range threads {
			times, _ := thread.Schedstat()
			total += time.Duration(times.RunningNanoseconds)
		}
	}
	return total
}

// peakMB is the most that a process has held, and 0 once it has gone.
func peakMB(pid int) float64 {
	process, err := procfs.NewProc(pid)
	if err != nil {
		return 0
	}
	status, _ := process.NewStatus()
	return float64(status.VmHWM) / 1e6
}
