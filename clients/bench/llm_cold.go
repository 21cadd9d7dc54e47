package bench

import (
	"context"
	"fmt"
	"time"

	llmv1 "pipit/proto/pipit/llm/v1"
	"pipit/proto/rpc"
)

// llmCold starts each side from no process, with the files in the page cache. The server gets pipit's prompt, which is the shorter.
func llmCold(ctx context.Context, g *llmRig) error {
	const rounds = 3
	if _, err := g.pipitSide(ctx, rounds); err != nil { // as after any earlier use, the prefix is on disk
		return err
	}
	var ours, afresh, restored []float64
	for i := range rounds {
		form, err := g.explain(ctx, i)
		if err != nil {
			return err
		}
		if err := g.box.do(ctx, "down"); err != nil {
			return err
		}
		g.box.Close()
		_, up, err := g.box.pipit(ctx, "up")
		if err != nil {
			return err
		}
		ourCall, err := g.pipitSide(ctx, i)
		if err != nil {
			return err
		}
		ours = append(ours, up+ourCall.millis)
		millis, err := g.coldServer(ctx, form, ourCall.written, false)
		if err != nil {
			return err
		}
		afresh = append(afresh, millis)
		if millis, err = g.coldServer(ctx, form, ourCall.written, true); err != nil {
			return err
		}
		restored = append(restored, millis)
	}
	cold := g.figure("tool call, no process running, median", median(ours), "ms")
	g.report(cold.against("llama-server", median(afresh)).ratioAtLeast(6))
	g.report(cold.against("llama-server, a slot restored by hand", median(restored)))
	return nil
}

// coldServer times a start and a call. If it does not restore a slot, it saves one, outside the time.
func (g *llmRig) coldServer(ctx context.Context, form *llmv1.ExplainPickResponse, written string, restore bool) (millis float64, err error) {
	slot, body := object{"filename": "slot"}, terseBody(form)
	flags := []string{"--ctx-checkpoints", "0"}
	if restore {
		flags = append(flags, "--no-repack") // repacking pays only where the whole prompt is read
	}
	started := time.Now()
	s, err := g.startServer(ctx, flags...)
	if err != nil {
		return 0, err
	}
	defer s.stop()
	if restore {
		_, err = s.post(ctx, "/slots/0?action=restore", slot)
	} else {
		_, err = s.post(ctx, "/completion", completionBody(fixedPart(form), 1))
	}
	if millis = millisSince(started); err == nil && !restore {
		_, err = s.post(ctx, "/slots/0?action=save", slot)
	}
	if g.random && err == nil {
		body = completionBody(form.Prompt, 0)
		err = s.actOut(ctx, body, written)
	}
	if started = time.Now(); err == nil {
		_, err = s.post(ctx, "/completion", body)
	}
	return millis + millisSince(started), err
}

// llmMemory has pipit make tool calls and answer over a passage, and the server only make one call.
func llmMemory(ctx context.Context, g *llmRig) error {
	if err := g.box.stop(ctx, rpc.LLM); err != nil {
		return err
	}
	var last call
	for i := range 5 {
		var err error
		if last, err = g.pipitSide(ctx, i); err != nil {
			return err
		}
	}
	passages, err := g.passages(1, passageWords)
	if err != nil {
		return err
	}
	if _, err := g.pipitOverPassage(ctx, passages[0]); err != nil {
		return err
	}
	form, err := g.explain(ctx, 4)
	if err != nil {
		return err
	}
	pid := g.box.pid(ctx, rpc.LLM)
	ours := g.figure(fmt.Sprintf("peak resident, context %d", g.model.ContextTokens), peakMB(pid), "MB")
	if err := g.box.stop(ctx, rpc.LLM); err != nil || ours.Value == 0 {
		return fmt.Errorf("the model's process could not be measured and stopped: %w", err)
	}
	s, err := g.startServer(ctx, "-b", "32", "-ub", "32", "--no-repack", "--ctx-checkpoints", "0", "-fa", "on", "--threads-http", "1")
	if err != nil {
		return err
	}
	defer s.stop()
	body := completionBody(form.Prompt, 0)
	if err := s.actOut(ctx, body, last.written); err != nil {
		return err
	}
	if _, err := s.post(ctx, "/completion", body); err != nil {
		return err
	}
	g.report(ours.against("llama-server at its leanest", peakMB(s.cmd.Process.Pid)).ratioAtLeast(1))
	if g.random {
		g.report(ours.atMost(700))
	}
	return nil
}
