// Package lineage tells which terminal or script a process belongs to, so that
// separate commands of one user or script can share a dialogue, and others cannot.
//
// A dialogue belongs to the nearest living ancestor of the process that last spoke in it:
// a shell, or a script. A process may continue it if that ancestor has started it since,
// directly or through others such as `sh -c`, and on the same terminal or on none.
package lineage

import (
	"slices"

	"github.com/prometheus/procfs"
)

const mostAncestors = 64

// Process is one process. Its start tells it from a later one with the same ID.
type Process struct {
	PID   int
	Start uint64 // clock ticks since boot
}

// system stands for whatever started the oldest ancestor that can be seen. It never ends.
var system = Process{}

// Lineage is a process and where it came from.
type Lineage struct {
	// Processes is the process itself, then its parent, and so on.
	Processes []Process
	// Terminal is the session of its controlling terminal, or 0.
	Terminal int
}

// Of reads a process's lineage. It reports false if the process cannot be seen.
func Of(pid int) (Lineage, bool) {
	var l Lineage
	for len(l.Processes) < mostAncestors {
		stat, ok := statOf(pid)
		if !ok {
			break
		}
		if l.Processes == nil && stat.TTY != 0 {
			l.Terminal = stat.Session
		}
		l.Processes = append(l.Processes, Process{pid, stat.Starttime})
		pid = stat.PPID
	}
	if l.Processes == nil {
		return l, false
	}
	l.Processes = append(l.Processes, system)
	return l, true
}

func statOf(pid int) (procfs.ProcStat, bool) {
	process, err := procfs.NewProc(pid)
	if err != nil {
		return procfs.ProcStat{}, false
	}
	stat, err := process.Stat()
	return stat, err == nil && stat.State != "Z"
}

func (p Process) isAlive() bool {
	if p == system {
		return true
	}
	stat, ok := statOf(p.PID)
	return ok && stat.Starttime == p.Start
}

// startedBefore goes by ID within one tick, since IDs are given out in order.
func (p Process) startedBefore(other Process) bool {
	return p.Start < other.Start || p.Start == other.Start && p.PID < other.PID
}

// Kinship is how a process is related to the one whose dialogue it continues.
type Kinship struct {
	// Distance is how many generations lie between the process and the dialogue's owner.
	Distance int
	// SameWay says that the owner started both through as many others.
	SameWay bool
}

// Closer reports whether k gives a better claim to a dialogue than other.
func (k Kinship) Closer(other Kinship) bool {
	if k.Distance != other.Distance {
		return k.Distance < other.Distance
	}
	return k.SameWay && !other.SameWay
}

// Continues reports whether l may go on with the dialogue in which earlier spoke last.
func (l Lineage) Continues(earlier Lineage) (Kinship, bool) {
	if l.Terminal != earlier.Terminal {
		return Kinship{}, false
	}
	ownerAt := slices.IndexFunc(earlier.Processes, Process.isAlive)
	if ownerAt < 0 {
		return Kinship{}, false
	}
	distance := slices.Index(l.Processes, earlier.Processes[ownerAt])
	// A child of the owner that was already running is another script, which was told nothing.
	if distance < 0 || distance > 0 && l.Processes[distance-1].startedBefore(earlier.Processes[0]) {
		return Kinship{}, false
	}
	return Kinship{Distance: distance, SameWay: distance == ownerAt}, true
}
