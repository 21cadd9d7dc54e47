package bench

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pipit/services/platform/child"
	"pipit/services/platform/homedir"
)

//go:embed feeds_baseline.py
var feedsBaselineScript string

const feedsPeer = "17 processes"

var feedsAgents = []string{
	"api", "page", "local", "clean", "validate", "order", "transform", "statistics", "trend", "regression", "risk", "anomalies", "correlation",
	"summary", "charts", "alerts", "digest",
}

// feedsBaseline is the running peer.
type feedsBaseline struct {
	root, python string
	alerts       io.Writer
	processes    map[string]*exec.Cmd
}

func startFeedsBaseline(ctx context.Context, r *run, alerts io.Writer) (*feedsBaseline, error) {
	// The interpreter itself, since python3 on PATH may be a wrapper script.
	python, _, err := timed(exec.CommandContext(ctx, "python3", "-c", "import sys; print(sys.executable)"))
	if err != nil {
		return nil, err
	}
	b := &feedsBaseline{python: strings.TrimSpace(python), alerts: alerts, processes: map[string]*exec.Cmd{}}
	if b.root, err = os.MkdirTemp(homedir.SystemTemp(), "pipit-bench"); err != nil {
		return nil, err
	}
	r.cleanups = append(r.cleanups, b.stop)
	err = errors.Join(os.WriteFile(b.path("agent.py"), []byte(feedsBaselineScript), 0o600), os.Mkdir(b.path("out"), 0o700))
	for _, agent := range feedsAgents {
		err = errors.Join(err, os.Mkdir(b.path(agent), 0o700), os.MkdirAll(b.path("state", agent), 0o700))
	}
	// Spread over a second in no order, as their polls come to be in use.
	for _, i := range rand.New(rand.NewPCG(1, 1)).Perm(len(feedsAgents)) {
		err = errors.Join(err, b.start(feedsAgents[i]))
		time.Sleep(time.Second / time.Duration(len(feedsAgents)))
	}
	return b, err
}

func (b *feedsBaseline) path(names ...string) string {
	return filepath.Join(append([]string{b.root}, names...)...)
}

func (b *feedsBaseline) start(agent string) error {
	cmd := exec.Command(b.python, "-S", b.path("agent.py"), b.root, agent)
	if cmd.Stderr = os.Stderr; agent == "alerts" {
		cmd.Stdout = b.alerts
	}
	err := child.Start(cmd)
	if err == nil {
		b.processes[agent] = cmd
	}
	return err
}

func (b *feedsBaseline) kill(agent string) {
	_ = b.processes[agent].Process.Kill()
	_ = b.processes[agent].Wait()
	delete(b.processes, agent)
}

func (b *feedsBaseline) stop() {
	for agent := range b.processes {
		b.kill(agent)
	}
	_ = os.RemoveAll(b.root)
}

func (b *feedsBaseline) pids() (all []int) {
	for _, cmd := range b.processes {
		all = append(all, cmd.Process.Pid)
	}
	return all
}

func (b *feedsBaseline) put(value any, names ...string) error {
	encoded, err := json.Marshal(value)
	return errors.Join(err, os.WriteFile(b.path("put.tmp"), encoded, 0o600), os.Rename(b.path("put.tmp"), b.path(names...)))
}

func (b *feedsBaseline) hasWork(agent string) bool {
	waiting, _ := os.ReadDir(b.path(agent))
	return len(waiting) > 0
}

// importFile returns the report once it holds count readings, or as it stands when no inbox has had work for a while.
func (b *feedsBaseline) importFile(ctx context.Context, feed, file string, count int, meanwhile func()) (report string, err error) {
	if err := b.put(map[string]string{"feed": feed, "file": file}, "local", feed+".json"); err != nil {
		return "", err
	}
	for busy := time.Now(); time.Since(busy) < 3*time.Second && ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		var figures struct{ Count, Last, Min, Max, Mean, Stddev, Forecast, Volatility, Drawdown, Anomalies float64 }
		content, _ := os.ReadFile(b.path("out", feed+".json"))
		_ = json.Unmarshal(content, &figures) // there is none at first
		content, _ = json.Marshal(figures)
		if report = string(content); int(figures.Count) >= count {
			break
		}
		if time.Since(busy) > time.Second && slices.ContainsFunc(feedsAgents, b.hasWork) {
			busy = time.Now()
		}
		meanwhile()
	}
	return report, ctx.Err()
}
