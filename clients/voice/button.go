package voice

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"

	"pipit/clients/cli"
	"pipit/services/platform/homedir"
	"pipit/services/platform/installed"
	"pipit/services/platform/termux"
)

// pushSignal has a running loop listen at once.
const pushSignal = syscall.SIGUSR2

// claim makes this process the microphone's owner until it ends, and gives the pushes of its button.
// If another is the owner, it gives that one's process ID instead.
func claim(ctx context.Context, home homedir.Home) (pushed <-chan struct{}, owner int, err error) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, pushSignal)
	// The door is held while the owner's ID is written or read, so that a stale one is never seen.
	path := filepath.Join(home.State, "microphone.lock")
	door, lock := flock.New(path+".door"), flock.New(path)
	if err := door.Lock(); err != nil {
		return nil, 0, err
	}
	defer door.Close()
	if mine, err := lock.TryLock(); err != nil {
		return nil, 0, err
	} else if !mine {
		content, _ := os.ReadFile(path)
		owner, err = strconv.Atoi(string(content))
		return nil, owner, err
	}
	context.AfterFunc(ctx, func() { _ = lock.Close() })
	pushes := make(chan struct{}, 1)
	go func() {
		for range signals {
			pushes <- struct{}{}
		}
	}()
	if cli.IsTerminal(os.Stdin) {
		signal.Ignore(syscall.SIGTTIN) // as a background job, the read fails instead of stopping the process
		go func() {
			for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
				pushes <- struct{}{}
			}
		}()
	}
	return pushes, 0, os.WriteFile(path, []byte(strconv.Itoa(os.Getpid())), 0o600)
}

// installShortcut writes a script that Termux:Widget runs in the background, and gives its path.
func installShortcut() (string, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return "", err
	}
	quote := func(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
	script := fmt.Appendf(nil, "#!%s/bin/sh\n", termux.Prefix())
	for _, name := range []string{"PIPIT_HOME", "PIPIT_MODELS"} {
		if folder, err := filepath.Abs(os.Getenv(name)); os.Getenv(name) != "" && err == nil {
			script = fmt.Appendf(script, "export %s=%s\n", name, quote(folder))
		}
	}
	script = fmt.Appendf(script, "exec %s listen --once >/dev/null\n", quote(installed.Path("pipit")))
	path := filepath.Join(home, ".shortcuts", "tasks", "Talk to pipit")
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	return path, renameio.WriteFile(path, script, 0o700)
}
