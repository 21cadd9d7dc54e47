// Package battery says when the battery is too low or too hot for batch work.
package battery

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strconv"
	"strings"
	"sync"
	"time"

	"pipit/services/platform/termux"
)

const (
	// Each reading on a phone starts a process, and may start a Java VM.
	freshFor = time.Minute
	// Termux:API can take a minute. A caller gets the last reading rather than wait for that.
	callerPatience = time.Second
	apiPatience    = 15 * time.Second
)

// State is one reading. The zero value, for no battery, holds nothing back.
type State struct {
	Percent *int    `json:"percentage"`
	Celsius float64 `json:"temperature"`
	Status  string  `json:"status"`
	Plugged string  `json:"plugged"`
}

// Objection says why batch work should wait, or gives "".
func (s State) Objection(low int, hot float64) string {
	powered := strings.HasPrefix(s.Plugged, "PLUGGED") || s.Status == "CHARGING" || s.Status == "FULL"
	switch {
	case s.Celsius >= hot:
		return fmt.Sprintf("the battery is at %.0f °C", s.Celsius)
	case s.Percent != nil && *s.Percent < low && !powered:
		return fmt.Sprintf("the battery is at %d%%", *s.Percent)
	}
	return ""
}

// Gauge reads the battery only when asked, and at most once a minute. The zero value is ready to use.
type Gauge struct {
	mu    sync.Mutex
	last  State
	asked time.Time
	read  chan struct{}
}

// State gives the latest reading.
func (g *Gauge) State() State {
	g.mu.Lock()
	if time.Since(g.asked).Abs() > freshFor {
		read := make(chan struct{})
		g.asked, g.read = time.Now().Round(0), read // by the wall clock, which runs on during suspend
		go func() {
			defer close(read)
			state := measure()
			g.mu.Lock()
			defer g.mu.Unlock()
			g.last = state
		}()
	}
	read := g.read
	g.mu.Unlock()
	select {
	case <-read:
	case <-time.After(callerPatience):
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.last
}

func measure() State {
	if !termux.Has("termux-battery-status") {
		return fromSysfs(os.DirFS("/sys/class/power_supply"))
	}
	ctx, cancel := context.WithTimeout(context.Background(), apiPatience)
	defer cancel()
	state, _ := termux.Read[State](ctx, "termux-battery-status") // an unreadable battery must not stop work for ever
	return state
}

func fromSysfs(supplies fs.FS) (state State) {
	kinds, _ := fs.Glob(supplies, "*/type")
	for _, kind := range kinds {
		read := func(name string) string {
			content, _ := fs.ReadFile(supplies, path.Join(path.Dir(kind), name))
			return strings.TrimSpace(string(content))
		}
		percent, err := strconv.Atoi(read("capacity"))
		switch {
		case read("scope") == "Device": // a mouse's, say
		case read("online") == "1" && read("type") != "Battery":
			state.Plugged = "PLUGGED"
		case read("type") == "Battery" && err == nil && (state.Percent == nil || percent > *state.Percent):
			tenths, _ := strconv.Atoi(read("temp"))
			state.Percent, state.Celsius, state.Status = &percent, float64(tenths)/10, strings.ToUpper(read("status"))
		}
	}
	return state
}
