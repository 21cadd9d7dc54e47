package tts

import (
	"context"
	"io"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"pipit/services/platform/child"
)

// process is a synthesiser or a player, which does its work when it is given input.
type process struct {
	command []string
	pid     int
	in      io.WriteCloser
	out     io.Reader
	wait    func() error
	kill    context.CancelFunc
}

func start(command []string) (p *process, err error) {
	ctx, kill := context.WithCancel(context.Background())
	cmd := child.Command(ctx, command[0], command[1:]...)
	p = &process{command: command, kill: kill}
	if p.in, err = cmd.StdinPipe(); err == nil {
		p.out, err = cmd.StdoutPipe()
	}
	if err == nil {
		p.wait, err = child.Begin(cmd)
	}
	if err != nil {
		kill()
		return nil, err
	}
	p.pid, p.wait = cmd.Process.Pid, sync.OnceValue(p.wait)
	return p, nil
}

// exited leaves the exit for wait to collect.
func (p *process) exited() bool {
	var info unix.Siginfo
	return unix.Waitid(unix.P_PID, p.pid, &info, unix.WEXITED|unix.WNOHANG|unix.WNOWAIT, nil) == nil && info.Signo != 0
}

func (p *process) discard() {
	p.kill()
	_ = p.wait()
}

// Android limits the number of processes, so a spare does not wait for long.
const spareLife = 30 * time.Second

// spare holds one process that was started ahead of its work. The zero value holds none.
type spare struct {
	mu      sync.Mutex
	waiting *process
	expiry  *time.Timer
}

func (s *spare) prepare(command []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.waiting != nil {
		s.expiry.Reset(spareLife)
		return
	}
	s.waiting, _ = start(command) // a failure shows when it is wanted
	s.expiry = time.AfterFunc(spareLife, s.discard)
}

func (s *spare) discard() {
	if p := s.release(); p != nil {
		p.discard()
	}
}

func (s *spare) release() *process {
	s.mu.Lock()
	defer s.mu.Unlock()
	p := s.waiting
	if s.waiting = nil; p != nil {
		s.expiry.Stop()
	}
	return p
}

// take gives a running process, which is killed when the context ends. The caller discards it.
func (s *spare) take(ctx context.Context, command []string) (p *process, err error) {
	if p = s.release(); p != nil && (!slices.Equal(p.command, command) || p.exited()) {
		p.discard()
		p = nil
	}
	if p == nil {
		if p, err = start(command); err != nil {
			return nil, err
		}
	}
	context.AfterFunc(ctx, p.kill)
	return p, nil
}
