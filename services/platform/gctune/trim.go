package gctune

import (
	"fmt"
	"os"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// This is late enough not to slow a process's first call.
const trimDelay = 500 * time.Millisecond

// TrimAfterStartup calls TrimWorkingSet shortly, in the background.
func TrimAfterStartup() { time.AfterFunc(trimDelay, TrimWorkingSet) }

// TrimWorkingSet releases garbage, and drops the executable's unchanged pages. Starting up
// touches most of them once; those that are needed again come back from the page cache.
func TrimWorkingSet() {
	executable, err := os.Executable()
	if err != nil {
		ReleaseGarbage()
		return
	}
	smaps, _ := os.ReadFile("/proc/self/smaps")
	clean := cleanMappings(string(smaps), executable)
	ReleaseGarbage()
	for _, m := range clean {
		_, _, _ = unix.Syscall(unix.SYS_MADVISE, m.start, m.end-m.start, unix.MADV_DONTNEED)
	}
}

type mapping struct{ start, end uintptr }

// cleanMappings lists a file's read-only mappings that hold nothing but the file's own bytes.
func cleanMappings(smaps, file string) (clean []mapping) {
	var current mapping
	for line := range strings.Lines(smaps) {
		words := strings.Fields(line)
		if len(words) < 2 {
			continue
		}
		switch field := words[0]; {
		case !strings.HasSuffix(field, ":"): // the first line of a mapping
			current = mapping{}
			readOnly := words[1][1] == '-'
			if readOnly && strings.Contains(line, " "+file) {
				_, _ = fmt.Sscanf(field, "%x-%x", &current.start, &current.end)
			}
		// Relocated data is read-only too, but private: dropping it would undo the loader's work.
		case (field == "Anonymous:" || field == "Swap:") && words[1] != "0":
			current = mapping{}
		case field == "VmFlags:" && current.end > current.start: // its last line
			clean = append(clean, current)
		}
	}
	return clean
}
