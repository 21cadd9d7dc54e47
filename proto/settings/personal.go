package settings

import (
	"os"
	"path/filepath"
	"strings"
)

// Notes is the [notes] section.
type Notes struct {
	// Folder is ~/pipit-notes by default, or notes in PIPIT_HOME if that is set.
	Folder string `toml:"folder"`
}

// Path is the folder's full path.
func (n Notes) Path() string {
	switch home := os.Getenv("PIPIT_HOME"); {
	case n.Folder != "":
		return UserPath(n.Folder)
	case home != "":
		path, _ := filepath.Abs(filepath.Join(home, "notes"))
		return path
	}
	return UserPath("pipit-notes")
}

// UserPath starts a path from the user's home folder, if it begins with ~/ or is relative.
func UserPath(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(os.Getenv("HOME"), strings.TrimPrefix(path, "~/"))
}

// Calendar is the [calendar] section.
type Calendar struct {
	// Sources are the user's calendars, by the names that they gave them.
	Sources map[string]CalendarSource `toml:"sources"`
	// AddTo names the source, or the calendar of a CalDAV account, that takes new events. By default it is the first that can.
	AddTo string `toml:"add_to"`

	Offline bool `toml:"-"`
}

// CalendarSource is one table under [calendar.sources].
type CalendarSource struct {
	// Address is an .ics file, a folder of them, the URL of one, or with Username that of a CalDAV server.
	Address  string `toml:"address"`
	Username string `toml:"username"`
	// PasswordFile must be closed to other users.
	PasswordFile string `toml:"password_file"`
}
