// Package cpu chooses the cores that the chat model runs on.
package cpu

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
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
	// The clusters are those of the whole chip: with only big cores allowed, none of them is the little one.
	present, _ := fs.Glob(sysfs, "cpu[0-9]*")
	for _, measure := range []string{"cpu_capacity", "cpufreq/cpuinfo_max_freq"} {
		speeds := read(sysfs, present, measure)
		if len(speeds) == 0 {
			continue
		}
		slowest := slices.Min(slices.Collect(maps.Values(speeds)))
		big := slices.DeleteFunc(slices.Clone(allowed), func(cpu int) bool { return speeds[fmt.Sprint("cpu", cpu)]*100 <= slowest*(100+sameClusterPercent) })
		// On a chip with more cores than a phone's, favoured ones can stand out further.
		fastest := slices.Max(slices.Collect(maps.Values(speeds)))
		if favoured := len(speeds) > 8 && fastest*100 < slowest*115; len(big) > 0 && !favoured {
			return big
		}
	}
	return allowed
}

// A desktop's favoured cores are a few percent faster than the rest; a phone's big ones can be as little as 6%.
const sameClusterPercent = 5

// read gives the figure of each CPU that has one.
func read(sysfs fs.FS, cpus []string, measure string) map[string]int {
	speeds := map[string]int{}
	for _, cpu := range cpus {
		text, _ := fs.ReadFile(sysfs, cpu+"/"+measure)
		if speed, err := strconv.Atoi(strings.TrimSpace(string(text))); err == nil {
			speeds[cpu] = speed
		}
	}
	return speeds
}
