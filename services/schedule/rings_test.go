package schedule

import (
	"slices"
	"testing"
	"time"

	schedulev1 "pipit/proto/pipit/schedule/v1"
)

func (b *bench) expectRings(want ...string) {
	b.t.Helper()
	var texts []string
	for _, ring := range must(b.ListRings(b.t.Context(), &schedulev1.ListRingsRequest{})).Rings {
		texts = append(texts, ring.Text)
	}
	if !slices.Equal(texts, want) {
		b.t.Errorf("the rings are %q, not %q", texts, want)
	}
}

func TestARingIsListedUntilItIsAnsweredOrOld(t *testing.T) {
	run(t, func(b *bench) {
		const cat, up = "Reminder: feed the cat.", "Your timer for 2 minutes is up."
		reminded, timed := b.set(reminder, "feed the cat", "in one minute"), b.timer(2*time.Minute)
		b.expectRings()
		time.Sleep(5 * time.Minute)
		b.stop()
		b.start()
		b.expectRings(up, cat)

		must(b.Snooze(t.Context(), &schedulev1.SnoozeRequest{Id: reminded}))
		b.expectRings(up)
		must(b.Stop(t.Context(), &schedulev1.StopRequest{Id: timed}))
		must(b.Snooze(t.Context(), &schedulev1.SnoozeRequest{Id: timed})) // from a screen that is behind
		b.expectRings()

		time.Sleep(defaultSnooze + time.Second)
		b.expectRings(cat)
		time.Sleep(snoozeWithin)
		b.expectRings()
	})
}
