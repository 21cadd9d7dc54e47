package boot

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/adrg/xdg"

	"pipit/services/platform/child"
	"pipit/services/platform/homedir"
	"pipit/services/platform/installed"
)

// StandbyVariable has pipitd wait behind a launcher that is running already, and take over if that one is killed.
const StandbyVariable = "PIPIT_STANDBY"

const unitName = "pipit.service"

func unitPath() string { return filepath.Join(xdg.ConfigHome, "systemd", "user", unitName) }

// wantedPath is the link that `systemctl enable` would make. Made here, it needs no running systemd.
func wantedPath() string {
	return filepath.Join(filepath.Dir(unitPath()), "default.target.wants", unitName)
}

func unitWord(word string) string { return strings.ReplaceAll(strconv.Quote(word), "%", "%%") }

func unit(home homedir.Home) string {
	var environment strings.Builder
	for _, variable := range append(carriedEnvironment(), [2]string{StandbyVariable, "1"}) {
		fmt.Fprintf(&environment, "Environment=%s\n", unitWord(variable[0]+"="+variable[1]))
	}
	return heading(home) + `[Unit]
Description=pipit, an offline voice and chat agent

[Service]
ExecStart=` + unitWord(installed.Path("pipitd")) + "\n" + environment.String() + `Restart=on-failure
RestartSec=2
# The launcher stops its services in order, and outlives one that the kernel kills for memory.
KillMode=mixed
OOMPolicy=continue

[Install]
WantedBy=default.target
`
}

func systemctl(ctx context.Context, args ...string) error {
	ctx, cancel := context.WithTimeout(ctx, apiPatience)
	defer cancel()
	return child.Run(child.Command(ctx, "systemctl", append([]string{"--user"}, args...)...))
}

func enableSystemd(ctx context.Context, home homedir.Home, say Say) error {
	if err := write(unitPath(), unit(home), 0o644); err != nil {
		return err
	}
	_ = os.Remove(wantedPath())
	if err := os.MkdirAll(filepath.Dir(wantedPath()), 0o700); err != nil {
		return err
	}
	if err := os.Symlink(unitPath(), wantedPath()); err != nil {
		return err
	}
	say("wrote and enabled %s; for pipit to run while you are logged out, run `loginctl enable-linger`", unitPath())
	err := systemctl(ctx, "daemon-reload")
	if err == nil {
		err = systemctl(ctx, "start", unitName)
	}
	if err != nil {
		say("systemd could not start it now (%v); a systemd user session starts it at login", err)
	}
	return nil
}

func disableSystemd(ctx context.Context, _ homedir.Home) error {
	_ = os.Remove(wantedPath())
	err := os.Remove(unitPath())
	_ = systemctl(ctx, "daemon-reload") // with no systemd running, there is nothing to tell
	return err
}
