package bench

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"pipit/proto/params"
	llmv1 "pipit/proto/pipit/llm/v1"
	pluginv1 "pipit/proto/pipit/plugin/v1"
	"pipit/proto/rpc"
)

// The model takes a thousand times as long, so it gets a sample of the rows: as many of these as it can do in this time.
const (
	unaidedRows = 100
	unaidedTime = 30 * time.Second
)

// routeUnaided gives the chat model every action and a sample of every third, and has it write the JSON with no grammar.
func routeUnaided(ctx context.Context, box *sandbox, manifests []*pluginv1.Manifest, rows []labelledRequest) (sample []labelledRequest, err error) {
	system := &llmv1.Message{Role: "system", Content: `Choose the action that does what the user asks. Reply with JSON only: {"action": ..., "params": {...}}. The actions are:`}
	prompt := []*llmv1.Message{system}
	show := func(text, action string, values map[string]any) {
		answer, _ := json.Marshal(map[string]any{"action": action, "params": values})
		prompt = append(prompt, &llmv1.Message{Role: "user", Content: text}, &llmv1.Message{Role: "assistant", Content: string(answer)})
	}
	count := 0
	for _, manifest := range manifests {
		for _, action := range manifest.Actions {
			schema, err := params.Parse(action.ParamsSchema)
			if err != nil {
				return nil, err
			}
			system.Content += fmt.Sprintf("\n%s(%s): %s", action.Name, strings.Join(schema.Names(), ", "), action.Description)
			if count++; count%3 == 0 && action.Sample != nil {
				show(action.Sample.Text, action.Name, action.Sample.Params.AsMap())
			}
		}
	}
	system.Content += "\nchat(): Answer a question, or anything else"
	show("who wrote Hamlet", "chat", map[string]any{})

	llm := llmv1.NewLlmServiceClient(box.Conn(rpc.LLM))
	until := time.Now().Add(unaidedTime)
	for _, at := range rand.New(rand.NewPCG(1, 1)).Perm(len(rows))[:min(unaidedRows, len(rows))] {
		row, started := rows[at], time.Now()
		if len(sample) >= 10 && started.After(until) {
			break
		}
		var written strings.Builder
		request := &llmv1.GenerateRequest{Messages: append(prompt, &llmv1.Message{Role: "user", Content: row.Text}), MaxTokens: 80}
		for part, err := range rpc.Receive(llm.Generate(ctx, request)) {
			if err != nil {
				return nil, err
			}
			written.WriteString(part.Text)
		}
		call := struct {
			Action string
			Params map[string]any
		}{Action: "chat"} // an answer in words counts as choosing to chat
		_ = json.NewDecoder(strings.NewReader(written.String())).Decode(&call)
		row.routed = routedRequest{action: call.Action, params: call.Params, millis: millisSince(started)}
		sample = append(sample, row)
	}
	return sample, nil
}
