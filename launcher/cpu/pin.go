package cpu

import (
	"fmt"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// Pin puts every thread of a process on the CPUs, and reports whether it had to move any.
// A mask belongs to a thread, and older kernels reset them all when Android changes the cpuset.
func Pin(pid int, cpus []int) (moved bool) {
	var wanted unix.CPUSet
	for _, cpu := range cpus {
		wanted.Set(cpu)
	}
	threads, _ := os.ReadDir(fmt.Sprintf("/proc/%d/task", pid)) // none if it has just exited
	for _, thread := range threads {
		var before, after unix.CPUSet
		id, _ := strconv.Atoi(thread.Name())
		if unix.SchedGetaffinity(id, &before) != nil || before == wanted {
			continue
		}
		// The kernel silently drops CPUs outside the cpuset, so only reading back tells.
		if unix.SchedSetaffinity(id, &wanted) == nil && unix.SchedGetaffinity(id, &after) == nil {
			moved = moved || after != before
		}
	}
	return moved
}
