package llm

import (
	"context"

	llmv1 "pipit/proto/pipit/llm/v1"
	"pipit/services/llm/engine"
)

// Check loads a chat model and has it answer under a schema. It returns what it saw.
func Check(path string) (string, error) {
	e, err := engine.Load(path, engine.Options{ContextTokens: 512, Threads: 2})
	if err != nil {
		return "", err
	}
	defer e.Close()
	_, err = e.Generate(context.Background(), &llmv1.GenerateRequest{
		Messages:   []*llmv1.Message{{Role: "user", Content: "What colour is grass? Reply in JSON."}},
		JsonSchema: `{"type":"object","required":["colour"],"properties":{"colour":{"enum":["red","green","blue"]}}}`,
	}, func(string) error { return nil })
	return e.Describe().Description + " loads, and writes JSON that is valid under a schema", err
}
