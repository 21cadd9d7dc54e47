package wallclock

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // Termux has no zone files where Go looks
)

// Zone is the user's time zone, looked up afresh because phones travel.
// On Android time.Local is always UTC, whatever TZ says.
func Zone() *time.Location {
	name := strings.TrimPrefix(os.Getenv("TZ"), ":")
	if name == "" {
		name = androidZone()
	}
	if zone, err := time.LoadLocation(name); name != "" && err == nil {
		return zone
	}
	if rules, err := os.ReadFile("/etc/localtime"); name == "" && err == nil {
		if zone, err := time.LoadLocationFromTZData("Local", rules); err == nil {
			return zone
		}
	}
	return time.Local
}

var property struct {
	sync.Mutex
	zone string
	read time.Time
}

// androidZone starts getprop at most once a second, since one request asks several times.
func androidZone() string {
	property.Lock()
	defer property.Unlock()
	if time.Since(property.read).Abs() >= time.Second {
		ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
		defer cancel()
		output, _ := exec.CommandContext(ctx, "getprop", "persist.sys.timezone").Output()
		property.zone, property.read = strings.TrimSpace(string(output)), time.Now().Round(0) // by the wall clock, which runs through a suspend
	}
	return property.zone
}

// Now is the time in Zone.
func Now() time.Time { return time.Now().In(Zone()) }
