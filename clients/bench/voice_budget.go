package bench

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pipit/clients/cli"
	"pipit/proto/rpc"
)

// budgetSuite talks to a listening pipit while commands keep every service busy, with 1 GB to spend.
// It does so with the installed chat model, and with one of the default's size, which leaves no room for all the rest.
func budgetSuite(ctx context.Context, r *run) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	shape, err := shapeFile(ctx)
	if err != nil {
		return err
	}
	c, err := newCaller(ctx, r)
	if err != nil {
		return err
	}
	c.rig.patience *= 3 // random weights never end an answer early
	for _, config := range []string{"", fmt.Sprintf("llm.model = %q\n", shape)} {
		if err := c.talkWhileBusy(ctx, r, config); err != nil {
			return err
		}
		if err := c.rig.do(ctx, "down"); err != nil {
			return err
		}
	}
	return nil
}

func (c *caller) talkWhileBusy(ctx context.Context, r *run, config string) error {
	if err := c.listen(ctx, budget+config); err != nil {
		return err
	}
	commands, err := c.rig.work(ctx)
	if err != nil {
		return err
	}
	requests, err := c.recorded(ctx, "what is twelve times seven", dictatedMessages[0])
	if err != nil {
		return err
	}
	wanted := []string{"calculate", "send_sms"} // which none of the commands reaches
	// The work begins with both optional models loaded, so the chat model has to make its room.
	if err := c.rig.do(ctx, "transcribe", c.rig.file("speech.wav")); err != nil {
		return err
	}
	if c.rig.pid(ctx, rpc.Whisper) == 0 || c.rig.pid(ctx, rpc.Piper) == 0 {
		return errors.New("whisper and piper did not both load: see `pipit doctor`")
	}
	ended := make(chan workload, 1)
	go func() { ended <- c.rig.keepBusy(ctx, commands) }()
	var waits []float64
	spoken, unanswered := 0, 0
	for ; spoken < len(requests) || len(ended) == 0; spoken++ {
		which := spoken % len(requests)
		millis, actions, err := c.ask(ctx, requests[which])
		switch {
		case errors.Is(err, errNoAnswer) || err == nil && !slices.Contains(actions, wanted[which]):
			unanswered++
			cli.Note("%q missed its action: %v, %v", requests[which].name, actions, err)
		case err != nil:
			return err
		default:
			waits = append(waits, millis)
		}
	}
	seen := <-ended
	absent := slices.DeleteFunc([]string{rpc.STT, rpc.LLM}, func(service string) bool { return seen.models[service] != "" })
	if len(absent) > 0 {
		return fmt.Errorf("%s never ran: see `pipit doctor`", strings.Join(absent, " and "))
	}
	prefix := "all at work in 1 GB with " + seen.models[rpc.LLM] + ": "
	if seen.fellBack {
		prefix = "all at work in 1 GB, fallen back to " + seen.models[rpc.LLM] + ": "
	}
	r.report(measure{Name: fmt.Sprintf("%styped requests that failed, of %d", prefix, seen.asked), Value: float64(seen.failed)}.atMost(0))
	r.report(measure{Name: fmt.Sprintf("%sspoken ones that missed their action, of %d", prefix, spoken), Value: float64(unanswered)}.atMost(0))
	if len(waits) > 0 {
		r.report(measure{Name: prefix + "the longest wait for a spoken answer", Value: slices.Max(waits), Unit: "ms"})
	}
	r.report(measure{Name: prefix + "PSS of the services, peak", Value: seen.all, Unit: "MB"}.atMost(1000))
	r.report(measure{Name: prefix + "processes, peak", Value: float64(seen.processes), Unit: "processes"}.atMost(20))
	r.report(measure{Name: prefix + "services shed, among the last thousand events", Value: c.rig.countEvents(ctx, "MEMORY SHED")})
	return nil
}
