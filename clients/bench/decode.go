package bench

import (
	"context"
	"encoding/json"
	"fmt"
	"os/exec"

	llmv1 "pipit/proto/pipit/llm/v1"
	"pipit/proto/rpc"
)

const decodeTokens = 128

func decodeSuite(ctx context.Context, r *run) error {
	box, err := r.runningSandbox(ctx, "")
	if err != nil {
		return err
	}
	return measureDecoding(ctx, r, llmv1.NewLlmServiceClient(box.Conn(rpc.LLM)), 7)
}

// measureDecoding takes turns with the peer, since a machine's speed drifts.
func measureDecoding(ctx context.Context, r *run, llm llmv1.LlmServiceClient, rounds int) error {
	llamaBench, err := peer("llama-bench")
	if err != nil {
		return err
	}
	model, err := llm.Describe(ctx, &llmv1.DescribeRequest{})
	if err != nil {
		return err
	}
	var ours, theirs []float64
	for range rounds {
		var usage *llmv1.Usage
		request := &llmv1.GenerateRequest{Messages: []*llmv1.Message{{Role: "user", Content: "Tell a long story."}}, MaxTokens: decodeTokens + 1, IgnoreEnd: true}
		for part, err := range rpc.Receive(llm.Generate(ctx, request)) {
			if err != nil {
				return err
			}
			usage = part.Usage
		}
		// The first token comes with the prompt, so one fewer is decoded than written.
		ours = append(ours, float64(usage.GeneratedTokens-1)/usage.GenerateTime.AsDuration().Seconds())

		output, _, err := timed(exec.CommandContext(ctx, llamaBench, "-m", model.Path, "-t", fmt.Sprint(model.Threads),
			"-p", "0", "-n", fmt.Sprint(decodeTokens), "-d", fmt.Sprint(usage.PromptTokens), "-r", "1", "-o", "jsonl"))
		if err != nil {
			return err
		}
		var result struct {
			Rate float64 `json:"avg_ts"`
		}
		if err := json.Unmarshal([]byte(output), &result); err != nil {
			return err
		}
		theirs = append(theirs, result.Rate)
	}
	name := fmt.Sprintf("%s: plain decoding, %d threads, median", model.Name, model.Threads)
	r.report(measure{Name: name, Value: median(ours), Unit: "tokens/s"}.againstRate("llama-bench", median(theirs)).ratioAtLeast(0.95))
	return nil
}
