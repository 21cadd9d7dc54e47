package bench

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/procfs"

	"pipit/clients/cli"
	launcherv1 "pipit/proto/pipit/launcher/v1"
	"pipit/proto/rpc"
)

const passage = "The ferry was late again, and the cafe had closed. Still, the crew were kind and the crossing was calm. We would take it again."

// work gives commands that between them keep every service busy. The first is the chat.
func (g *rig) work(ctx context.Context) ([][]string, error) {
	if err := g.do(ctx, "say", "--speak-to", g.file("speech.wav"), "what time is it"); err != nil {
		return nil, err
	}
	return [][]string{
		{"ask", "--speak-to", g.file("reply.wav"), "Tell me a joke."},
		{"transcribe", g.file("speech.wav")},
		{"listen", "--input", g.file("speech.wav")},
		{"ask", "set a timer for two hours"},
		{"analyze", "--only", "sentiment,keywords", "--text", passage},
		{"feeds", "import", "level", g.file("level.csv")},
	}, g.write("level.csv", "time,value\n2024-05-01T00:00:00Z,1\n2024-05-01T01:00:00Z,3\n")
}

// weigh gives the PSS of all the instance's processes, the part of it that is not the models', and the part in processes with no model.
// Of a process that holds a model, the executable and the Go heap count as pipit's own;
// the native library and all that it maps or allocates, as the model's.
func (g *rig) weigh(status *launcherv1.StatusResponse) (all, own, pure float64) {
	for _, process := range g.processes() {
		rollup, _ := process.ProcSMapsRollup()
		all += float64(rollup.Pss) / 1e6
		if slices.ContainsFunc(status.Services, func(s *launcherv1.ServiceStatus) bool { return int(s.Pid) == process.PID && holdsModel(s.Name) }) {
			own += goShare(process)
		} else {
			pure += float64(rollup.Pss) / 1e6
		}
	}
	return all, own + pure, pure
}

// goShare knows Go's heap by its arenas, which are aligned to 64 MiB and lie far below where the C library maps.
func goShare(process procfs.Proc) (megabytes float64) {
	executable, _ := process.Executable()
	smaps, _ := os.ReadFile(fmt.Sprintf("/proc/%d/smaps", process.PID))
	var counts bool
	var lastEnd uint64
	for line := range strings.Lines(string(smaps)) {
		var start, end, kilobytes uint64
		if _, err := fmt.Sscanf(line, "Pss: %d", &kilobytes); err == nil && counts {
			megabytes += float64(kilobytes) * 1024 / 1e6
		} else if _, err := fmt.Sscanf(line, "%x-%x", &start, &end); err == nil {
			anonymous := !strings.Contains(line, "/") && !strings.Contains(line, "[heap]")
			arena := start%(64<<20) == 0 && start < 0x7e00_0000_0000
			counts = strings.HasSuffix(line, executable+"\n") || strings.Contains(line, "[anon: Go") || anonymous && (arena || counts && start == lastEnd)
			lastEnd = end
		}
	}
	return megabytes
}

const budget = "launcher.budget_mb = 1000\n"

// workload is what was seen while commands kept a rig busy. Sizes are peaks, in MB.
type workload struct {
	asked, failed  int32
	all, own, pure float64 // as weigh gives them
	processes      int32
	models         map[string]string // by the service that was seen to hold each
	fellBack       bool              // to a smaller chat model
}

// keepBusy runs the commands side by side, again and again. The first is the chat.
func (g *rig) keepBusy(ctx context.Context, commands [][]string) workload {
	var workers sync.WaitGroup
	var asked, failed, finished atomic.Int32
	for i, command := range commands {
		workers.Go(func() {
			// Each goes on until the slowest has had its rounds, except the chat, which the analysis waits behind.
			for round := 1; int(finished.Load()) < len(commands) && ctx.Err() == nil; round++ {
				asked.Add(1)
				if err := g.do(ctx, command...); err != nil {
					failed.Add(1)
					cli.Note("%s: %v", command[0], err)
				}
				if round == 3 {
					if finished.Add(1); i == 0 {
						return
					}
				}
				time.Sleep(200 * time.Millisecond)
			}
		})
	}
	seen := workload{models: map[string]string{}}
	for int(finished.Load()) < len(commands) && ctx.Err() == nil {
		status := g.status(ctx)
		all, own, pure := g.weigh(status)
		seen.all, seen.own, seen.pure = max(seen.all, all), max(seen.own, own), max(seen.pure, pure)
		seen.processes = max(seen.processes, status.Processes)
		for _, service := range status.Services {
			if service.Pid != 0 && service.Model != "" {
				seen.models[service.Name] = service.Model
				seen.fellBack = seen.fellBack || service.Note != ""
			}
		}
		time.Sleep(200 * time.Millisecond)
	}
	workers.Wait()
	seen.asked, seen.failed = asked.Load(), failed.Load()
	return seen
}

// atWork reports on every service being busy at once, with only the budget to spend.
func (g *rig) atWork(ctx context.Context, r *run, config string) error {
	if err := g.configure(ctx, "offline = true\n"+budget+config); err != nil {
		return err
	}
	commands, err := g.work(ctx)
	if err != nil {
		return err
	}
	seen := g.keepBusy(ctx, commands)
	r.report(measure{Name: "all at work with " + seen.models[rpc.LLM] + ": own PSS beside the models, peak", Value: seen.own, Unit: "MB"}.atMost(80))
	r.report(measure{Name: "all at work: of that, in the processes with no model", Value: seen.pure, Unit: "MB"})
	r.report(measure{Name: "all at work: PSS in all, peak", Value: seen.all, Unit: "MB"}.atMost(1000))
	r.report(measure{Name: fmt.Sprintf("all at work in 1 GB: failed of %d", seen.asked), Value: float64(seen.failed), Unit: "requests"}.atMost(0))
	r.report(measure{Name: "all at work: processes, peak", Value: float64(seen.processes), Unit: "processes"}.atMost(20))
	return nil
}

func measureShapeInBudget(ctx context.Context, r *run, g *rig) error {
	path, err := shapeFile(ctx)
	if err != nil {
		return err
	}
	g.patience *= 3 // random weights never end an answer early, and the analysis waits behind three
	return g.atWork(ctx, r, fmt.Sprintf("llm.model = %q", path))
}

func measureFootprint(ctx context.Context, r *run, g *rig) error {
	if err := g.atWork(ctx, r, ""); err != nil {
		return err
	}
	// The launcher that did all that is the one that is weighed.
	if err := g.configure(ctx, "offline = true\n"+budget+"launcher.idle = '300ms'\nllm.idle = '300ms'"); err != nil {
		return err
	}
	err := eventually(ctx, func() error {
		if time.Sleep(500 * time.Millisecond); slices.ContainsFunc(g.status(ctx).Services, func(s *launcherv1.ServiceStatus) bool { return s.Pid != 0 }) {
			return errors.New("the services did not all idle out")
		}
		return nil
	})
	if err != nil {
		return err
	}
	const window = 5 * time.Second
	time.Sleep(time.Second)
	before := g.cpuTime("")
	time.Sleep(window)
	used := g.cpuTime("") - before
	idle, _, _ := g.weigh(&launcherv1.StatusResponse{})
	r.report(measure{Name: "idle: PSS in all", Value: idle, Unit: "MB"}.atMost(20))
	r.report(measure{Name: "idle: CPU", Value: 100 * used.Seconds() / window.Seconds(), Unit: "% of a core"}.atMost(0.1))
	return nil
}
