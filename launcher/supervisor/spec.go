package supervisor

import (
	"errors"
	"time"
)

// ErrNotWanted is the answer of a resident's Plan while it is switched off.
var ErrNotWanted = errors.New("switched off")

// Spec says how to run a service.
type Spec struct {
	Name string
	// Plan is asked before each start, and on a reload. Its error is what callers are told.
	Plan func() (Plan, error)
	// Admit, if set, may cut a plan down to what the machine can spare just now, or refuse it.
	Admit func(Plan) (Plan, error)
	// Wakes marks a service with deadlines: it is started with the launcher once it
	// has a database, and after every failure, since only it knows when it is next needed.
	Wakes bool
	// WorkFile, if set, shows in the database's place that there is stored work.
	WorkFile string
	// HoldsModel marks a service whose exit unloads the chat model.
	HoldsModel bool
	// OnDemand marks a service that is not started again after a failure until it is called.
	OnDemand bool
	// Resident marks a client, which has no socket and is kept running.
	Resident bool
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

	// The launcher gives these their defaults.
	LimitBytes int64 // of resident memory
	HangAfter  time.Duration
	OOMScore   int
	Stays      bool // it is not asked to leave when memory is short

	Note string // for status: what Admit changed
}

// Run is a service's running process.
type Run struct {
	Plan
	PID     int
	Started time.Time
}
