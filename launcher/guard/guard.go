// Package guard watches the running services: it holds them to their memory
// limits, sheds them when the machine runs short, and keeps the model on the
// right cores. While no service runs it sleeps, with no timer.
package guard

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"

	"pipit/launcher/cpu"
	"pipit/launcher/supervisor"
	launcherv1 "pipit/proto/pipit/launcher/v1"
	"pipit/proto/rpc"
	"pipit/proto/settings"
)

const (
	// settleTime lets a start or an exit be followed up without slowing the request that caused it.
	settleTime  = 30 * time.Millisecond
	choresEvery = time.Minute
)

type watched struct {
	*supervisor.Service
	rank Rank
}

// Guard watches one launcher's services.
type Guard struct {
	settings func() *settings.File
	mark     string
	publish  func(*launcherv1.Event)
	chores   func(idle bool)
	wake     chan struct{}
	services []watched

	admitting sync.Mutex // one start at a time, so that each sees the promises to the others

	mu       sync.Mutex
	table    table
	lastRead time.Time
	noPSI    bool
	lastKill map[string]Kill
	promises map[string]promise
}

// Kill records a run that the guard ended.
type Kill struct {
	supervisor.Run
	Resident int64
	At       time.Time
}

// New makes a guard. It calls chores after starts and exits, and each minute while anything runs.
func New(current func() *settings.File, mark string, publish func(*launcherv1.Event), chores func(idle bool)) *Guard {
	proc, _ := procfs.NewDefaultFS() // without /proc every reading is empty
	session, _ := unix.Getsid(0)
	return &Guard{
		settings: current, mark: mark, publish: publish, chores: chores, wake: make(chan struct{}, 1),
		table: table{proc: proc, session: session}, lastKill: map[string]Kill{}, promises: map[string]promise{},
	}
}

// Add has a service watched. Call it before Run.
func (g *Guard) Add(service *supervisor.Service, rank Rank) {
	g.services = append(g.services, watched{service, rank})
}

// Wake says that a service has started or ended, or that the settings have changed.
func (g *Guard) Wake() {
	select {
	case g.wake <- struct{}{}:
	default:
	}
}

// Run watches until the context ends.
func (g *Guard) Run(ctx context.Context) {
	var policy Policy
	var tick <-chan time.Time
	var lastChores time.Time
	var cores placement
	var readings pace
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		case <-g.wake:
			time.Sleep(settleTime)
			g.Sweep()
			lastChores, readings = time.Time{}, pace{}
		}
		reading := g.Read()
		actions := policy.Decide(reading, time.Now())
		for _, action := range actions {
			g.act(action)
		}
		g.pin(&cores)
		if time.Since(lastChores) >= choresEvery {
			lastChores = time.Now()
			g.chores(len(reading.Processes) == 0)
		}
		tick = nil
		if wait := readings.next(reading); wait > 0 {
			tick = time.After(wait)
		}
	}
}

// Sweep kills what dead services and plugins have left running.
func (g *Guard) Sweep() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.table.sweep(g.mark)
}

func (g *Guard) act(action Action) {
	service := g.services[slices.IndexFunc(g.services, func(w watched) bool { return w.Name == action.Service })]
	if action.Reason == "" {
		service.Dismiss()
		return
	}
	detail := action.Reason
	if action.Helper {
		_ = syscall.Kill(action.PID, syscall.SIGKILL)
		detail = fmt.Sprintf("%s (pid %d): %s", action.Name, action.PID, detail)
		g.Wake() // for its own children
	} else if run, ok := service.Running(); ok && run.PID == action.PID {
		g.mu.Lock()
		g.lastKill[service.Name] = Kill{run, action.Resident, time.Now()}
		delete(g.promises, service.Name)
		g.mu.Unlock()
		defer service.Kill(action.PID, action.Reason) // after the event, which so precedes the exit's
	}
	g.publish(rpc.NewEvent(service.Name, action.Event, detail, 0))
}

// LastKill gives the last run of a service that the guard ended; its zero value if none.
func (g *Guard) LastKill(service string) Kill {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.lastKill[service]
}

// placement remembers the last choice, so that sysfs is read only when the cpuset or the settings change.
type placement struct {
	allowed, configured, chosen []int
}

func (g *Guard) pin(p *placement) {
	for _, service := range g.services {
		run, ok := service.Running()
		if !ok || len(run.CPUs) == 0 {
			continue
		}
		// The launcher is never pinned, so its own mask is the cpuset.
		if allowed, configured := cpu.Allowed(0), g.settings().LLM.CPUs; !slices.Equal(allowed, p.allowed) || !slices.Equal(configured, p.configured) {
			*p = placement{allowed, configured, cpu.ForModel(configured)}
		}
		if cpu.Pin(run.PID, p.chosen) {
			g.publish(rpc.NewEvent(service.Name, "CPU PLACEMENT", fmt.Sprint("now on CPUs ", cpu.Allowed(run.PID)), 0))
		}
	}
}
