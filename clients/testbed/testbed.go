// Package testbed runs the built executables, with real models, in a home of a test's own.
// `make test` builds the former and installs the latter.
package testbed

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pipit/clients/session"
	"pipit/models"
	"pipit/services/platform/homedir"
)

// patience bounds every wait. It is far beyond what anything takes, so that no test measures time.
const patience = 90 * time.Second

// Root is the top of the checkout.
func Root(t testing.TB) string {
	folder, err := os.Getwd()
	for ; err == nil && folder != "/"; folder = filepath.Dir(folder) {
		if _, err := os.Stat(filepath.Join(folder, "buf.yaml")); err == nil {
			return folder
		}
	}
	t.Fatal("the test does not run inside the checkout")
	return ""
}

// Missing skips a test that lacks something which `make test` provides. In CI it fails instead.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("%s is missing", what)
	}
	t.Skipf("%s is missing: run `make test`", what)
}

// Program is the path of a program on PATH that the test needs.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, name)
	}
	return path
}

// Model is the path of an installed model that the test needs.
func Model(t testing.TB, name string) string {
	t.Helper()
	model, err := models.DefaultStore().Get(name)
	if err != nil {
		Missing(t, "the model "+name)
	}
	return model.Path
}

// Speech makes a recording of the text. It uses flite, since Vosk cannot understand espeak-ng.
func Speech(t testing.TB, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "speech.wav")
	if output, err := exec.Command(Program(t, "flite"), "-voice", "rms", "-t", text, "-o", path).CombinedOutput(); err != nil {
		t.Fatalf("flite: %v: %s", err, output)
	}
	return path
}

// Eventually waits for a condition.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// Pipit is one instance, which is shut down when the test ends. It starts with its first command.
type Pipit struct {
	*session.Session
	Root string   // PIPIT_HOME
	Bin  string   // the folder of the executables
	Env  []string // may be added to before the first command

	t testing.TB
}

// New makes a home with the given config.toml.
func New(t testing.TB, config string) *Pipit {
	t.Helper()
	return newAt(t, t.TempDir(), config)
}

func newAt(t testing.TB, root, config string) *Pipit {
	t.Helper()
	if err := os.MkdirAll(root, 0o700); err != nil {
		t.Fatal(err)
	}
	p := &Pipit{Root: root, Bin: filepath.Join(Root(t), "bin"), t: t}
	if _, err := os.Stat(filepath.Join(p.Bin, "pipitd")); err != nil {
		Missing(t, "bin/pipitd")
	}
	p.Session, _ = session.Attach(homedir.At(p.Root))
	// No test may reach the developer's own speaker or desktop.
	p.Env = append(os.Environ(), "PIPIT_HOME="+p.Root, "PULSE_SERVER=unix:"+filepath.Join(p.Root, "no-pulse"),
		"ALSA_CONFIG_PATH="+os.DevNull, "DBUS_SESSION_BUS_ADDRESS=unix:path="+filepath.Join(p.Root, "no-bus"))
	p.Configure(config)
	p.copyLearnt()
	t.Cleanup(func() {
		p.Close()
		p.Run("down")
		if log, _ := os.ReadFile(filepath.Join(p.Home.Logs, "pipit.log")); t.Failed() {
			t.Logf("the end of the log:\n%s", log[max(0, len(log)-3000):])
		}
		_ = os.RemoveAll(p.Home.Run)
	})
	return p
}

// copyLearnt gives the home what the router learnt in `make test`'s own, which saves each test many seconds.
// Whatever does not suit this home's plugins is learnt again.
func (p *Pipit) copyLearnt() {
	learnt, _ := filepath.Glob(filepath.Join(os.Getenv("PIPIT_LEARNT"), "router-*.gob"))
	for _, file := range learnt {
		content, err := os.ReadFile(file)
		if err == nil {
			err = errors.Join(os.MkdirAll(p.Home.Cache, 0o700), os.WriteFile(filepath.Join(p.Home.Cache, filepath.Base(file)), content, 0o600))
		}
		if err != nil {
			p.t.Fatal(err)
		}
	}
}

// Forget empties the cache, as it is in a new home.
func (p *Pipit) Forget() {
	if err := os.RemoveAll(p.Home.Cache); err != nil {
		p.t.Fatal(err)
	}
}

// Configure replaces config.toml.
func (p *Pipit) Configure(config string) {
	if err := os.WriteFile(p.Home.ConfigFile, []byte(config), 0o600); err != nil {
		p.t.Fatal(err)
	}
}

// Command is a run of the command line that has not begun.
func (p *Pipit) Command(args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(p.Bin, "pipit"), args...)
	cmd.Env = p.Env
	return cmd
}

// Result is how a command ended.
type Result struct {
	Stdout, Stderr string
	Code           int
}

// Run runs the command line, whatever comes of it.
func (p *Pipit) Run(args ...string) Result { return p.Pipe("", args...) }

// Pipe is Run with standard input.
func (p *Pipit) Pipe(stdin string, args ...string) Result {
	var stdout, stderr bytes.Buffer
	cmd := p.Command(args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := cmd.Start(); err != nil {
		return Result{Stderr: err.Error(), Code: -1}
	}
	defer time.AfterFunc(patience, func() { _ = cmd.Process.Kill() }).Stop()
	_ = cmd.Wait()
	return Result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// Must runs a command that has to succeed, and returns its output.
func (p *Pipit) Must(args ...string) string {
	p.t.Helper()
	result := p.Run(args...)
	if result.Code != 0 {
		p.t.Fatalf("pipit %q: %+v", args, result)
	}
	return result.Stdout
}

// Ask is `pipit ask --json`.
func (p *Pipit) Ask(args ...string) (report session.Report) {
	p.t.Helper()
	result := p.Run(append([]string{"ask", "--json"}, args...)...)
	if err := json.Unmarshal([]byte(result.Stdout), &report); err != nil {
		p.t.Fatalf("pipit ask %q: %+v", args, result)
	}
	return report
}
