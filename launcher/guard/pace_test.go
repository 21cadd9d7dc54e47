package guard

import (
	"testing"
	"time"
)

func TestReadingsSlowDownOnlyWhileNothingGrowsAndNoModelIsLoaded(t *testing.T) {
	var p pace
	after := func(readings int, room int64, processes ...Process) (wait time.Duration) {
		for range readings {
			wait = p.next(Reading{Room: room, Processes: processes})
		}
		return wait
	}
	feeds, grown, model := Process{Rank: Batch, Resident: 20 * MB}, Process{Rank: Batch, Resident: 30 * MB}, Process{Rank: Model, Resident: 500 * MB}
	for _, step := range []struct {
		when      string
		got, want time.Duration
	}{
		{"batch work starts", after(1, MB, feeds), fastTick},
		{"it rests", after(10, MB, feeds), restingTick},
		{"it grows", after(1, MB, grown), fastTick},
		{"the model is loaded", after(10, MB, grown, model), fastTick},
		{"memory is short", after(10, -MB, Process{Rank: Listener}), slowTick},
		{"nothing runs", after(1, MB), 0},
	} {
		if step.got != step.want {
			t.Errorf("when %s it waits %v, want %v", step.when, step.got, step.want)
		}
	}
}
