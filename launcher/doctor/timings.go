package doctor

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"pipit/clients/cli"
	"pipit/clients/session"
	agentv1 "pipit/proto/pipit/agent/v1"
	llmv1 "pipit/proto/pipit/llm/v1"
	"pipit/proto/rpc"
	"pipit/services/platform/audio"
)

const (
	timedSentence = "The pipit is a small brown bird that nests on open ground and sings as it falls. "
	timedCopies   = 10 // about 200 tokens
	timedTokens   = 32
)

// timeStages times the running pipit on fixed inputs, and runs no action. It reports whether every stage could be timed.
func timeStages(ctx context.Context) (lines []reportLine, timed bool) {
	s, err := session.Start()
	if err != nil {
		cli.Note("%v", err)
		return []reportLine{{"timings", "none, since pipit does not start"}}, false
	}
	defer s.Close()
	timed = true
	for _, stage := range []struct {
		name string
		time func(context.Context, *session.Session) ([]reportLine, error)
	}{{"hearing", timeHearing}, {"routing", timeRouting}, {"reading and writing", timeModel}} {
		cli.Note("timing %s", stage.name)
		found, err := stage.time(ctx, s)
		if lines = append(lines, found...); err != nil {
			cli.Note("%v", err)
			lines, timed = append(lines, reportLine{stage.name, "failed"}), false
		}
	}
	return lines, timed
}

// twice times work again after a first run, which may have to start a service and load its model.
func twice(work func() error) (string, error) {
	var took [2]time.Duration
	for i := range took {
		started := time.Now()
		if err := work(); err != nil {
			return "", err
		}
		took[i] = time.Since(started)
	}
	return fmt.Sprintf("%.1f ms (the first time, %d ms)", took[1].Seconds()*1000, took[0].Milliseconds()), nil
}

func timeHearing(ctx context.Context, s *session.Session) ([]reportLine, error) {
	file, err := os.CreateTemp(s.Home.Run, "sample*.wav")
	if err != nil {
		return nil, err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	if _, err := file.WriteString(cli.SampleRecording); err != nil {
		return nil, err
	}
	var heard string
	var length time.Duration
	took, err := twice(func() error {
		wav, err := audio.Open(ctx, file.Name())
		if err != nil {
			return err
		}
		defer wav.Close()
		heard, length = "", wav.Length
		return s.Transcribe(ctx, wav.Reader, func(words string, _ time.Duration) { heard += words })
	})
	if err != nil {
		return nil, err
	}
	return []reportLine{{"hearing", fmt.Sprintf("%s for a sample of %.1f s, heard as %q", took, length.Seconds(), heard)}}, nil
}

func timeRouting(ctx context.Context, s *session.Session) (lines []reportLine, err error) {
	for _, request := range []string{"set a timer for ten minutes", "I wonder whether I will get soaked on the way home"} {
		var routed *agentv1.RouteResponse
		took, err := twice(func() (err error) {
			routed, err = s.Agent().Route(ctx, &agentv1.RouteRequest{Text: request, Routing: agentv1.Routing_ROUTING_NO_LLM})
			return err
		})
		if err != nil {
			return lines, err
		}
		lines = append(lines, reportLine{"routing", took + " by " + routed.Step.GetTier()})
	}
	return lines, nil
}

func timeModel(ctx context.Context, s *session.Session) ([]reportLine, error) {
	llm, started := llmv1.NewLlmServiceClient(s.Conn(rpc.LLM)), time.Now()
	model, err := llm.Describe(ctx, &llmv1.DescribeRequest{})
	if err != nil {
		return nil, err
	}
	lines := []reportLine{
		{"chat model running", fmt.Sprintf("%s, ready in %d ms; %d threads, context %d, batches of %d, repacked %t",
			model.Description, time.Since(started).Milliseconds(), model.Threads, model.ContextTokens, model.BatchTokens, model.Repacked)},
		{"CPU features in use", strings.Join(model.CpuFeatures, " ")},
	}
	// The number makes the prompt new, so that it is read even if an earlier report's is remembered.
	prompt := fmt.Sprint(started.Nanosecond(), ". ", strings.Repeat(timedSentence, timedCopies))
	request := &llmv1.GenerateRequest{Messages: []*llmv1.Message{{Role: "user", Content: prompt}}, MaxTokens: timedTokens, IgnoreEnd: true}
	var usage *llmv1.Usage
	for part, err := range rpc.Receive(llm.Generate(ctx, request)) {
		if err != nil {
			return lines, err
		}
		usage = part.Usage
	}
	unit := "tokens/s"
	if strings.HasPrefix(usage.GetModel().GetId(), "endpoint") {
		unit += ", on the endpoint and not on this device"
	}
	read := float64(usage.GetPromptTokens() - usage.GetReusedTokens())
	written := max(float64(usage.GetGeneratedTokens())-1, 0) // the first comes with the prompt
	return append(lines,
		reportLine{"reading", fmt.Sprintf("%.1f %s", read/usage.GetPromptTime().AsDuration().Seconds(), unit)},
		reportLine{"writing", fmt.Sprintf("%.1f %s", written/usage.GetGenerateTime().AsDuration().Seconds(), unit)},
	), nil
}
