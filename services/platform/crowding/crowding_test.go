package crowding

import (
	"testing"
	"time"
)

func TestThreadsAreCutOnlyWhenOthersTakeTheirCores(t *testing.T) {
	for name, test := range map[string]struct {
		wall, used  time.Duration
		preemptions int64
		want        int
	}{
		"quiet":                    {time.Minute, 230 * time.Second, 600, 4},
		"idle between steps":       {time.Minute, 100 * time.Second, 600, 4},
		"preempted, but not short": {time.Minute, 230 * time.Second, 20_000, 4},
		"a moment":                 {window / 2, window / 2, 100, 4},
		"two cores left":           {time.Minute, 140 * time.Second, 20_000, 2},
		"less than one":            {time.Minute, 20 * time.Second, 20_000, 1},
	} {
		var w Watch
		if w.observe(4, test.wall, test.used, test.preemptions); w.Threads(4) != test.want {
			t.Errorf("%s: %d threads, want %d", name, w.Threads(4), test.want)
		}
		if w.until = time.Now(); w.Threads(4) != 4 {
			t.Errorf("%s: the threads do not come back", name)
		}
	}
}
