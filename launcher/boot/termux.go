package boot

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"pipit/services/platform/homedir"
	"pipit/services/platform/installed"
	"pipit/services/platform/termux"
)

const (
	// jobID is pipit's among Termux:API's scheduled jobs.
	jobID = "7474"
	// Android runs a periodic job at most every 15 minutes.
	jobPeriodMillis = "900000"
	apiPatience     = 15 * time.Second
)

func scriptPath() string { return filepath.Join(os.Getenv("HOME"), ".termux", "boot", "pipit") }

func jobPath(home homedir.Home) string { return filepath.Join(home.State, "revive") }

// TermuxStarts reports whether Termux:Boot starts this home's pipit.
func TermuxStarts(home homedir.Home) bool { return names(scriptPath(), home) }

// Obstacle is a folder among the boot scripts that comes before pipit's, or "". Termux:Boot stops at one.
func Obstacle() string {
	folder, name := filepath.Split(scriptPath())
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if entry.IsDir() && entry.Name() < name {
			return filepath.Join(folder, entry.Name())
		}
	}
	return ""
}

func heading(home homedir.Home) string {
	return fmt.Sprintf("# Written by `pipit boot enable` for %q.\n", home.State)
}

func names(path string, home homedir.Home) bool {
	content, _ := os.ReadFile(path)
	return strings.Contains(string(content), heading(home))
}

// script has a full shebang, since nothing rewrites /bin/sh at boot, and sends
// its output to a file, since Termux would gather it in memory.
func script(home homedir.Home, logName, body string) string {
	shell, err := exec.LookPath("sh")
	if prefix := termux.Prefix(); prefix != "" || err != nil {
		shell = prefix + "/bin/sh"
	}
	var exports strings.Builder
	for _, variable := range carriedEnvironment() {
		fmt.Fprintf(&exports, "export %s=%s\n", variable[0], termux.Quote(variable[1]))
	}
	return "#!" + shell + "\n" + heading(home) + exports.String() +
		"mkdir -p " + termux.Quote(home.Logs) + " && exec >" + termux.Quote(filepath.Join(home.Logs, logName)) + " 2>&1\n" + body
}

func enableTermux(ctx context.Context, home homedir.Home, say Say) error {
	pipit := termux.Quote(installed.Path("pipit"))
	atBoot := script(home, "boot.log", `timeout 30 termux-wake-lock
# Android gives no microphone to an app that has not been in front since the boot.
timeout 30 am start --user 0 -n com.termux/.app.TermuxActivity
# It keeps Termux:API alive, which is otherwise started anew for a call.
timeout 30 termux-api-start
exec `+pipit+" up\n")
	if err := write(scriptPath(), atBoot, 0o700); err != nil {
		return err
	}
	say("wrote %s; open the Termux:Boot app once, or Android never runs it", scriptPath())
	if folder := Obstacle(); folder != "" {
		say("move %s elsewhere: Termux:Boot stops at a folder, and would not come to pipit", folder)
	}

	// When Android takes the whole app down, no process of pipit's is left to notice.
	job := script(home, "revive.log", "[ -e "+termux.Quote(home.RunMarker())+" ] || exit 0\ntimeout 30 termux-wake-lock\nexec "+pipit+" up --revive\n")
	if err := write(jobPath(home), job, 0o700); err != nil {
		return err
	}
	if err := termux.WakeLock(ctx); err != nil {
		say("the wake lock could not be taken now: %v", err)
	}
	err := call(ctx, "termux-job-scheduler", "--job-id", jobID, "--period-ms", jobPeriodMillis, "--persisted", "true",
		"--battery-not-low", "false", "--network", "none", "--script", jobPath(home))
	if err != nil {
		say("if Android ends all of Termux, pipit stays down until the next command or boot: %v", err)
	}
	return nil
}

// disableTermux leaves the wake lock, which is one for all of Termux.
func disableTermux(ctx context.Context, home homedir.Home) error {
	_ = call(ctx, "termux-job-scheduler", "--cancel", "--job-id", jobID) // without its script, the job does nothing
	_ = os.Remove(jobPath(home))
	return os.Remove(scriptPath())
}

func call(ctx context.Context, command string, args ...string) error {
	ctx, cancel := context.WithTimeout(ctx, apiPatience)
	defer cancel()
	_, err := termux.Run(ctx, "", command, args...)
	return err
}
