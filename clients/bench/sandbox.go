package bench

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pipit/clients/session"
	"pipit/services/platform/homedir"
	"pipit/services/platform/installed"
)

// sandbox is a pipit in a temporary home, with the user's models.
type sandbox struct {
	*session.Session
	bin string // the folder of its executables
	env []string
}

// newSandbox puts the folder of its own files first on PATH, for its scripts.
func newSandbox(s *session.Session, bin string, env []string) (*sandbox, error) {
	box := &sandbox{Session: s, bin: bin}
	box.env = append(slices.Clone(env), "PATH="+box.file("")+":"+os.Getenv("PATH"))
	return box, os.MkdirAll(box.file(""), 0o700)
}

// sandbox makes a home with the given config.toml, which lasts as long as the suite. It starts nothing.
func (r *run) sandbox(config string) (*sandbox, error) {
	root, err := os.MkdirTemp(homedir.SystemTemp(), "pipit-bench")
	if err != nil {
		return nil, err
	}
	s, _ := session.Attach(homedir.At(root))
	box, err := newSandbox(s, installed.Path(""), append(os.Environ(), "PIPIT_HOME="+root))
	r.cleanups = append(r.cleanups, func() {
		box.Close()
		_ = box.do(context.Background(), "down")
		_ = os.RemoveAll(root)
	})
	return box, errors.Join(err, os.WriteFile(s.Home.ConfigFile, []byte(config), 0o600))
}

// runningSandbox is a sandbox whose launcher is up.
func (r *run) runningSandbox(ctx context.Context, config string) (*sandbox, error) {
	box, err := r.sandbox(config)
	if err == nil {
		err = box.do(ctx, "up")
	}
	return box, err
}

// weighedSandbox runs a copy of the executables: any other pipit that runs from this folder would take a share of their pages.
func (r *run) weighedSandbox(ctx context.Context, config string) (*sandbox, error) {
	box, err := r.sandbox(config)
	if err != nil {
		return nil, err
	}
	copying := exec.CommandContext(ctx, "cp", "-R", "pipit", "pipitd", "pipit-llm", "pipit-stt", "pipit-whisper", "pipit-piper", "lib", box.file(""))
	copying.Dir, box.bin = box.bin, box.file("")
	_, _, err = timed(copying)
	return box, err
}

func (s *sandbox) root() string            { return filepath.Dir(s.Home.ConfigFile) }
func (s *sandbox) file(name string) string { return filepath.Join(s.root(), "bench", name) }

func (s *sandbox) write(name, content string) error {
	return os.WriteFile(s.file(name), []byte(content), 0o600)
}

// script takes the place of a command.
func (s *sandbox) script(name, body string) error {
	shell, err := exec.LookPath("sh")
	return errors.Join(err, os.WriteFile(s.file(name), []byte("#!"+shell+"\n"+body+"\n"), 0o700))
}

// configure replaces config.toml, and has pipit running with it.
func (s *sandbox) configure(ctx context.Context, config string) error {
	if err := os.WriteFile(s.Home.ConfigFile, []byte(config), 0o600); err != nil {
		return err
	}
	return s.do(ctx, "up")
}

func (s *sandbox) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, filepath.Join(s.bin, "pipit"), args...)
	cmd.Env = s.env
	return cmd
}

// pipit runs the command line as a whole process.
func (s *sandbox) pipit(ctx context.Context, args ...string) (output string, millis float64, err error) {
	return timed(s.command(ctx, args...))
}

// do is pipit for a command whose output and time do not matter.
func (s *sandbox) do(ctx context.Context, args ...string) error {
	_, _, err := s.pipit(ctx, args...)
	return err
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
	path := installed.Path(filepath.Join("peers", name))
	if _, err := os.Stat(path); err != nil {
		return "", fmt.Errorf("%s is missing: run `make peers`", name)
	}
	return path, nil
}
