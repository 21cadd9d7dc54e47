// Package boot has pipit start with the machine: by a Termux:Boot script on a
// phone, and by a systemd user unit elsewhere.
package boot

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"pipit/services/platform/homedir"
	"pipit/services/platform/termux"
)

// Say is told what was done, and what is left for the user.
type Say func(format string, values ...any)

// OnPhone reports whether Termux:Boot is the way here.
func OnPhone() bool { return termux.Prefix() != "" || termux.Has("termux-wake-lock") }

// Enable has this home's pipit start at boot, in place of any other's. It may be repeated.
func Enable(ctx context.Context, home homedir.Home, say Say) error {
	if err := home.Create(); err != nil {
		return err
	}
	if OnPhone() {
		return enableTermux(ctx, home, say)
	}
	return enableSystemd(ctx, home, say)
}

// Disable undoes Enable. A running pipit runs on.
func Disable(ctx context.Context, home homedir.Home, say Say) error {
	if _, err := os.Stat(File()); errors.Is(err, fs.ErrNotExist) {
		say("pipit was not set to start at boot")
		return nil
	}
	disable := disableSystemd
	if OnPhone() {
		disable = disableTermux
	}
	if err := disable(ctx, home); err != nil {
		return err
	}
	say("removed %s", File())
	return nil
}

// File is the script or the unit.
func File() string {
	if OnPhone() {
		return scriptPath()
	}
	return unitPath()
}

// Enabled reports whether this home's pipit starts at boot.
func Enabled(home homedir.Home) bool { return names(File(), home) }

// settingVariables say where pipit's files are. They are often set by a shell's profile, which no boot reads.
var settingVariables = []string{"PIPIT_HOME", "PIPIT_MODELS", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"}

func carriedEnvironment() (variables [][2]string) {
	for _, name := range settingVariables {
		if path, err := filepath.Abs(os.Getenv(name)); err == nil && os.Getenv(name) != "" {
			variables = append(variables, [2]string{name, path})
		}
	}
	if zone := os.Getenv("TZ"); zone != "" { // or alarms would move at the next boot
		variables = append(variables, [2]string{"TZ", zone})
	}
	return variables
}

// write keeps its temporary file out of the folder, where Termux:Boot would run one that a kill left.
func write(path, content string, mode fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return renameio.WriteFile(path, []byte(content), mode, renameio.WithTempDir(filepath.Dir(filepath.Dir(path))))
}
