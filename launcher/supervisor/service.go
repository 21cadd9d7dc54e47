// Package supervisor runs one service on demand. It listens on the service's
// socket and hands the descriptor over when a connection arrives, so clients
// only dial, there is no proxy, and a connection made during a restart waits.
package supervisor

import (
	"context"
	"fmt"
	"reflect"
	"sync"
	"syscall"
	"time"

	"pipit/launcher/cpu"
	launcherv1 "pipit/proto/pipit/launcher/v1"
	"pipit/proto/rpc"
	"pipit/services/platform/wallclock"
)

// refusalPeriod is how long the reason that a service cannot start is given before it is looked at again.
const refusalPeriod = 50 * time.Millisecond

// Spec says how to run a service.
type Spec struct {
	Name string
	// Plan is asked before each start. Its error is what callers are told.
	Plan func() (Plan, error)
	// Wakes marks a service with deadlines: it is started with the launcher once it
	// has a database, and after every failure, since only it knows when it is next needed.
	Wakes bool
	// HoldsModel marks a service whose exit unloads the chat model. It is started only on demand.
	HoldsModel bool
	// Features, if set, names the CPU features of its native library.
	Features func() []string
}

// Plan is one start of a service.
type Plan struct {
	Command  []string
	Settings any
	Idle     time.Duration
	CPUs     []int  // empty for all
	Model    string // for status
}

// Service is one supervised service.
type Service struct {
	Spec
	home    rpc.Home
	socket  *socket
	publish func(*launcherv1.Event)

	mu        sync.Mutex
	running   *process
	backedOff bool
	restarts  int32
	lastError string
	wakeAt    time.Time
}

// Listen takes the service's socket. Nothing is started until Run.
func Listen(spec Spec, home rpc.Home, publish func(*launcherv1.Event)) (*Service, error) {
	socket, err := listen(home.Socket(spec.Name))
	if err != nil {
		return nil, err
	}
	return &Service{Spec: spec, home: home, socket: socket, publish: publish}, nil
}

// Run supervises until the context ends, then stops the process and removes the socket.
func (s *Service) Run(ctx context.Context) {
	defer s.socket.close()
	var delays backoff
	failed, atOnce := false, false
	for {
		if !atOnce {
			s.awaitDemand(ctx)
		}
		if ctx.Err() != nil {
			return
		}
		p, err := s.start(failed)
		if err != nil {
			s.update(func() { s.lastError, s.wakeAt = err.Error(), time.Time{} })
			s.socket.refuse(ctx, err.Error(), refusalPeriod)
			atOnce = false
			continue
		}
		failure, killed := s.watch(ctx, p)
		if failed, atOnce = failure != "", false; !failed {
			delays.succeeded()
			continue
		}
		if delay := delays.failed(time.Since(p.started), killed); delay > 0 {
			s.update(func() { s.backedOff = true })
			s.socket.refuse(ctx, fmt.Sprintf("the %s service failed: %s", s.Name, failure), delay)
			s.update(func() { s.backedOff = false })
		}
		// One that keeps failing is left until somebody wants it.
		atOnce = s.Wakes || (!s.HoldsModel && delays.streak == 1)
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

// awaitDemand returns on a connection or at the wake time. A service sets that
// time only while it runs, so it cannot change during the wait.
func (s *Service) awaitDemand(ctx context.Context) {
	var wakeAt time.Time
	s.update(func() { wakeAt = s.wakeAt })
	ctx, cancel := wallclock.WithDeadline(ctx, wakeAt)
	defer cancel()
	s.socket.await(ctx)
}

func (s *Service) start(afterFailure bool) (*process, error) {
	plan, err := s.Plan()
	if err != nil {
		return nil, err
	}
	p, err := spawn(s.Name, s.home, plan, s.socket.file)
	if err != nil {
		return nil, fmt.Errorf("the %s service cannot start: %w", s.Name, err)
	}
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

// watch waits for the exit and records it.
func (s *Service) watch(ctx context.Context, p *process) (failure string, killed bool) {
	defer close(p.exited)
	defer context.AfterFunc(ctx, s.Stop)()
	failure, killed = p.wait()
	s.update(func() {
		if s.running = nil; p.asked {
			failure = ""
		} else if failure != "" {
			s.lastError = failure
		}
	})
	if failure != "" {
		s.event("SERVICE FAILURE", failure)
	} else if !s.HoldsModel {
		s.event("SERVICE STOP", "")
	}
	if s.HoldsModel {
		s.event("RAM RESTORED", p.returned())
	}
	return failure, killed
}

// Stop ends the running process, if there is one, and waits for its exit.
func (s *Service) Stop() {
	if p := s.signal(rpc.StopSignal); p != nil && !p.await(rpc.StopGrace+time.Second) {
		_ = p.cmd.Process.Kill()
		<-p.exited
	}
}

// StopIfOutdated stops a process that would now be started with other settings, or another model.
func (s *Service) StopIfOutdated() {
	var running *process
	if s.update(func() { running = s.running }); running == nil {
		return
	}
	if plan, err := s.Plan(); err != nil || !reflect.DeepEqual(plan, running.plan) {
		s.Stop()
	}
}

// Retire has the process exit once no call is running, and waits a moment for that.
func (s *Service) Retire() {
	if p := s.signal(rpc.RetireSignal); p != nil {
		p.await(time.Second)
	}
}

func (s *Service) signal(signal syscall.Signal) (p *process) {
	s.update(func() {
		if p = s.running; p != nil {
			p.asked = p.asked || signal == rpc.StopSignal
			_ = p.cmd.Process.Signal(signal)
		}
	})
	return p
}

// SetWake sets when the service must next be running; the zero time is never.
func (s *Service) SetWake(at time.Time) { s.update(func() { s.wakeAt = at }) }

// Status reports the service, with memory and CPUs as the kernel has them now.
func (s *Service) Status() *launcherv1.ServiceStatus {
	status := &launcherv1.ServiceStatus{Name: s.Name, State: "stopped", Socket: s.socket.path}
	s.update(func() {
		status.Restarts, status.LastError = s.restarts, s.lastError
		if s.backedOff {
			status.State = "backoff"
		}
		if s.running != nil {
			status.State, status.Pid, status.Model = "running", int32(s.running.cmd.Process.Pid), s.running.plan.Model
		}
	})
	if status.Pid != 0 {
		status.RssBytes = resident(int(status.Pid))
		for _, id := range cpu.Allowed(int(status.Pid)) {
			status.Cpus = append(status.Cpus, int32(id))
		}
	}
	if s.Features != nil {
		status.CpuFeatures = s.Features()
	}
	return status
}
