package calendar

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/google/renameio/v2"

	"pipit/plugins/sdk"
	"pipit/proto/settings"
	"pipit/services/platform/wallclock"
)

const (
	// With a saved copy to answer from, a server is waited for this long. The reading goes on meanwhile.
	patience = 2500 * time.Millisecond
	// A plugin is stopped a minute after its last call.
	longestRead = 55 * time.Second
	// A feed that takes longer than slowFeed is fetched only every slowFeedEvery.
	slowFeed, slowFeedEvery = time.Second, 5 * time.Minute
	// It is part of a copy's name, so a change to snapshot only has the sources read again.
	copyFormat = 2
)

// freshness is how much trouble is taken to be up to date.
type freshness int

const (
	savedCopy freshness = iota // no server is asked
	current
	fromScratch // a server is waited for, and its calendars are looked for again
)

var (
	errOffline = errors.New("pipit is set to be offline")
	errSlow    = errors.New("its server has not answered yet")
)

// shelf keeps a copy of each source, in memory and on disk.
type shelf struct {
	mu     sync.Mutex
	copies map[string]*copyOf // by path
}

type copyOf struct {
	path string

	mu      sync.Mutex
	latest  *snapshot // nil if the source has never been read
	reading *reading
}

// reading is one look at a source, which every caller of the moment waits for.
type reading struct {
	done chan struct{}
	err  error
}

// held is a source and what is known of it.
type held struct {
	// name is empty for pipit's own calendar.
	name   string
	config settings.CalendarSource
	*snapshot
	// problem is why the snapshot is old, or nil.
	problem error
}

// diary is all the user's calendars. The last is pipit's own.
type diary struct {
	sources []held
	config  settings.Calendar
}

// sourcesOf lists the sources, and reads none.
func sourcesOf(call *sdk.Call) (d diary, err error) {
	if err := call.Settings(&d.config); err != nil {
		return d, err
	}
	for _, name := range slices.Sorted(maps.Keys(d.config.Sources)) {
		d.sources = append(d.sources, held{name: name, config: d.config.Sources[name]})
	}
	own := filepath.Join(call.DataFolder(), "events")
	d.sources = append(d.sources, held{config: settings.CalendarSource{Address: own}})
	return d, os.MkdirAll(own, 0o700)
}

func (s *shelf) load(ctx context.Context, call *sdk.Call, wanted freshness) (diary, error) {
	d, err := sourcesOf(call)
	if err != nil {
		return d, err
	}
	var loading sync.WaitGroup
	for i, kept := range s.copiesFor(call.DataFolder(), d.sources) {
		loading.Go(func() {
			h := &d.sources[i]
			if isRemote(h.config) && (d.config.Offline || wanted == savedCopy) {
				h.snapshot, h.problem = kept.get(), errOffline
				return
			}
			h.problem = kept.refresh(ctx, h.config, wanted)
			h.snapshot = kept.get()
		})
	}
	loading.Wait()
	return d, nil
}

// copiesFor also erases the copies of sources that have been taken out of the settings.
func (s *shelf) copiesFor(folder string, sources []held) (all []*copyOf) {
	s.mu.Lock()
	defer s.mu.Unlock()
	firstUse := s.copies == nil
	if firstUse {
		s.copies = map[string]*copyOf{}
	}
	for _, h := range sources {
		sum := sha256.Sum256(fmt.Append(nil, copyFormat, h.config.Address, "\n", h.config.Username))
		path := filepath.Join(folder, fmt.Sprintf("%x.copy", sum[:8]))
		if s.copies[path] == nil {
			s.copies[path] = &copyOf{path: path}
		}
		all = append(all, s.copies[path])
	}
	if firstUse {
		saved, _ := os.ReadDir(folder)
		for _, file := range saved {
			if path := filepath.Join(folder, file.Name()); filepath.Ext(path) == ".copy" && s.copies[path] == nil {
				_ = os.Remove(path)
			}
		}
	}
	return all
}

// get reads the saved copy if need be. One that cannot be read is as good as none. Its file's time is when it was last checked.
func (c *copyOf) get() *snapshot {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.latest != nil {
		return c.latest
	}
	var saved snapshot
	content, err := os.ReadFile(c.path)
	if info, missing := os.Stat(c.path); err == nil && missing == nil && gob.NewDecoder(bytes.NewReader(content)).Decode(&saved) == nil {
		saved.checked, c.latest = info.ModTime(), &saved
	}
	return c.latest
}

func (c *copyOf) refresh(ctx context.Context, config settings.CalendarSource, wanted freshness) error {
	var old snapshot
	if saved := c.get(); saved != nil {
		old = *saved
	}
	if wanted == fromScratch {
		old.Found = time.Time{}
	} else if old.Slow && time.Since(old.checked).Abs() < slowFeedEvery {
		return nil
	} else if isRemote(config) && old.Collections != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, patience)
		defer cancel()
	}
	c.mu.Lock()
	if c.reading == nil {
		c.reading = &reading{done: make(chan struct{})}
		go c.read(config, old, c.reading)
	}
	awaited := c.reading
	c.mu.Unlock()
	select {
	case <-awaited.done:
		return awaited.err
	case <-ctx.Done():
		return errSlow
	}
}

func (c *copyOf) read(config settings.CalendarSource, old snapshot, r *reading) {
	ctx, cancel := context.WithTimeout(context.Background(), longestRead)
	defer cancel()
	var now snapshot
	var changed bool
	began := time.Now()
	from, err := open(config)
	if err == nil {
		now, changed, err = from.read(ctx, old)
	}
	if err == nil {
		_, isFeed := from.(feed)
		now.checked, now.Slow = wallclock.Now(), isFeed && time.Since(began) > slowFeed
		c.save(now, changed)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if err == nil {
		c.latest = &now
	}
	c.reading, r.err = nil, err
	close(r.done)
}

// save only logs a failure, since the source can be read again.
func (c *copyOf) save(now snapshot, changed bool) {
	if !changed {
		_ = os.Chtimes(c.path, now.checked, now.checked)
		return
	}
	var content bytes.Buffer
	err := gob.NewEncoder(&content).Encode(now)
	if err == nil {
		err = renameio.WriteFile(c.path, content.Bytes(), 0o600, renameio.WithTempDir(filepath.Dir(c.path)))
	}
	if err != nil {
		log.Printf("a calendar's copy is not saved: %v", err)
	}
}
