package events

import (
	"testing"

	launcherv1 "pipit/proto/pipit/launcher/v1"
)

func TestASlowReaderSkipsAhead(t *testing.T) {
	var ring Ring
	_, changed := ring.After(0)
	for range capacity + 10 {
		ring.Add(&launcherv1.Event{})
	}
	<-changed
	if held, _ := ring.After(3); len(held) != capacity || held[0].Sequence != 11 || held[capacity-1].Sequence != ring.Last() {
		t.Errorf("%d events are held, from %d", len(held), held[0].Sequence)
	}
}
