package bench

import (
	"context"
	"time"

	llmv1 "pipit/proto/pipit/llm/v1"
	"pipit/proto/rpc"
)

const (
	speedWords  = 600
	speedTokens = 128
	speedRounds = 3
)

// rates are in tokens a second, one for each round.
type rates struct{ reading, writing []float64 }

func (r *rates) add(reading, writing float64) {
	r.reading, r.writing = append(r.reading, reading), append(r.writing, writing)
}

// llmSpeed has each side read a new passage and write on from it. pipit makes a tool call first, so that it holds a saved prefix as it does in use.
func llmSpeed(ctx context.Context, g *llmRig) error {
	passages, err := g.passages(speedRounds, speedWords)
	if err != nil {
		return err
	}
	// Which kind of attention is quicker depends on the work and the CPU, so the server gets its better one for each.
	var servers []*llamaServer
	for _, flash := range []string{"on", "off"} {
		s, err := g.startServer(ctx, "-fa", flash)
		if err != nil {
			return err
		}
		defer s.stop()
		servers = append(servers, s)
	}
	var ours rates
	theirs := make([]rates, len(servers))
	for i, passage := range passages {
		messages := []*llmv1.Message{{Role: "user", Content: passage + "\n\nGo on with the text."}}
		time.Sleep(serverSpin)
		if _, err := g.pipitSide(ctx, i); err != nil {
			return err
		}
		var usage *llmv1.Usage
		for part, err := range rpc.Receive(g.llm().Generate(ctx, &llmv1.GenerateRequest{Messages: messages, MaxTokens: speedTokens, IgnoreEnd: true})) {
			if err != nil {
				return err
			}
			usage = part.Usage
		}
		// On both sides the first token comes with the prompt, so one fewer is decoded than written.
		ours.add(float64(usage.PromptTokens-usage.ReusedTokens)/usage.PromptTime.AsDuration().Seconds(), (speedTokens-1)/usage.GenerateTime.AsDuration().Seconds())
		for at, s := range servers {
			time.Sleep(serverSpin)
			body := chatBody(messages, speedTokens)
			body["ignore_eos"] = true
			answer, err := s.post(ctx, "/v1/chat/completions", body)
			if err != nil {
				return err
			}
			theirs[at].add(answer.Get("timings.prompt_per_second").Float(), (speedTokens-1)*1000/answer.Get("timings.predicted_ms").Float())
		}
	}
	reading := max(median(theirs[0].reading), median(theirs[1].reading))
	writing := max(median(theirs[0].writing), median(theirs[1].writing))
	g.report(g.figure("reading 600 words, median", median(ours.reading), "tokens/s").againstRate("llama-server", reading).ratioAtLeast(0.97))
	g.report(g.figure("writing 128 tokens after them, median", median(ours.writing), "tokens/s").againstRate("llama-server", writing).ratioAtLeast(0.97))
	return nil
}
