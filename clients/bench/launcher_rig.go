package bench

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/procfs"

	"pipit/clients/session"
	launcherv1 "pipit/proto/pipit/launcher/v1"
	"pipit/services/platform/audio"
)

// hangLimit is beyond what any one command takes, even among kills.
const hangLimit = time.Minute

var errHung = errors.New("a command hung")

// rig is an instance whose processes are watched and killed from outside.
// Its own scripts come first on PATH, so that even on a phone no message leaves.
type rig struct {
	*session.Session
	bin      string
	env      []string
	patience time.Duration // with one command
}

func newRig(s *session.Session, bin string, env []string) (*rig, error) {
	g := &rig{Session: s, bin: bin, patience: hangLimit}
	g.env = append(slices.Clone(env), "PATH="+g.file("")+":"+os.Getenv("PATH"))
	if err := os.MkdirAll(g.file(""), 0o700); err != nil {
		return nil, err
	}
	file, err := os.Create(g.file("silence.wav"))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	silence, err := audio.NewWriter(file, 16000)
	if err == nil {
		_, err = silence.Write(make([]byte, 3200))
		silence.Finish()
	}
	return g, errors.Join(err, g.script("termux-sms-send", `text=$(cat) && echo "$text" >>"$0.sent"`), g.script("termux-contact-list", "echo []"))
}

func (g *rig) root() string            { return filepath.Dir(g.Home.ConfigFile) }
func (g *rig) file(name string) string { return filepath.Join(g.root(), "rig", name) }

func (g *rig) script(name, body string) error {
	shell, err := exec.LookPath("sh")
	return errors.Join(err, os.WriteFile(g.file(name), []byte("#!"+shell+"\n"+body+"\n"), 0o700))
}

func (g *rig) pipit(ctx context.Context, args ...string) error {
	ctx, cancel := context.WithTimeoutCause(ctx, g.patience, errHung)
	defer cancel()
	cmd := exec.CommandContext(ctx, filepath.Join(g.bin, "pipit"), args...)
	cmd.Env = g.env
	_, _, err := timed(cmd)
	return errors.Join(err, context.Cause(ctx))
}

// configure replaces config.toml, and has pipit running with it.
func (g *rig) configure(ctx context.Context, config string) error {
	if err := os.WriteFile(g.Home.ConfigFile, []byte(config), 0o600); err != nil {
		return err
	}
	err := g.pipit(ctx, "up")
	return err
}

// status is empty while there is no launcher.
func (g *rig) status(ctx context.Context) *launcherv1.StatusResponse {
	if !g.Home.Up() {
		return &launcherv1.StatusResponse{}
	}
	if status, err := g.Launcher().Status(ctx, &launcherv1.StatusRequest{}); err == nil {
		return status
	}
	return &launcherv1.StatusResponse{}
}

func (g *rig) pid(ctx context.Context, service string) int {
	for _, s := range g.status(ctx).Services {
		if s.Name == service {
			return int(s.Pid)
		}
	}
	return 0
}

// processes finds the instance's by their environment, so that no orphan escapes. Commands are left out.
func (g *rig) processes() procfs.Procs {
	all, _ := procfs.AllProcs()
	return slices.DeleteFunc(all, func(p procfs.Proc) bool {
		if variables, _ := p.Environ(); !slices.Contains(variables, "PIPIT_HOME="+g.root()) {
			return true
		}
		words, _ := p.CmdLine()
		return len(words) == 0 || filepath.Base(words[0]) == "pipit" || strings.Contains(strings.Join(words, " "), "pipitd cli")
	})
}

func available() int64 {
	proc, _ := procfs.NewDefaultFS()
	if memory, err := proc.Meminfo(); err == nil && memory.MemAvailableBytes != nil {
		return int64(*memory.MemAvailableBytes)
	}
	return 0
}

// eventually tries every millisecond, and gives the last error if that goes on too long.
func eventually(ctx context.Context, try func() error) error {
	for started := time.Now(); ; time.Sleep(time.Millisecond) {
		if err := try(); err == nil || ctx.Err() != nil || time.Since(started) > hangLimit/2 {
			return err
		}
	}
}
