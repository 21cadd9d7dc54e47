package library

import (
	"context"
	"errors"
	"log"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"pipit/services/platform/lifecycle"
)

const (
	// A question starts a scan of all folders, unless the last ended less than this many times its own length ago.
	scanRest = 50
	// A question waits this long for a scan before it looks, and the longer time before it says that there is no answer.
	briefWait, longWait = 200 * time.Millisecond, 5 * time.Second
)

// follower keeps the index in step with the folders.
type follower struct {
	store   store
	service *lifecycle.Service
	life    context.Context
	watcher *watcher
	// version changes whenever a scan of all folders has stored something.
	version atomic.Int64

	mu         sync.Mutex
	scanning   chan struct{} // closed when the scan of all folders ends; nil before the first
	stop       context.CancelFunc
	restUntil  time.Time
	wasSlow    bool
	wanted     bool             // changes are known to have been missed
	unreadable map[string]error // folders
	adding     int
}

// ownerOf gives the innermost source whose scan would reach the path.
func ownerOf(sources []source, path string) (source, bool) {
	for _, s := range slices.Backward(sources) {
		if s.kind != kindZIM && isWithin(path, s.path) {
			inner, _ := filepath.Rel(s.path, path)
			return s, path == s.path || !slices.ContainsFunc(strings.Split(inner, "/"), isHidden)
		}
	}
	return source{}, false
}

// update scans a path in a source. Prepare may set the scan's hooks.
func (f *follower) update(ctx context.Context, of source, all []source, path string, prepare func(*scan)) (*scan, error) {
	s := newScan(f.store, of, all)
	s.onFolder = f.watcher.watch
	prepare(s)
	err := s.run(ctx, path)
	f.mu.Lock()
	maps.DeleteFunc(f.unreadable, func(folder string, _ error) bool { return isWithin(folder, path) })
	maps.Copy(f.unreadable, s.unreadable)
	f.mu.Unlock()
	if err == nil && path == of.path && !of.complete {
		_, err = f.store.db.ExecContext(ctx, `UPDATE sources SET complete = 1 WHERE id = ?`, of.id)
	}
	return s, err
}

var errTooMuch = errors.New("there is more to index than a question should wait for")

// updateQuickly is for paths that a question depends on. What is more than a batch is left to a scan of all folders.
func (f *follower) updateQuickly(ctx context.Context, sources []source, paths []string) {
	for _, path := range paths {
		owner, ok := ownerOf(sources, path)
		if !ok {
			continue
		}
		// On a full disk, say, what is indexed and unchanged can still be asked.
		if _, err := f.update(ctx, owner, sources, path, func(s *scan) { s.mayGoOn = func() error { return errTooMuch } }); err != nil {
			f.want()
		}
	}
}

func (f *follower) want() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.wanted = true
}

// catchUp takes in the changes that are known, and starts a scan for others if one is due.
// The function that it returns waits for that scan, and reports whether the index has changed meanwhile.
func (f *follower) catchUp(ctx context.Context, sources []source) (settle func() (changed bool)) {
	paths, tooMany := f.watcher.changed()
	if f.updateQuickly(ctx, sources, slices.Sorted(maps.Keys(paths))); tooMany {
		f.want()
	}
	scanning, isRoutine := f.scanIfDue()
	wait := func(patience time.Duration) {
		if isRoutine {
			return
		}
		select {
		case <-scanning:
		case <-ctx.Done():
		case <-time.After(patience):
		}
	}
	wait(briefWait)
	version := f.version.Load()
	return func() bool {
		wait(longWait)
		return f.version.Load() != version
	}
}

// scanIfDue calls a scan routine if it is slow and nothing is known to have been missed. No question waits for such a one.
func (f *follower) scanIfDue() (scanning <-chan struct{}, isRoutine bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.stop != nil || f.adding > 0 || !f.wanted && time.Now().Before(f.restUntil) {
		return f.scanning, f.stop == nil || f.wasSlow && !f.wanted
	}
	ctx, stop := context.WithCancel(f.life)
	done, began, release := make(chan struct{}), time.Now(), f.service.Hold()
	f.wasSlow = f.wasSlow && !f.wanted
	f.scanning, f.stop, f.wanted = done, stop, false
	go func() {
		defer release()
		defer close(done)
		if err := f.scanAll(ctx); err != nil && ctx.Err() == nil {
			log.Printf("the library is not up to date: %v", err)
		}
		stop()
		f.mu.Lock()
		defer f.mu.Unlock()
		f.stop = nil
		f.rest(time.Since(began))
		time.AfterFunc(time.Until(f.restUntil), f.scrubIfIdle)
	}()
	return done, f.wasSlow
}

// scrubIfIdle erases the traces of deleted text. It runs when the rest after a scan is over,
// since in a large library it takes long and a question would wait for it.
func (f *follower) scrubIfIdle() {
	f.mu.Lock()
	busy := f.stop != nil || f.adding > 0
	f.mu.Unlock()
	if busy {
		return
	}
	defer f.service.Hold()()
	if due, err := f.store.hasTraces(f.life); err != nil || !due || f.service.BatchDelay(f.life) != "" {
		return
	}
	if err := f.store.scrub(f.life); err != nil && f.life.Err() == nil {
		log.Printf("deleted text is still in the library's index: %v", err)
	}
}

func (f *follower) rest(took time.Duration) {
	const longestRest = 2 * time.Minute
	f.restUntil, f.wasSlow = time.Now().Add(min(scanRest*took, longestRest)), took > briefWait/4
}

// scanAll is batch work past its first batch: on a low battery the rest waits for a later question.
func (f *follower) scanAll(ctx context.Context) error {
	sources, err := f.store.sources(ctx)
	for _, of := range sources {
		if of.kind == kindZIM {
			continue
		}
		s, failure := f.update(ctx, of, sources, of.path, func(s *scan) {
			s.mayGoOn = func() error {
				f.version.Add(1)
				if reason := f.service.BatchDelay(ctx); reason != "" {
					return errors.New(reason)
				}
				return nil
			}
		})
		if s.changed {
			f.version.Add(1)
		}
		err = errors.Join(err, failure)
	}
	return err
}

// takeOver stops any scan of all folders, and starts none until the work that somebody waits for is done.
func (f *follower) takeOver() (done func()) {
	f.mu.Lock()
	f.adding++
	stop, scanning := f.stop, f.scanning
	f.mu.Unlock()
	if stop != nil {
		stop()
		<-scanning
	}
	return func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.adding--
		f.wanted = f.wanted || stop != nil
	}
}
