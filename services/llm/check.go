package llm

import (
	"context"
	"encoding/json"
	"fmt"
	"runtime"

	"pipit/services/llm/chat"
	"pipit/services/llm/engine"
)

// Check loads a chat model and has it answer under a schema. It returns what it saw.
func Check(path string) (string, error) {
	e, err := engine.Load(path, engine.Options{ContextTokens: 512, Threads: min(runtime.NumCPU(), 2)})
	if err != nil {
		return "", err
	}
	defer e.Close()
	answer := ""
	_, err = e.Generate(context.Background(), engine.Request{
		Messages: []chat.Message{{Role: "user", Content: "What colour is grass? Reply in JSON."}},
		Schema:   `{"type":"object","required":["colour"],"properties":{"colour":{"enum":["red","green","blue"]}}}`,
	}, func(text string) error {
		answer += text
		return nil
	})
	if err == nil && !json.Valid([]byte(answer)) {
		err = fmt.Errorf("it wrote %q, which is not JSON", answer)
	}
	return fmt.Sprintf("%s loads, and asked the colour of grass it writes %s", e.Description(), answer), err
}
