package guard

import (
	"fmt"
	"slices"
	"time"
)

// MB is the megabyte of settings and messages.
const MB = 1_000_000

// Rank says when a service goes under pressure.
type Rank int

// The ranks, in the order in which they are shed.
const (
	Ordinary Rank = iota // leaves once idle, and is never killed to make room
	Optional             // has a plainer stand-in, so it gives way to all that follow
	Batch
	Model
	Listener
)

const (
	// What is idle gets this long to leave before the model is killed.
	modelGrace = 40 * time.Millisecond
	// The listener outlasts a spike, and the time that the model's pages take to come back.
	listenerGrace = 2 * time.Second
	// A process told to leave before its first call would never answer one.
	youngest = time.Second
)

// Process is a service, or a program that one started.
type Process struct {
	PID      int
	Name     string // the kernel's
	Service  string
	Helper   bool // started by the service
	Rank     Rank
	Spare    bool // may be asked to leave once idle
	Age      time.Duration
	Resident int64
	Limit    int64
}

// Reading is the machine and pipit's processes at one moment.
type Reading struct {
	// Room is what pipit may still take. It is negative under the floor, or over the budget.
	Room int64
	// Account gives the figures behind Room.
	Account string
	// Stalled is set when the kernel reports that tasks wait for memory.
	Stalled bool
	// Count is of all pipit's processes, and Crowded is set when that is too many.
	Count     int
	Crowded   bool
	Processes []Process
}

// Shortage says in what way memory is short, or gives "".
func (r Reading) Shortage() string {
	switch {
	case r.Room < 0:
		return "memory is short: " + r.Account
	case r.Stalled:
		return "memory is short: the kernel reports that programs wait for it"
	}
	return ""
}

// Action ends a process: at once if it has a reason, or else when it is next idle.
type Action struct {
	Process
	Event  string
	Reason string
}

// Policy turns readings into actions. The zero value is ready to use.
type Policy struct {
	shortSince time.Time
	modelSeen  time.Time
}

// Decide kills what is past its limit. Under pressure it sheds what is optional,
// then what is idle and batch work, then the model, and the listener last.
func (p *Policy) Decide(r Reading, now time.Time) (actions []Action) {
	var services []Process
	for _, process := range r.Processes {
		if process.Limit > 0 && process.Resident > process.Limit {
			reason := fmt.Sprintf("it grew to %d MB, past its limit of %d MB", (process.Resident+MB-1)/MB, process.Limit/MB)
			actions = append(actions, Action{process, "MEMORY LIMIT", reason})
		} else if !process.Helper {
			services = append(services, process)
		}
	}
	short := r.Room < 0
	if !short || p.shortSince.IsZero() {
		p.shortSince = time.Time{}
		if short {
			p.shortSince = now
		}
	}
	if len(actions) > 0 || !short && !r.Stalled && !r.Crowded {
		return actions // what a kill returns shows in the next reading
	}

	shed := func(process Process) {
		actions = append(actions, Action{process, "MEMORY SHED", "it was stopped because " + r.Shortage()})
	}
	for _, process := range services {
		if short && process.Rank == Optional && r.heldBy(process.Service) >= -r.Room {
			p.shortSince = time.Time{} // the others' grace begins if this is not enough
			shed(process)
			return actions
		}
	}
	var hoped int64
	for _, process := range services {
		switch {
		case short && (process.Rank == Optional || process.Rank == Batch):
			shed(process)
		case process.Spare && process.Age >= youngest:
			actions = append(actions, Action{Process: process})
		default:
			continue
		}
		hoped += r.heldBy(process.Service)
	}
	if !short {
		return actions
	}
	if at := slices.IndexFunc(services, func(p Process) bool { return p.Rank == Model }); at >= 0 {
		if p.modelSeen = now; hoped < -r.Room || now.Sub(p.shortSince) >= modelGrace {
			shed(services[at])
		}
	} else if now.Sub(p.shortSince) >= listenerGrace && now.Sub(p.modelSeen) >= listenerGrace {
		for _, process := range services {
			if process.Rank == Listener {
				shed(process)
			}
		}
	}
	return actions
}

func (r Reading) heldBy(service string) (total int64) {
	for _, process := range r.Processes {
		if process.Service == service {
			total += process.Resident
		}
	}
	return total
}

// ChatNeed is the least that a chat model's service holds: its weights, and working memory that grows with them.
func ChatNeed(fileBytes int64) int64 { return fileBytes + fileBytes/8 + 110*MB }
