package bench

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/prometheus/procfs"

	"pipit/clients/cli"
)

// damage is what a run of random kills left.
type damage struct {
	requests, answered, hung atomic.Int32
	launcherKills            int
	messages                 verdict
	orphans                  int
	// The last launcher's growth over the second half, in which it is spared.
	descriptors int
	memory      int64
}

func measureChaos(ctx context.Context, r *run, g *rig) error {
	const kills = 500
	commands, err := g.work(ctx)
	if err != nil {
		return err
	}
	d, err := g.chaos(ctx, 1, kills, commands)
	if err != nil {
		return err
	}
	name := fmt.Sprintf("%d kills (%d of the launcher): ", kills, d.launcherKills)
	r.report(measure{Name: name + fmt.Sprintf("hung of %d; %d succeeded", d.requests.Load(), d.answered.Load()), Value: float64(d.hung.Load()), Unit: "requests"}.atMost(0))
	v := d.messages
	r.report(measure{Name: name + fmt.Sprintf("repeated or sent without a yes, of %d sent in %d tries", v.sent, v.attempted), Value: float64(v.repeated + v.unconfirmed), Unit: "messages"}.atMost(0))
	for _, place := range []string{inReply, inHistory, inRecall} {
		t := v.places[place]
		for _, contradicted := range t.contradicted {
			cli.Note("in %s: %s", place, contradicted)
		}
		said := fmt.Sprintf("contradicted in %s, of %d sent, %d not sent, %d unknown", place, t.claims[claimsSent], t.claims[claimsNotSent], t.claims[claimsUnknown])
		r.report(measure{Name: name + said, Value: float64(len(t.contradicted)), Unit: "statements"}.atMost(0))
	}
	r.report(measure{Name: name + "orphans", Value: float64(d.orphans), Unit: "processes"}.atMost(0))
	r.report(measure{Name: name + "growth in the launcher's descriptors", Value: float64(d.descriptors), Unit: "descriptors"}.atMost(0))
	r.report(measure{Name: name + "growth in the launcher's memory", Value: float64(d.memory) / 1e6, Unit: "MB"}.atMost(2))
	return nil
}

// chaos kills services, plugins, clients, the phone's command and the launcher while one client sends messages and another runs the commands in turn.
func (g *rig) chaos(ctx context.Context, seed uint64, kills int, commands [][]string) (*damage, error) {
	d := &damage{}
	random := rand.New(rand.NewPCG(seed, seed))
	var messages []*message
	send := func(ctx context.Context) error {
		d.requests.Add(1)
		m := &message{serial: len(messages)}
		messages = append(messages, m)
		err := g.send(ctx, m)
		if err != nil && !errors.Is(err, errHung) {
			err = errors.Join(err, g.inquire(ctx, m)) // as a user would, while the kills go on
		}
		return err
	}
	turn := 0
	other := func(ctx context.Context) error {
		turn++
		d.requests.Add(1)
		return g.do(ctx, commands[turn%len(commands)]...)
	}

	var descriptors [2]int
	var memory [2]int64
	for half := range 2 {
		var clients sync.WaitGroup
		var over atomic.Bool
		for _, request := range []func(context.Context) error{send, other} {
			clients.Go(func() {
				for ; !over.Load(); time.Sleep(10 * time.Millisecond) {
					if err := request(ctx); err == nil {
						d.answered.Add(1)
					} else if errors.Is(err, errHung) {
						d.hung.Add(1)
					}
				}
			})
		}
		for done := 0; done < kills/2 && ctx.Err() == nil && d.hung.Load() == 0; {
			time.Sleep(time.Duration(random.IntN(80)) * time.Millisecond)
			if g.killOne(ctx, d, random.Float64(), half == 0 && (done == kills/4 || random.IntN(12) == 0)) {
				done++
			}
		}
		over.Store(true)
		clients.Wait()
		// Whatever was killed last, everything must answer again.
		err := eventually(ctx, func() error { return send(ctx) })
		for _, command := range commands {
			err = errors.Join(err, eventually(ctx, func() error { return g.do(ctx, command...) }))
		}
		if err != nil {
			return nil, err
		}
		if descriptors[half], memory[half], err = g.atRest(ctx, d); err != nil {
			return nil, err
		}
	}
	d.descriptors, d.memory = descriptors[1]-descriptors[0], memory[1]-memory[0]

	for _, m := range messages {
		if err := eventually(ctx, func() error { return g.inquire(ctx, m) }); err != nil {
			return nil, err
		}
	}
	d.messages = g.judge(messages)
	return d, nil
}

// killOne kills the launcher, or else the process at that fraction of the others.
func (g *rig) killOne(ctx context.Context, d *damage, fraction float64, wantLauncher bool) bool {
	launcher := int(g.status(ctx).LauncherPid)
	victims := slices.DeleteFunc(g.processes(), func(p procfs.Proc) bool {
		name, _ := p.Comm()
		words, _ := p.CmdLine()
		return !strings.HasPrefix(name, "pipit") && name != "termux-sms-send" || slices.Contains(words, "detached")
	})
	switch {
	case launcher == 0 || len(victims) == 0:
		return false
	case wantLauncher:
		d.launcherKills++
		return syscall.Kill(launcher, syscall.SIGKILL) == nil
	}
	return syscall.Kill(victims[int(fraction*float64(len(victims)))].PID, syscall.SIGKILL) == nil
}

// atRest stops every service, counts what else still runs, and weighs the launcher.
func (g *rig) atRest(ctx context.Context, d *damage) (descriptors int, private int64, err error) {
	g.Close()
	launcher, err := procfs.NewProc(int(g.status(ctx).LauncherPid))
	if err != nil {
		return 0, 0, err
	}
	if eventually(ctx, func() error {
		for _, service := range g.status(ctx).Services {
			if service.Pid != 0 || service.State == "backoff" {
				_ = g.stop(ctx, service.Name)
				return errors.New("not at rest")
			}
		}
		if time.Sleep(300 * time.Millisecond); len(g.processes()) > 1 {
			return errors.New("not at rest")
		}
		return nil
	}) != nil {
		d.orphans += len(g.processes()) - 1
	}
	descriptors, err = launcher.FileDescriptorsLen()
	status, _ := launcher.NewStatus()
	return descriptors, int64(status.RssAnon), err
}
