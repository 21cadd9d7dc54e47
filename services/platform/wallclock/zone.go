package wallclock

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // Termux has no zone files where Go looks
)

// Zone is the user's time zone, looked up afresh because phones travel.
// On Android time.Local is always UTC, whatever TZ says.
// A zone that cannot be read is UTC here, so a program calls Check before it relies on this.
func Zone() *time.Location {
	zone, err := lookUp()
	if err != nil {
		return time.UTC
	}
	return zone
}

// Check fails, naming the setting, if the user's zone cannot be read.
func Check() error {
	_, err := lookUp()
	return err
}

// UseInLogs makes the present zone Go's own, in which package log writes its times.
func UseInLogs() { time.Local = Zone() }

const zoneAdvice = "set TZ to a name such as Europe/London, or to a POSIX rule such as JST-9"

func lookUp() (*time.Location, error) {
	if setting := strings.TrimPrefix(os.Getenv("TZ"), ":"); setting != "" {
		zone, err := fromSetting(setting)
		if err != nil {
			return nil, fmt.Errorf("TZ is %q, which is no time zone that I know, so every time would be wrong: unset it, or %s", setting, zoneAdvice)
		}
		return zone, nil
	}
	if name := androidZone(); name != "" {
		zone, err := time.LoadLocation(name)
		if err != nil {
			return nil, fmt.Errorf("the phone's time zone, %q, is not one that I know: %s", name, zoneAdvice)
		}
		return zone, nil
	}
	zone, err := fromFile(systemZone)
	if errors.Is(err, fs.ErrNotExist) {
		return time.UTC, nil // as for every other program
	}
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read (%w): %s", systemZone, err, zoneAdvice)
	}
	return zone, nil
}

const systemZone = "/etc/localtime"

// fromSetting reads TZ as the C library does: a path, else a zone's name, else a rule.
func fromSetting(setting string) (*time.Location, error) {
	if filepath.IsAbs(setting) {
		return fromFile(setting)
	}
	if zone, err := time.LoadLocation(setting); err == nil {
		return zone, nil
	}
	return fromRule(setting)
}

func fromFile(path string) (*time.Location, error) {
	rules, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return time.LoadLocationFromTZData("Local", rules)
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

// ZoneName is the zone's name in the time zone database, such as Europe/London, where it has one.
func ZoneName() string {
	name := Zone().String()
	if link, err := os.Readlink(systemZone); err == nil && name == "Local" {
		_, name, _ = strings.Cut(link, "zoneinfo/")
	}
	return name
}
