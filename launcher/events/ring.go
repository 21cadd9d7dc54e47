// Package events keeps the recent events. Publishing never waits for a reader.
package events

import (
	"sync"

	launcherv1 "pipit/proto/pipit/launcher/v1"
)

const capacity = 1024

// Ring holds the last 1,024 events. The zero value is ready to use.
type Ring struct {
	mu      sync.Mutex
	events  [capacity]*launcherv1.Event
	last    uint64
	changed chan struct{}
}

// Add numbers an event and keeps it.
func (r *Ring) Add(event *launcherv1.Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.last++
	event.Sequence = r.last
	r.events[r.last%capacity] = event
	if r.changed != nil {
		close(r.changed)
		r.changed = nil
	}
}

// Last is the newest event's number, or 0.
func (r *Ring) Last() uint64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.last
}

// After gives what is still held of the events after a number, and a channel that closes on the next.
func (r *Ring) After(sequence uint64) ([]*launcherv1.Event, <-chan struct{}) {
	r.mu.Lock()
	defer r.mu.Unlock()
	var events []*launcherv1.Event
	for next := max(sequence, r.last-min(r.last, capacity)) + 1; next <= r.last; next++ {
		events = append(events, r.events[next%capacity])
	}
	if r.changed == nil {
		r.changed = make(chan struct{})
	}
	return events, r.changed
}
