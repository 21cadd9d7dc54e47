package bench

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"pipit/clients/session"
	"pipit/proto/rpc"
)

// sandbox is a pipit in a temporary home, with the user's models.
type sandbox struct {
	*session.Session
	env []string
}

// sandbox makes a home with the given config.toml, which lasts as long as the suite. It starts nothing.
func (r *run) sandbox(config string) (*sandbox, error) {
	root, err := os.MkdirTemp(rpc.SystemTemp(), "pipit-bench")
	if err != nil {
		return nil, err
	}
	s, _ := session.Attach(rpc.HomeAt(root))
	box := &sandbox{s, append(os.Environ(), "PIPIT_HOME="+root)}
	r.cleanups = append(r.cleanups, func() {
		box.Close()
		_, _, _ = box.pipit(context.Background(), "down")
		_ = os.RemoveAll(root)
	})
	return box, os.WriteFile(s.Home.ConfigFile, []byte(config), 0o600)
}

// runningSandbox is a sandbox whose launcher is up.
func (r *run) runningSandbox(ctx context.Context, config string) (*sandbox, error) {
	box, err := r.sandbox(config)
	if err == nil {
		_, _, err = box.pipit(ctx, "up")
	}
	return box, err
}

// pipit runs the command line as a whole process.
func (s *sandbox) pipit(ctx context.Context, args ...string) (output string, millis float64, err error) {
	cmd := exec.CommandContext(ctx, rpc.Sibling("pipit"), args...)
	cmd.Env = s.env
	return timed(cmd)
}

func timed(cmd *exec.Cmd) (output string, millis float64, err error) {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	started := time.Now()
	if err = cmd.Run(); err != nil {
		err = fmt.Errorf("%s: %w: %s", filepath.Base(cmd.Path), err, strings.TrimSpace(stderr.String()))
	}
	return stdout.String(), millisSince(started), err
}

func millisSince(started time.Time) float64 { return time.Since(started).Seconds() * 1000 }

// peer finds llama-server or llama-bench of the same build as pipit's library.
func peer(name string) (string, error) {
	path := rpc.Sibling(filepath.Join("peers", name))
	if _, err := os.Stat(path); err != nil {
		return "", fmt.Errorf("%s is missing: run `make peers`", name)
	}
	return path, nil
}
