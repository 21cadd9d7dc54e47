package schedule

import (
	"context"
	"errors"
	"os"
	"sync"
	"time"

	"pipit/services/platform/termux"
)

// nearWithin is how long before a ring the phone is kept awake. No timer of pipit's wakes a phone
// that is asleep, so the lock must be taken on one of Android's own wakings, which in Doze come up to six hours apart.
const nearWithin = 8 * time.Hour

// nextRing is when pipit itself next makes a sound for the entry: the zero time for never.
func (e entry) nextRing(now time.Time) time.Time {
	switch {
	case e.OnPhone:
		return time.Time{}
	case e.ringing(now):
		return now
	}
	return e.due(now)
}

// nearRings gives the IDs of what rings soon, and when the next of the others becomes near.
func nearRings(entries []entry, now time.Time) (near []int64, next time.Time) {
	for _, e := range entries {
		switch ring := e.nextRing(now); {
		case ring.IsZero():
		case ring.Sub(now) <= nearWithin:
			near = append(near, e.ID)
		default:
			next = earlier(next, ring.Add(-nearWithin))
		}
	}
	return near, next
}

// wakeLock takes Termux's lock in the background, since that takes seconds.
type wakeLock struct {
	marker  string // a file that exists while pipit holds the lock, as this process comes and goes
	release bool   // the user has said that pipit may drop the lock
	hold    func() (release func())
	failed  func(error)

	mu     sync.Mutex
	wanted []int64 // what is near

	switching sync.Mutex
	takenFor  map[int64]bool
}

// keepFor asks for the lock on behalf of these entries, or with none lets it go. It does not block.
func (w *wakeLock) keepFor(near []int64) {
	w.mu.Lock()
	w.wanted = near
	w.mu.Unlock()
	done := w.hold()
	go func() {
		defer done()
		if err := w.settle(); err != nil && !errors.Is(err, termux.ErrNoPhone) {
			w.failed(err)
		}
	}()
}

func (w *wakeLock) settle() error {
	w.switching.Lock()
	defer w.switching.Unlock()
	w.mu.Lock()
	wanted := w.wanted
	w.mu.Unlock()
	if len(wanted) == 0 {
		return w.drop()
	}
	// Taken again for each new entry, since the user may have released it in between.
	for _, id := range wanted {
		if !w.takenFor[id] {
			return w.take(wanted)
		}
	}
	return nil
}

func (w *wakeLock) take(wanted []int64) error {
	if err := termux.WakeLock(context.Background()); err != nil {
		return err
	}
	w.takenFor = map[int64]bool{}
	for _, id := range wanted {
		w.takenFor[id] = true
	}
	_ = os.WriteFile(w.marker, nil, 0o600) // without it the lock is merely kept
	return nil
}

func (w *wakeLock) drop() error {
	w.takenFor = nil
	if held := os.Remove(w.marker) == nil; !held || !w.release {
		return nil
	}
	return termux.WakeUnlock(context.Background())
}
