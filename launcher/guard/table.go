package guard

import (
	"os"
	"slices"
	"syscall"

	"github.com/prometheus/procfs"
)

// table finds the processes of one session. All that the launcher starts stays in
// its session, however deep, unless it makes itself a daemon as PulseAudio does.
type table struct {
	proc    procfs.FS
	session int
	foreign map[int]bool // so that each stranger's files are read only once
}

func (t *table) members() map[int]procfs.ProcStat {
	all, _ := t.proc.AllProcs()
	members, foreign := map[int]procfs.ProcStat{}, make(map[int]bool, len(t.foreign))
	for _, process := range all {
		if !t.foreign[process.PID] {
			if stat, err := process.Stat(); err == nil && stat.Session == t.session {
				if stat.State != "Z" {
					members[process.PID] = stat
				}
				continue
			}
		}
		foreign[process.PID] = true
	}
	t.foreign = foreign
	return members
}

// peak is the most that a process has held, or 0 if it is gone.
func (t *table) peak(pid int) int64 {
	process, err := t.proc.Proc(pid)
	if err != nil {
		return 0
	}
	status, _ := process.NewStatus()
	return int64(status.VmHWM)
}

// mapped is the part of a process's resident memory that is pages of files.
func (t *table) mapped(pid int) int64 {
	process, err := t.proc.Proc(pid)
	if err != nil {
		return 0
	}
	pages, _ := process.Statm()
	return int64(pages.Shared) * int64(os.Getpagesize())
}

// branch gives the launcher's child that a process descends from, or 0.
func branch(members map[int]procfs.ProcStat, pid int) int {
	for range len(members) {
		stat, ok := members[pid]
		if !ok {
			break
		} else if stat.PPID == os.Getpid() {
			return pid
		}
		pid = stat.PPID
	}
	return 0
}

// sweep kills what a dead service or plugin left behind. The death signal reaches
// only children, and a script's own children would wait for Termux:API for ever.
func (t *table) sweep(mark string) {
	members := t.members()
	for pid := range members {
		if pid == os.Getpid() || branch(members, pid) != 0 {
			continue
		}
		// A session may be a shell's, and its number may have been used again.
		if process, err := t.proc.Proc(pid); err == nil {
			if variables, _ := process.Environ(); slices.Contains(variables, mark) {
				_ = syscall.Kill(pid, syscall.SIGKILL)
			}
		}
	}
}

// SweepSession kills the processes that carry the mark in the session of an earlier launcher.
func SweepSession(session int, mark string) {
	if proc, err := procfs.NewDefaultFS(); err == nil {
		(&table{proc: proc, session: session}).sweep(mark)
	}
}
