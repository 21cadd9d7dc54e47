package bench

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	llmv1 "pipit/proto/pipit/llm/v1"
	"pipit/proto/rpc"
)

const (
	passageWords  = 340 // about 480 tokens
	passageRounds = 2
	passageSystem = "Answer from the passage, briefly.\n\n"
)

// Each answer has a set length, so that both sides and both models write as much.
var passagePrompts = []struct {
	text   string
	tokens int
}{
	{"Sum the passage up in two sentences.", 40}, {"What is the most surprising fact in it?", 32}, {"Which people or places does it name?", 24},
	{"List five keywords for it.", 20}, {"Which numbers or dates does it give?", 16}, {"Write a title for it.", 12},
	{"What is its topic?", 8}, {"Is its tone positive, negative or neutral?", 4},
}

// overPassage sends the prompts, that many at a time.
func overPassage(ctx context.Context, together int, ask func(ctx context.Context, prompt string, tokens int) error) (float64, error) {
	time.Sleep(serverSpin)
	started := time.Now()
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(together)
	for _, prompt := range passagePrompts {
		group.Go(func() error { return ask(ctx, prompt.text, prompt.tokens) })
	}
	err := group.Wait()
	return millisSince(started), err
}

func (g *llmRig) pipitOverPassage(ctx context.Context, passage string) (float64, error) {
	llm := g.llm()
	return overPassage(ctx, len(passagePrompts), func(ctx context.Context, prompt string, tokens int) error {
		for _, err := range rpc.Receive(llm.Generate(ctx, &llmv1.GenerateRequest{
			Messages:  []*llmv1.Message{{Role: "system", Content: passageSystem}, {Role: "user", Shared: passage + "\n\n", Content: prompt}},
			MaxTokens: uint32(tokens), IgnoreEnd: true, Priority: llmv1.Priority_PRIORITY_BATCH,
		})) {
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// overPassage puts the passage in the system message, where the server keeps a checkpoint just after it.
func (s *llamaServer) overPassage(ctx context.Context, passage string, together int) (float64, error) {
	return overPassage(ctx, together, func(ctx context.Context, prompt string, tokens int) error {
		body := chatBody([]*llmv1.Message{{Role: "system", Content: passageSystem + passage}, {Role: "user", Content: prompt}}, tokens)
		body["ignore_eos"] = true
		_, err := s.post(ctx, "/v1/chat/completions", body)
		return err
	})
}

func llmPassage(ctx context.Context, g *llmRig) error {
	passages, err := g.passages(1+passageRounds, passageWords)
	if err != nil {
		return err
	}
	s, err := g.startServer(ctx)
	if err != nil {
		return err
	}
	defer s.stop()
	if _, err := g.llm().Describe(ctx, &llmv1.DescribeRequest{}); err != nil { // loads it
		return err
	}
	var ours, best float64
	for _, passage := range passages[1 : 1+passageRounds] {
		millis, err := g.pipitOverPassage(ctx, passage)
		if err != nil {
			return err
		}
		ours += millis / passageRounds
		if millis, err = s.overPassage(ctx, passage, 1); err != nil {
			return err
		}
		best += millis / passageRounds
	}
	s.stop()
	name := "llama-server, one cached slot"
	parallel, err := g.startServer(ctx, "-np", "8", "-c", "8192")
	if err != nil {
		return err
	}
	defer parallel.stop()
	// Parallel slots are cut off once they have lost.
	racing, cancel := context.WithTimeout(ctx, serverSpin+time.Duration(best)*time.Millisecond)
	defer cancel()
	if millis, err := parallel.overPassage(racing, passages[1], len(passagePrompts)); err == nil {
		name, best = "llama-server, parallel slots", millis
	} else if racing.Err() == nil {
		return err
	}
	g.report(g.figure("8 prompts over one passage, mean", ours, "ms").against(name, best).ratioAtLeast(1.2))
	return nil
}
