package setup

import (
	"fmt"
	"os"
	"time"

	"pipit/clients/cli"
)

// showProgress keeps one line up to date on a terminal, and writes a line now and then to a log.
func showProgress(name string, total int64) (at func(int64), end func()) {
	interval, lineEnd := 5*time.Second, "\n"
	if cli.IsTerminal(os.Stderr) {
		interval, lineEnd = 100*time.Millisecond, "\r"
	}
	var done int64
	shown := time.Now()
	show := func(lineEnd string) {
		if total >= 1e6 {
			fmt.Fprintf(os.Stderr, "  %s: %s of %s (%d%%)%s", name, cli.Megabytes(done), cli.Megabytes(total), 100*done/total, lineEnd)
		}
	}
	return func(now int64) {
		if done = now; time.Since(shown) >= interval {
			shown = time.Now()
			show(lineEnd)
		}
	}, func() { show("\n") }
}
