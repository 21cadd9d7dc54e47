package rpc

import (
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// Frugal trades a little collection for a smaller heap, in a process that only passes messages on.
// Go would otherwise let garbage reach 4 MB, and keep caches for each of a phone's eight cores.
func Frugal() {
	debug.SetGCPercent(25)
	runtime.GOMAXPROCS(1)
}

// SlimAfter is when a process that has started calls Slim: late enough not to slow its first call.
const SlimAfter = 500 * time.Millisecond

// Slim gives back the garbage of starting up, and unmaps the executable's unchanged pages. Starting up
// touches most of them once; those that are needed again come back from the page cache.
func Slim() {
	executable, err := os.Executable()
	smaps, _ := os.ReadFile("/proc/self/smaps")
	var start, end uintptr
	var spans [][2]uintptr
	for line := range strings.Lines(string(smaps)) {
		switch words := strings.Fields(line); {
		case err != nil || len(words) < 2:
		case !strings.HasSuffix(words[0], ":"):
			if start, end = 0, 0; strings.Contains(line, " "+executable) && words[1][1] == '-' {
				_, _ = fmt.Sscanf(words[0], "%x-%x", &start, &end)
			}
		// Relocated data is read-only too, but private: dropping it would undo the loader's work.
		case (words[0] == "Anonymous:" || words[0] == "Swap:") && words[1] != "0":
			start, end = 0, 0
		case words[0] == "VmFlags:" && end > start:
			spans = append(spans, [2]uintptr{start, end - start})
		}
	}
	debug.FreeOSMemory()
	for _, span := range spans {
		_, _, _ = unix.Syscall(unix.SYS_MADVISE, span[0], span[1], unix.MADV_DONTNEED)
	}
}
