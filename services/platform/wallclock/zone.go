package wallclock

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"time"
	_ "time/tzdata" // Termux has no zone files where Go looks
)

// Zone is the user's time zone, looked up afresh because phones travel.
// On Android time.Local is always UTC, whatever TZ says.
func Zone() *time.Location {
	name := strings.TrimPrefix(os.Getenv("TZ"), ":")
	if name == "" {
		ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
		defer cancel()
		property, _ := exec.CommandContext(ctx, "getprop", "persist.sys.timezone").Output()
		name = strings.TrimSpace(string(property))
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

// Now is the time in Zone.
func Now() time.Time { return time.Now().In(Zone()) }
