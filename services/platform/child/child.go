// Package child starts processes that die with their parent.
package child

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// The death signal follows the thread that forked, not its process, so threads that never exit
// do all the forking. Pinning has its own: a thread that was once pinned no longer follows a growing cpuset.
var forker, pinningForker = sync.OnceValue(newForker), sync.OnceValue(newForker)

func newForker() chan<- func() {
	jobs := make(chan func())
	go fork(jobs)
	return jobs
}

func fork(jobs <-chan func()) {
	runtime.LockOSThread()
	if unix.Gettid() == unix.Getpid() { // whose mask is read as the process's
		go fork(jobs)
		select {}
	}
	for job := range jobs {
		job()
	}
}

// Attributes gives a child its own process group, and SIGKILL when the thread that started it ends.
func Attributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

// Command is exec.CommandContext for Start or Run: when the context ends,
// the child's own children are killed with it.
func Command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = time.Second
	return cmd
}

// Start starts cmd so that it cannot outlive this process.
func Start(cmd *exec.Cmd) error { return StartOn(cmd, nil) }

// StartOn is Start on the given CPUs. They are set before the exec, so every thread inherits them.
func StartOn(cmd *exec.Cmd, cpus []int) error {
	cmd.SysProcAttr = Attributes()
	started := make(chan error)
	if len(cpus) == 0 {
		forker() <- func() { started <- cmd.Start() }
		return <-started
	}
	pinningForker() <- func() {
		var wanted unix.CPUSet
		for _, cpu := range cpus {
			wanted.Set(cpu)
		}
		// Android may have just taken these cores away; any others are better than no start.
		_ = unix.SchedSetaffinity(0, &wanted)
		started <- cmd.Start()
	}
	return <-started
}

// Begin starts cmd and returns the wait for it, whose error ends with the last line of its stderr.
func Begin(cmd *exec.Cmd) (wait func() error, err error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	if err := Start(cmd); err != nil {
		return nil, err
	}
	return func() error {
		err := cmd.Wait()
		if words := strings.TrimSpace(stderr.String()); err != nil && words != "" {
			return &Failure{err, words[strings.LastIndexByte(words, '\n')+1:]}
		}
		return err
	}, nil
}

// Run is Begin and its wait.
func Run(cmd *exec.Cmd) error {
	wait, err := Begin(cmd)
	if err != nil {
		return err
	}
	return wait()
}

// WasKilled reports whether a signal ended the child, or a program that its shell waited for.
// Such a child may have done its work first.
func WasKilled(err error) bool {
	const shellsSignalBase, lastSignal = 128, 31
	exit, ok := errors.AsType[*exec.ExitError](err)
	if !ok {
		return false
	}
	code := exit.ExitCode()
	return code == -1 || code > shellsSignalBase && code <= shellsSignalBase+lastSignal
}

// Failure is an exit that the child explained.
type Failure struct {
	Exit  error
	Words string
}

func (f *Failure) Error() string { return fmt.Sprintf("%.400s", f.Words) }
func (f *Failure) Unwrap() error { return f.Exit }
