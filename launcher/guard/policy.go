package guard

import (
	"cmp"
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
	Ordinary  Rank = iota // leaves once idle, and is never killed to make room
	Voice                 // optional: espeak-ng stands in
	Dictation             // optional: Vosk stands in
	Batch
	Model
	Listener
)

// Optional holds for a service whose callers carry on without it, even in the middle of a call.
func (r Rank) Optional() bool { return r == Voice || r == Dictation }

const (
	// Optional services go while this much room is left, so that the others never run short on their account.
	optionalMargin = 20 * MB
	// Killing batch work that holds less than this would fail a request and free next to nothing.
	largeBatch = 40 * MB
	// What is idle gets this long to leave before the model is killed.
	modelGrace = 40 * time.Millisecond
	// A shortage this slight passes when a request ends, so the model gets as long as the listener.
	slightShortage = 25 * MB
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
	Shared   int64 // the part of Resident that is the launcher's executable too, which no exit frees
	Promised int64 // what it has yet to load
	Limit    int64
}

// Reading is the machine and pipit's processes at one moment.
type Reading struct {
	// Room is what pipit may still take. It is negative under the floor, or over the budget.
	Room int64
	// Promised is the part of Room that services which are still loading are going to take.
	Promised int64
	// Account gives the figures behind Room.
	Account string
	// Stalled is set when the kernel reports that tasks wait for memory.
	Stalled bool
	// Count is of all pipit's processes, and Crowded is set when that is too many.
	Count     int
	Crowded   bool
	Processes []Process
}

// Free is the room that will be left once all that is loading has loaded.
func (r Reading) Free() int64 { return r.Room - r.Promised }

// SeriouslyShort holds for a shortage that will not pass by itself when a request ends.
func (r Reading) SeriouslyShort() bool { return r.Room < -slightShortage }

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

func shed(process Process, why string) Action {
	return Action{process, "MEMORY SHED", "it was stopped " + why}
}

// Policy turns readings into actions. The zero value is ready to use.
type Policy struct {
	shortSince time.Time
	modelSeen  time.Time
}

// Decide kills what is past its limit. Under pressure it sheds what is optional, then
// what is idle and large batch work, then the model, and last the listener and all batch work.
func (p *Policy) Decide(r Reading, now time.Time) (actions []Action) {
	for _, process := range r.Processes {
		if process.Limit > 0 && process.Resident > process.Limit {
			reason := fmt.Sprintf("it grew to %d MB, past its limit of %d MB", (process.Resident+MB-1)/MB, process.Limit/MB)
			actions = append(actions, Action{process, "MEMORY LIMIT", reason})
		}
	}
	if len(actions) > 0 {
		return actions // what a kill returns shows in the next reading
	}
	actions, r = r.shedOptional(optionalMargin, Listener, "because memory is short: "+r.Account)
	if r.Room >= 0 {
		p.shortSince = time.Time{}
	} else if p.shortSince.IsZero() {
		p.shortSince = now
	}
	if r.Room < 0 {
		return append(actions, p.shedNeeded(r, now)...)
	}
	if len(actions) == 0 && (r.Stalled || r.Crowded) {
		for _, process := range r.services(Process.mayLeave) {
			actions = append(actions, Action{Process: process})
		}
	}
	return actions
}

// shedOptional takes the optional services that go before a rank, in their order, until so many bytes are free.
func (r Reading) shedOptional(bytes int64, before Rank, why string) (actions []Action, left Reading) {
	optional := r.services(func(p Process) bool { return p.Rank.Optional() && p.Rank < before })
	slices.SortFunc(optional, func(a, b Process) int { return cmp.Compare(a.Rank, b.Rank) })
	for _, process := range optional {
		if r.Free() < bytes {
			actions, r = append(actions, shed(process, why)), r.without(process.Service)
		}
	}
	return actions, r
}

// shedNeeded is for what is still lacking with every optional service gone.
func (p *Policy) shedNeeded(r Reading, now time.Time) (actions []Action) {
	why, lasted := "because "+r.Shortage(), now.Sub(p.shortSince)
	models := r.services(func(p Process) bool { return p.Rank == Model })
	if len(models) > 0 {
		p.modelSeen = now
	}
	lastResort := lasted >= listenerGrace && now.Sub(p.modelSeen) >= listenerGrace
	var hoped int64
	for _, process := range r.services(func(p Process) bool { return p.Rank != Model }) {
		held := r.heldBy(process.Service)
		switch {
		case process.Rank == Batch && held >= largeBatch, lastResort && process.Rank >= Batch:
			actions = append(actions, shed(process, why))
		case process.mayLeave():
			actions = append(actions, Action{Process: process})
		default:
			continue
		}
		hoped += held
	}
	grace := modelGrace
	if !r.SeriouslyShort() {
		grace = listenerGrace
	} else if hoped < -r.Room {
		grace = 0
	}
	if len(models) > 0 && lasted >= grace {
		actions = append(actions, shed(models[0], why))
	}
	return actions
}

func (p Process) mayLeave() bool { return p.Spare && p.Age >= youngest }

// services gives the services that match, without the programs that they started.
func (r Reading) services(matches func(Process) bool) []Process {
	return slices.DeleteFunc(slices.Clone(r.Processes), func(p Process) bool { return p.Helper || !matches(p) })
}

// without is the reading that a service's exit should bring.
func (r Reading) without(service string) Reading {
	r.Room += r.heldBy(service)
	for _, process := range r.services(func(p Process) bool { return p.Service == service }) {
		r.Promised -= process.Promised
	}
	r.Processes = slices.DeleteFunc(slices.Clone(r.Processes), func(p Process) bool { return p.Service == service })
	return r
}

// heldBy is what a service's exit would free.
func (r Reading) heldBy(service string) (total int64) {
	for _, process := range r.Processes {
		if process.Service == service {
			total += process.Resident - process.Shared
		}
	}
	return total
}

// ChatNeed is the least that a chat model's service holds: its weights, and working memory that grows with them.
func ChatNeed(fileBytes int64) int64 { return fileBytes + fileBytes/8 + 110*MB }
