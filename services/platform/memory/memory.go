// Package memory says what a process holds.
package memory

import "github.com/prometheus/procfs"

// Resident is a process's resident memory in bytes, or 0 if it is gone.
func Resident(pid int) int64 {
	proc, err := procfs.NewProc(pid)
	if err != nil {
		return 0
	}
	stat, _ := proc.Stat()
	return int64(stat.ResidentMemory())
}
