package phone

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"pipit/plugins/internal/kept"
	"pipit/plugins/sdk"
	"pipit/services/language/alike"
)

const (
	// An older listing is still used, while a new one is fetched.
	freshFor = 5 * time.Minute
	// Under the minute for which an idle plugin is kept.
	fetchTimeout = 50 * time.Second
	mostChoices  = 5
)

type named interface {
	comparable
	fmt.Stringer     // tells it from all others
	names() []string // what it is called, likeliest first
}

type listing[Item named] struct {
	Items   []Item    `json:"items"`
	Fetched time.Time `json:"fetched"` // zero while it is incomplete
}

func (l listing[Item]) fresh() bool { return time.Since(l.Fetched).Abs() < freshFor }

// cache is a listing of the phone's, kept on disk. One fetch runs at a time, and outlives the call that began it.
type cache[Item named] struct {
	name string
	// fetch may report what it has so far.
	fetch func(ctx context.Context, old []Item, soFar func([]Item)) ([]Item, error)

	mu       sync.Mutex
	kept     *listing[Item]
	fetching bool
	failure  error
	changed  chan struct{}
}

func (c *cache[Item]) current(folder string) listing[Item] {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.kept == nil {
		c.kept, c.changed = new(kept.Read[listing[Item]](folder, c.name)), make(chan struct{})
	}
	return *c.kept
}

// refresh starts a fetch, unless one is running.
func (c *cache[Item]) refresh(folder string) {
	old := c.current(folder)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.fetching {
		return
	}
	c.fetching = true
	go func() {
		ctx, cancel := context.WithTimeout(context.Background(), fetchTimeout)
		defer cancel()
		items, err := c.fetch(ctx, old.Items, func(items []Item) { c.update(folder, listing[Item]{Items: items}, true, nil) })
		c.update(folder, listing[Item]{items, time.Now()}, false, err)
	}()
}

func (c *cache[Item]) update(folder string, next listing[Item], fetching bool, err error) {
	if err == nil {
		kept.Write(folder, c.name, next)
		var names []string
		for _, item := range next.Items {
			names = append(names, item.names()[0])
		}
		sdk.KeepNames(folder, c.name, names)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.fetching, c.failure = fetching, err; err == nil {
		c.kept = &next
	}
	close(c.changed)
	c.changed = make(chan struct{})
}

// await gives the listing once the running fetch has ended, or has got far enough.
func (c *cache[Item]) await(ctx context.Context, enough func([]Item) bool) ([]Item, error) {
	for {
		c.mu.Lock()
		items, fetching, failure, changed := c.kept.Items, c.fetching, c.failure, c.changed
		c.mu.Unlock()
		if !fetching {
			return items, failure
		}
		if enough(items) {
			return items, nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return items, fmt.Errorf("the phone did not list its %s in time: check that the Termux:API app is installed and may run in the background, or try again", c.name)
		}
	}
}

// unknownName is the failure for a name that the phone does not list.
type unknownName struct{ error }

// pick finds the one item that was meant. With none or several it asks, by the action's "unknown" and "which" replies.
// Only a name that is not plainly there waits for the phone, since it may be new.
func (c *cache[Item]) pick(ctx context.Context, call *sdk.Call, param, said string) (Item, error) {
	var none Item
	known := c.current(call.DataFolder())
	best, fit := match(said, known.Items)
	doubtful := fit == alike.Unlike || fit < alike.Partly && !known.fresh()
	if doubtful || !known.fresh() {
		c.refresh(call.DataFolder())
	}
	if doubtful {
		items, err := c.await(ctx, func(items []Item) bool {
			_, fit := match(said, items)
			return fit == alike.Wholly
		})
		if best, _ = match(said, items); err != nil && len(best) == 0 {
			return none, err
		}
	}
	switch len(best) {
	case 0:
		return none, unknownName{call.Fail("unknown", said)}
	case 1:
		return best[0], nil
	}
	var choices []string
	for _, item := range best {
		choices = append(choices, item.String())
	}
	return none, &sdk.Question{Param: param, Choices: choices, Text: call.Say("which", call.Language().List(choices[:min(len(choices), mostChoices)], "or"))}
}

var determiners = []string{"the", "my", "our"}

func match[Item named](said string, items []Item) ([]Item, alike.Fit) {
	if at := slices.IndexFunc(items, func(item Item) bool { return item.String() == said }); at >= 0 { // a choice from an earlier question
		return items[at : at+1], alike.Wholly
	}
	best, fit := alike.Best(said, items, Item.names)
	// "The doctor" finds Dr. O'Neill, but not in place of a contact called The Doctor.
	if words := alike.Words(said); len(words) > 1 && slices.Contains(determiners, words[0]) && fit < alike.Partly {
		if bare, bareFit := alike.Best(strings.Join(words[1:], " "), items, Item.names); bareFit > fit {
			return bare, bareFit
		}
	}
	return best, fit
}
