// Package cpu chooses the cores that the chat model runs on.
package cpu

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// Allowed lists the CPUs that a process may use; pid 0 is the caller.
func Allowed(pid int) []int {
	var set unix.CPUSet
	if unix.SchedGetaffinity(cmp.Or(pid, os.Getpid()), &set) != nil {
		return nil
	}
	var cpus []int
	for cpu := 0; len(cpus) < set.Count(); cpu++ {
		if set.IsSet(cpu) {
			cpus = append(cpus, cpu)
		}
	}
	return cpus
}

// ForModel is Choose on this machine.
func ForModel(configured []int) []int {
	return Choose(os.DirFS("/sys/devices/system/cpu"), Allowed(0), configured)
}

// Choose gives the configured CPUs that are allowed, or else the big cores.
// Every thread waits for the slowest at each step, so one little core costs more than it adds.
func Choose(sysfs fs.FS, allowed, configured []int) []int {
	usable := slices.DeleteFunc(slices.Clone(configured), func(cpu int) bool { return !slices.Contains(allowed, cpu) })
	if slices.Sort(usable); len(usable) > 0 {
		return slices.Compact(usable)
	}
	for _, measure := range []string{"cpu_capacity", "cpufreq/cpuinfo_max_freq"} {
		if speeds := read(sysfs, allowed, measure); len(speeds) > 0 {
			return fastest(allowed, speeds)
		}
	}
	return allowed
}

// read gives one figure for each CPU, or nothing if any lacks it.
func read(sysfs fs.FS, cpus []int, measure string) []int {
	var speeds []int
	for _, cpu := range cpus {
		text, _ := fs.ReadFile(sysfs, fmt.Sprintf("cpu%d/%s", cpu, measure))
		speed, err := strconv.Atoi(strings.TrimSpace(string(text)))
		if err != nil {
			return nil
		}
		speeds = append(speeds, speed)
	}
	return speeds
}

// fastest drops the slowest cluster. Cores within a tenth of each other are one cluster.
func fastest(cpus, speeds []int) []int {
	var big []int
	for i, cpu := range cpus {
		if speeds[i]*10 > slices.Min(speeds)*11 {
			big = append(big, cpu)
		}
	}
	if len(big) == 0 {
		return cpus
	}
	return big
}
