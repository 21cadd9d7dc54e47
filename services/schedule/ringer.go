package schedule

import (
	"context"
	"sync"
	"time"
)

const (
	// The silence between two announcements, in which "stop" can be heard.
	ringGap = 8 * time.Second
	// The silence after one that the user cut short, to let them speak.
	interruptedGap = 20 * time.Second
	// Android allows few processes, and the speaker's queue is short.
	mostRinging = 4
	// How often a disk that has refused a change is tried again.
	saveAgainAfter = 30 * time.Second
)

// world is what ringing touches: the clock, the speaker and the phone.
type world interface {
	now() time.Time
	// sleep returns at that time of the wall clock, or on a signal. The zero time is never.
	sleep(ctx context.Context, until time.Time, signal <-chan struct{})
	// wakeAt has this service started by then, should it have exited.
	wakeAt(time.Time)
	// stayAwakeFor keeps a phone from sleeping through these entries, which ring soon.
	stayAwakeFor(near []int64)
	// hold keeps the process running.
	hold() (release func())
	// show publishes a ring and notifies the user of it.
	show(ctx context.Context, e entry, text string)
	withdraw(e entry)
	// audible lifts a muted speaker until restore is called.
	audible(ctx context.Context) (restore func())
	speak(ctx context.Context, e entry, text string) (interrupted bool, err error)
}

// ringer announces entries as they come due.
type ringer struct {
	world
	changed chan struct{}
	ringing sync.WaitGroup

	mu    sync.Mutex
	store *store
	rings map[int64]context.CancelFunc

	releaseUnsaved func() // set while the process is held for what the disk has not taken
}

func newRinger(store *store, world world) *ringer {
	return &ringer{world: world, store: store, changed: make(chan struct{}, 1), rings: map[int64]context.CancelFunc{}}
}

// edit lends out the store, then has the ringer look at it again.
func (r *ringer) edit(work func(now time.Time) error) error {
	now := r.now()
	r.mu.Lock()
	defer r.mu.Unlock()
	err := work(now)
	for id, silence := range r.rings {
		if e, found := r.store.get(id); !found || !e.ringing(now) {
			silence()
		}
	}
	select {
	case r.changed <- struct{}{}:
	default:
	}
	return err
}

// run returns when the context has ended, and the launcher knows when to start the service again.
func (r *ringer) run(ctx context.Context) {
	for {
		release := r.hold()
		next := r.startRings(ctx)
		r.wakeAt(next)
		release()
		if ctx.Err() != nil {
			return
		}
		if r.sleep(ctx, next, r.changed); ctx.Err() != nil {
			r.ringing.Wait()
		}
	}
}

// startRings rings what is due, and gives the time to look again: the zero time for never.
func (r *ringer) startRings(ctx context.Context) (next time.Time) {
	now := r.now()
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, e := range r.store.where(func(e entry) bool { return e.OnPhone && e.isDue(now) }) {
		r.markAnnounced(e, now)
	}
	forgotten := func(e entry) bool { return !e.set(now) && now.Sub(e.Rang) >= snoozeWithin }
	r.store.remove(r.store.where(forgotten))
	r.keepUnsaved()
	if r.releaseUnsaved != nil {
		next = now.Add(saveAgainAfter)
	}
	for _, e := range r.store.entries {
		switch {
		case forgotten(e) || r.rings[e.ID] != nil && ctx.Err() == nil:
		case !e.ringing(now):
			next = earlier(next, e.wake(now))
		case ctx.Err() != nil:
			next = now
		case len(r.rings) < mostRinging:
			r.start(ctx, e)
		case e.isDue(now):
			r.makeRoom(now)
		}
	}
	near, nextNear := nearRings(r.store.entries, now)
	if ctx.Err() == nil {
		r.stayAwakeFor(near)
	}
	return earlier(next, nextNear)
}

// keepUnsaved keeps the process from an idle exit while only its memory knows that a ring has ended.
func (r *ringer) keepUnsaved() {
	switch unsaved := len(r.store.unsaved) > 0; {
	case unsaved && r.releaseUnsaved == nil:
		r.releaseUnsaved = r.hold()
	case !unsaved && r.releaseUnsaved != nil:
		r.releaseUnsaved()
		r.releaseUnsaved = nil
	}
}

// makeRoom ends the repeats of what has been announced, for the sake of something that has not.
func (r *ringer) makeRoom(now time.Time) {
	for id, silence := range r.rings {
		if e, found := r.store.get(id); found && !e.isDue(now) {
			e.RingUntil = time.Time{}
			r.store.remember(e)
			silence()
		}
	}
}

func (r *ringer) markAnnounced(e entry, now time.Time) {
	e.announced(now)
	r.store.settle(e)
}

func (r *ringer) start(lasting context.Context, e entry) {
	ctx, silence := context.WithCancel(lasting)
	r.rings[e.ID] = silence
	release := r.hold()
	r.ringing.Go(func() {
		defer release()
		r.ring(lasting, ctx, e)
		silence()
		_ = r.edit(func(time.Time) error {
			delete(r.rings, e.ID)
			return nil
		})
	})
}

// ring announces an entry until its time is up or ctx ends. The notification is seen through even then.
func (r *ringer) ring(lasting, ctx context.Context, e entry) {
	var showing sync.WaitGroup
	defer showing.Wait()
	ctx, done := context.WithCancel(ctx)
	defer done()
	if e.Kind != reminder {
		showing.Go(func() {
			restore := r.audible(ctx)
			<-ctx.Done()
			restore()
		})
	}
	for now, found := r.now(), true; found && ctx.Err() == nil && e.ringing(now); now = r.now() {
		text, first := e.announcement(now), e.isDue(now)
		shown := make(chan struct{})
		if announced := e; first {
			showing.Go(func() {
				defer close(shown)
				r.show(lasting, announced, text)
			})
		}
		interrupted, err := r.speak(ctx, e, text)
		if first && (err != nil || e.Kind == reminder) {
			<-shown // it may be all that the user gets
		}
		// Recorded only afterwards: should this process be killed, ringing twice is better than never.
		_ = r.edit(func(time.Time) error {
			if e, found = r.store.get(e.ID); found && ctx.Err() == nil && e.isDue(now) {
				r.markAnnounced(e, now)
			}
			e, found = r.store.get(e.ID)
			return nil
		})
		gap := ringGap
		if interrupted || err != nil {
			gap = interruptedGap
		}
		if e.RingUntil.After(now) {
			r.sleep(ctx, r.now().Add(gap), nil)
		}
	}
}
