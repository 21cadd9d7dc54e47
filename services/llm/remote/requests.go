package remote

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	llmv1 "pipit/proto/pipit/llm/v1"
	"pipit/services/llm/engine"
	"pipit/services/llm/grammar"
	"pipit/services/llm/toolcall"
)

// The server's vocabulary is not known, so anything shaped like a control token is defused: <|end|>, </s>, [INST].
var controlShaped = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`<[^\s<>@]{1,48}>|\[/?[A-Z_]{3,32}\]`) })

func defuse(text string) string {
	return controlShaped().ReplaceAllStringFunc(text, func(match string) string { return match[:1] + "\u200b" + match[1:] })
}

func toBody(request *llmv1.GenerateRequest, messages []*llmv1.Message) (map[string]any, error) {
	var turns []map[string]string
	for _, message := range messages {
		turns = append(turns, map[string]string{"role": message.Role, "content": defuse(message.Shared + message.Content)})
	}
	body := map[string]any{"max_tokens": cmp.Or(request.MaxTokens, engine.DefaultMaxTokens), "temperature": request.Temperature}
	if request.JsonSchema != "" {
		if !json.Valid([]byte(request.JsonSchema)) {
			return nil, fmt.Errorf("%w: the schema is not JSON", engine.ErrBadRequest)
		}
		body["response_format"] = map[string]any{"type": "json_schema", "json_schema": map[string]any{"name": "answer", "schema": json.RawMessage(request.JsonSchema)}}
	} else if request.AnswerPrefix != "" {
		turns = append(turns, map[string]string{"role": "assistant", "content": defuse(request.AnswerPrefix)})
	}
	if request.Seed != 0 {
		body["seed"] = request.Seed
	}
	if len(request.Stop) > 0 {
		body["stop"] = request.Stop
	}
	body["messages"] = turns
	return body, nil
}

// Generate hands text to emit as the server writes it.
func (e *Endpoint) Generate(ctx context.Context, request *llmv1.GenerateRequest, emit func(string) error) (*llmv1.Usage, error) {
	var text strings.Builder
	relay := func(piece string) error {
		if text.Len() == 0 { // llama-server repeats the answer's prefix in its first piece
			piece = strings.TrimPrefix(piece, defuse(request.AnswerPrefix))
		}
		text.WriteString(piece)
		return emit(piece)
	}
	for messages := request.Messages; ; {
		body, err := toBody(request, messages)
		if err != nil {
			return nil, err
		}
		usage, err := e.complete(ctx, body, relay)
		if shorter := halved(messages); request.TrimHistory && errors.Is(err, engine.ErrBadRequest) && len(shorter) < len(messages) {
			messages = shorter // only the server knows the size of its context
			continue
		}
		if err != nil {
			return nil, err
		}
		usage.DroppedMessages = uint32(len(request.Messages) - len(messages))
		if request.JsonSchema == "" {
			return usage, nil
		} else if usage.Truncated {
			return nil, engine.ErrUnfinished
		}
		return usage, engine.Validate(request.JsonSchema, text.String())
	}
}

// halved drops the older half of the turns after the system message.
func halved(messages []*llmv1.Message) []*llmv1.Message {
	first := slices.IndexFunc(messages, func(message *llmv1.Message) bool { return message.Role != "system" })
	if first < 0 {
		return messages
	}
	kept := (first + len(messages)) / 2
	for kept < len(messages)-1 && messages[kept].Role != "user" {
		kept++
	}
	return slices.Concat(messages[:first], messages[kept:])
}

func (e *Endpoint) answer(ctx context.Context, messages []*llmv1.Message, schema string) (text string, usage *llmv1.Usage, err error) {
	const mostTokens = 1024
	usage, err = e.Generate(ctx, &llmv1.GenerateRequest{Messages: messages, JsonSchema: schema, MaxTokens: mostTokens}, func(piece string) error {
		text += piece
		return nil
	})
	return text, usage, err
}

// Choose has the server write one of the labels, which gets a probability of 1: the protocol cannot score given texts.
func (e *Endpoint) Choose(ctx context.Context, request *llmv1.ChooseRequest) (*llmv1.ChooseResponse, error) {
	if err := engine.CheckLabels(request.Labels); err != nil {
		return nil, err
	}
	text, usage, err := e.answer(ctx, request.Messages, grammar.Encode(map[string]any{"type": "string", "enum": request.Labels}))
	if err != nil {
		return nil, err
	}
	var label string
	_ = json.Unmarshal([]byte(text), &label) // it was validated
	response := &llmv1.ChooseResponse{Probabilities: make([]float32, len(request.Labels)), Best: uint32(slices.Index(request.Labels, label)), Usage: usage}
	response.Probabilities[response.Best] = 1
	return response, nil
}

// PickAction has the server write the call as JSON.
func (e *Endpoint) PickAction(ctx context.Context, request *llmv1.PickActionRequest) (*llmv1.PickActionResponse, error) {
	form, err := toolcall.New(request.Actions)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", engine.ErrBadRequest, err)
	}
	messages, schema, err := form.JSONPrompt(request.Request, request.Shortlist)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", engine.ErrBadRequest, err)
	}
	text, usage, err := e.answer(ctx, messages, schema)
	if err != nil {
		return nil, err
	}
	call, err := form.ParseJSON(text)
	return &llmv1.PickActionResponse{Action: call.Action, ParamsJson: call.Params, Probability: 1, Answer: text, Usage: usage}, err
}
