// Package supervisor runs one service on demand. It listens on the service's
// socket and hands the descriptor over when a connection arrives, so clients
// only dial, there is no proxy, and a connection made during a restart waits.
package supervisor

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"pipit/launcher/cpu"
	launcherv1 "pipit/proto/pipit/launcher/v1"
	"pipit/proto/rpc"
	"pipit/services/platform/explain"
	"pipit/services/platform/homedir"
	"pipit/services/platform/lifecycle"
	"pipit/services/platform/memory"
	"pipit/services/platform/wallclock"
)

const (
	// refusalPeriod is how long the reason that a service cannot start is given before it is looked at again.
	refusalPeriod = 50 * time.Millisecond
	// retryPeriod is the same for one that should run though nobody calls it.
	retryPeriod = 10 * time.Second
	// A service with deadlines may get no calls, so it counts as having worked after this long.
	quietStart = 500 * time.Millisecond
)

// Service is one supervised service.
type Service struct {
	Spec
	home     homedir.Home
	socket   *socket
	publish  func(*launcherv1.Event)
	reloaded chan struct{}

	mu        sync.Mutex
	running   *process
	backedOff bool
	restarts  int32
	lastError string
	wakeAt    time.Time
}

// Listen takes the service's socket. Nothing is started until Run.
func Listen(spec Spec, home homedir.Home, publish func(*launcherv1.Event)) (s *Service, err error) {
	s = &Service{Spec: spec, home: home, publish: publish, reloaded: make(chan struct{}, 1)}
	if !spec.Resident {
		s.socket, err = listen(home.Socket(spec.Name))
	}
	return s, err
}

// Run supervises until the context ends, then stops the process and removes the socket.
func (s *Service) Run(ctx context.Context) {
	defer s.socket.close()
	var delays backoff
	failed, atOnce := false, s.Resident
	for {
		if !atOnce {
			s.awaitDemand(ctx)
		}
		if ctx.Err() != nil {
			return
		}
		p, err := s.start(failed)
		if err != nil {
			s.refuse(ctx, err, atOnce)
			atOnce = false
			continue
		}
		end := s.watch(ctx, p)
		if failed, atOnce = end.failure != "", s.Resident; !failed {
			delays.succeeded()
			continue
		}
		if delay := delays.failed(end); delay > 0 {
			s.update(func() { s.backedOff = true })
			s.backOff(ctx, end.failure, delay)
			s.update(func() { s.backedOff = false })
		}
		// One that keeps failing is left until somebody wants it.
		atOnce = s.Resident || s.Wakes || (!s.OnDemand && end.worked && delays.streak == 1)
	}
}

// backOff ends early on a reload, which may have mended the fault.
func (s *Service) backOff(ctx context.Context, failure string, delay time.Duration) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		select {
		case <-s.reloaded:
			cancel()
		case <-ctx.Done():
		}
	}()
	s.socket.refuse(ctx, fmt.Sprintf("the %s service failed: %s", s.Name, failure), delay)
}

// refuse tells callers why there was no start. One that was due is tried again, so that no deadline is forgotten.
func (s *Service) refuse(ctx context.Context, reason error, due bool) {
	s.update(func() {
		switch passed := !s.wakeAt.IsZero() && time.Until(s.wakeAt) <= 0; {
		case errors.Is(reason, ErrNotWanted):
			s.lastError, s.wakeAt = "", time.Time{}
			return
		case s.Resident || s.Wakes && due || passed:
			s.wakeAt = time.Now().Add(retryPeriod)
		}
		s.lastError = explain.Error(reason)
	})
	if !s.Resident {
		s.socket.refuse(ctx, explain.Error(reason), refusalPeriod)
	}
}

func (s *Service) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

func (s *Service) event(kind, detail string) {
	s.publish(rpc.NewEvent(s.Name, kind, detail, 0))
}

// awaitDemand returns at the wake time, or on a connection; for a resident, on a reload.
// A service sets that time only while it runs, so it cannot change during the wait.
func (s *Service) awaitDemand(ctx context.Context) {
	var wakeAt time.Time
	s.update(func() { wakeAt = s.wakeAt })
	ctx, cancel := wallclock.WithDeadline(ctx, wakeAt)
	defer cancel()
	if !s.Resident {
		s.socket.await(ctx)
		return
	}
	select {
	case <-s.reloaded:
	case <-ctx.Done():
	}
}

func (s *Service) start(afterFailure bool) (*process, error) {
	select {
	case <-s.reloaded: // this start has the new settings
	default:
	}
	planned, err := s.Plan()
	plan := planned
	if err == nil && s.Admit != nil {
		plan, err = s.Admit(planned)
	}
	if err != nil {
		return nil, err
	}
	p, err := s.spawnChecked(plan)
	if err != nil {
		return nil, fmt.Errorf("the %s service cannot start: %w", s.Name, err)
	}
	p.planned = planned
	s.update(func() {
		s.running = p
		if afterFailure {
			s.restarts++
		} else {
			s.lastError = ""
		}
	})
	s.event("SERVICE START", fmt.Sprintf("pid %d", p.cmd.Process.Pid))
	return p, nil
}

// spawnChecked starts the process, and its health checks.
func (s *Service) spawnChecked(plan Plan) (*process, error) {
	ours, theirs, err := healthChannel()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	p, err := spawn(s.Name, s.home, plan, s.socket, theirs)
	if err != nil {
		_ = ours.Close()
		return nil, err
	}
	served := make(chan bool, 1)
	go func() {
		served <- checkHealth(ours, p.cmd.Process.Pid, plan.HangAfter, func(reason string) { s.Kill(p.cmd.Process.Pid, reason) })
	}()
	p.served = func() bool {
		defer ours.Close()
		if raw, err := ours.SyscallConn(); err == nil { // a grandchild may hold the other end
			_ = raw.Control(func(fd uintptr) { _ = unix.Shutdown(int(fd), unix.SHUT_RD) })
		}
		return <-served
	}
	return p, nil
}

// watch waits for the exit and records it.
func (s *Service) watch(ctx context.Context, p *process) (end exit) {
	defer close(p.exited)
	defer context.AfterFunc(ctx, s.Stop)()
	end.failure, end.killed = p.wait()
	end.ran = time.Since(p.started)
	end.worked = p.served() || s.Wakes && end.ran >= quietStart || s.Resident && end.killed && end.ran >= steadyRun
	s.update(func() {
		switch s.running = nil; {
		case p.asked:
			end.failure = ""
		case p.verdict != "":
			end.failure, end.killed = p.verdict, false
		case s.Resident && end.failure == "":
			end.failure = "it ended though nobody asked it to"
		}
		if end.failure != "" {
			s.lastError = end.failure
		}
	})
	if end.failure != "" {
		s.event("SERVICE FAILURE", end.failure)
	} else if !s.HoldsModel {
		s.event("SERVICE STOP", "")
	}
	if s.HoldsModel {
		s.event("RAM RESTORED", p.returned())
	}
	return end
}

// Running gives the process, if there is one that has not been killed.
func (s *Service) Running() (run Run, ok bool) {
	s.update(func() {
		if p := s.running; p != nil && p.verdict == "" {
			run, ok = Run{p.plan, p.cmd.Process.Pid, p.started}, true
		}
	})
	return run, ok
}

// Kill ends that process at once, as a failure with the given reason.
func (s *Service) Kill(pid int, reason string) {
	s.update(func() {
		if p := s.running; p != nil && p.cmd.Process.Pid == pid && p.verdict == "" {
			p.verdict = reason
			_ = p.cmd.Process.Kill()
		}
	})
}

// Stop ends the running process, if there is one, and waits for its exit.
func (s *Service) Stop() {
	if p := s.signal(lifecycle.StopSignal); p != nil && !p.await(lifecycle.StopGrace+time.Second) {
		_ = p.cmd.Process.Kill()
		<-p.exited
	}
}

// StopIfOutdated stops a process that would now be started with other settings, or another model.
func (s *Service) StopIfOutdated() {
	select {
	case s.reloaded <- struct{}{}:
	default:
	}
	var running *process
	if s.update(func() { running = s.running }); running == nil {
		return
	}
	plan, err := s.Plan()
	plan.CPUs = running.planned.CPUs // which follow the cpuset without a restart
	if err != nil || !reflect.DeepEqual(plan, running.planned) {
		s.Stop()
	}
}

// Retire has the process exit once no call is running, and waits a moment for that.
func (s *Service) Retire() {
	if p := s.signal(lifecycle.RetireSignal); p != nil {
		p.await(time.Second)
	}
}

// Dismiss is Retire without the wait.
func (s *Service) Dismiss() { s.signal(lifecycle.RetireSignal) }

func (s *Service) signal(signal syscall.Signal) (p *process) {
	s.update(func() {
		if p = s.running; p != nil {
			p.asked = p.asked || signal == lifecycle.StopSignal
			_ = p.cmd.Process.Signal(signal)
		}
	})
	return p
}

// SetWake sets when the service must next be running; the zero time is never.
func (s *Service) SetWake(at time.Time) { s.update(func() { s.wakeAt = at }) }

// Status reports the service, with memory and CPUs as the kernel has them now.
func (s *Service) Status() *launcherv1.ServiceStatus {
	status := &launcherv1.ServiceStatus{Name: s.Name, State: "stopped"}
	if !s.Resident {
		status.Socket = s.socket.path
	}
	s.update(func() {
		status.Restarts, status.LastError = s.restarts, s.lastError
		if s.backedOff {
			status.State = "backoff"
		}
		if p := s.running; p != nil {
			status.State, status.Pid = "running", int32(p.cmd.Process.Pid)
			status.Model, status.LimitBytes, status.Note = p.plan.Model, p.plan.LimitBytes, p.plan.Note
		}
	})
	if status.Pid != 0 {
		status.RssBytes = memory.Resident(int(status.Pid))
		for _, id := range cpu.Allowed(int(status.Pid)) {
			status.Cpus = append(status.Cpus, int32(id))
		}
	}
	if s.Features != nil {
		status.CpuFeatures = s.Features()
	}
	return status
}
