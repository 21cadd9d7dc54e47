package bench

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"google.golang.org/grpc/health/grpc_health_v1"

	embedv1 "pipit/proto/pipit/embed/v1"
	llmv1 "pipit/proto/pipit/llm/v1"
	sttv1 "pipit/proto/pipit/stt/v1"
	"pipit/proto/rpc"
	"pipit/services/platform/memory"
)

func launcherSuite(ctx context.Context, r *run) error {
	return r.withRigs(ctx, measureRestarts, measureLimit, measureFloor, measureFootprint, measureShapeInBudget, measureChaos)
}

func footprintSuite(ctx context.Context, r *run) error { return r.withRigs(ctx, measureFootprint) }

func killSuite(ctx context.Context, r *run) error { return r.withRigs(ctx, measureChaos) }

// withRigs gives each part an instance of its own.
func (r *run) withRigs(ctx context.Context, parts ...func(context.Context, *run, *rig) error) error {
	var failures []error
	for _, part := range parts {
		box, err := r.weighedSandbox(ctx, "offline = true")
		if err != nil {
			return err
		}
		rig, err := newRig(box)
		if err == nil {
			err = part(ctx, r, rig)
			_ = rig.do(context.WithoutCancel(ctx), "down")
		}
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}

// probe makes the least call that needs the service, and its model if it has one.
func (g *rig) probe(ctx context.Context, service string) (err error) {
	switch conn := g.Conn(service); service {
	case rpc.LLM:
		_, err = llmv1.NewLlmServiceClient(conn).Describe(ctx, &llmv1.DescribeRequest{})
	case rpc.Embed:
		_, err = embedv1.NewEmbedServiceClient(conn).Embed(ctx, &embedv1.EmbedRequest{Texts: []string{"hello"}})
	case rpc.STT:
		_, err = sttv1.NewSttServiceClient(conn).Lookup(ctx, &sttv1.LookupRequest{Words: []string{"hello"}})
	default:
		_, err = grpc_health_v1.NewHealthClient(conn).Check(ctx, &grpc_health_v1.HealthCheckRequest{})
	}
	return err
}

// untilAnswered is the time from now until a probe succeeds.
func (g *rig) untilAnswered(ctx context.Context, service string) (millis float64, err error) {
	started := time.Now()
	err = eventually(ctx, func() error { return g.probe(ctx, service) })
	return millisSince(started), err
}

// measureRestarts takes as a model's load time what an orderly start costs beyond that of a service with no model.
func measureRestarts(ctx context.Context, r *run, g *rig) error {
	if err := g.do(ctx, "up"); err != nil {
		return err
	}
	var plain, plainStarts []float64
	for _, service := range []string{rpc.Agent, rpc.TTS, rpc.Tools, rpc.Schedule, rpc.Swarm, rpc.Feeds, rpc.Embed, rpc.STT, rpc.LLM} {
		var starts, restarts []float64
		for range 5 {
			if err := g.stop(ctx, service); err != nil {
				return err
			}
			start, err := g.untilAnswered(ctx, service)
			if err != nil {
				return err
			}
			if pid := g.pid(ctx, service); pid == 0 || syscall.Kill(pid, syscall.SIGKILL) != nil {
				return fmt.Errorf("%s is not running", service)
			}
			restart, err := g.untilAnswered(ctx, service)
			if err != nil {
				return err
			}
			starts, restarts = append(starts, start), append(restarts, restart)
		}
		if !holdsModel(service) {
			plain, plainStarts = append(plain, restarts...), append(plainStarts, starts...)
			continue
		}
		load := max(0, median(starts)-median(plainStarts))
		r.report(measure{Name: fmt.Sprintf("killed %s answers again, median; its model takes %.0f ms", service, load), Value: median(restarts), Unit: "ms"}.atMost(float64(100 + int(load))))
	}
	r.report(measure{Name: fmt.Sprintf("killed service with no model answers again, worst of %d", len(plain)), Value: quantile(plain, 1), Unit: "ms"}.atMost(100))
	return nil
}

func holdsModel(service string) bool {
	return service == rpc.LLM || service == rpc.STT || service == rpc.Whisper || service == rpc.Piper || service == rpc.Embed || service == rpc.Reader
}

// hog takes that much memory as fast as the kernel gives it, and keeps it.
func hog(megabytes int) []string {
	return []string{"dd", "if=/dev/zero", "of=/dev/null", fmt.Sprintf("bs=%dMB", megabytes), "count=100000"}
}

// A process may pass the line and be killed between two looks.
var errUnseen = errors.New("the line was never seen to be crossed")

// reaction is the time from a condition first holding until a process has gone, looking every millisecond.
func reaction(ctx context.Context, crossed func() bool, pid func() int) (millis float64, err error) {
	var since time.Time
	err = eventually(ctx, func() error {
		if since.IsZero() && crossed() {
			since = time.Now()
		}
		if pid() == 0 || memory.Resident(pid()) > 0 {
			return errors.New("the guard did nothing")
		}
		return nil
	})
	if since.IsZero() {
		return 0, errors.Join(err, errUnseen)
	}
	return millisSince(since), err
}

func measureLimit(ctx context.Context, r *run, g *rig) error {
	const limit = 100
	// The phone plugin runs it, as it would Termux's command.
	err := g.script("termux-contact-list", `echo $$ >"$0.pid"; exec `+strings.Join(hog(3*limit), " "))
	if err = errors.Join(err, g.configure(ctx, fmt.Sprint("launcher.limits_mb.plugin = ", limit)), g.probe(ctx, rpc.LLM)); err != nil {
		return err
	}
	var times []float64
	for round := 0; len(times) < 10; round++ {
		time.Sleep(time.Duration(round) * 7 * time.Millisecond) // so that it meets each phase of the guard's tick
		_ = os.Remove(g.file("termux-contact-list.pid"))
		ended := make(chan struct{})
		go func() {
			defer close(ended)
			_ = g.do(ctx, "tool", "call", "send_sms", `{"to": "Nobody", "body": "never sent"}`)
		}()
		var pid int
		millis, err := reaction(ctx, func() bool {
			text, _ := os.ReadFile(g.file("termux-contact-list.pid"))
			_, _ = fmt.Sscan(string(text), &pid)
			return memory.Resident(pid) > limit*1e6
		}, func() int { return pid })
		if <-ended; errors.Is(err, errUnseen) && round-len(times) < 5 {
			continue
		} else if err != nil {
			return err
		}
		times = append(times, millis)
	}
	r.report(measure{Name: "process past its limit is gone, worst of 10", Value: quantile(times, 1), Unit: "ms"}.atMost(250))
	return nil
}

func measureFloor(ctx context.Context, r *run, g *rig) error {
	// The kernel's count leaves out each CPU's own free pages, which can hide more than 500 MB.
	const margin, least, most = 150, 700, 2000
	var times []float64
	for range 5 {
		if err := g.configure(ctx, ""); err != nil {
			return err
		}
		if _, err := g.untilAnswered(ctx, rpc.LLM); err != nil {
			return err
		}
		taken := int(min(available()/2e6, most))
		if taken < least {
			return fmt.Errorf("trying the floor takes %d MB of free memory", 2*least)
		}
		pid, floor := g.pid(ctx, rpc.LLM), available()/1e6-margin
		if err := g.configure(ctx, fmt.Sprint("launcher.floor_mb = ", floor)); err != nil {
			return err
		}
		other := exec.CommandContext(ctx, hog(taken)[0], hog(taken)[1:]...)
		if err := other.Start(); err != nil {
			return err
		}
		millis, err := reaction(ctx, func() bool { return available() < floor*1e6 }, func() int { return pid })
		if _, _ = other.Process.Kill(), other.Wait(); err != nil {
			return err
		}
		times = append(times, millis)
	}
	r.report(measure{Name: "under the floor, the model is gone, worst of 5", Value: quantile(times, 1), Unit: "ms"}.atMost(250))
	return nil
}
