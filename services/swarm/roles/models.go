package roles

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	embedv1 "pipit/proto/pipit/embed/v1"
	llmv1 "pipit/proto/pipit/llm/v1"
	readerv1 "pipit/proto/pipit/reader/v1"
	"pipit/proto/rpc"
)

// Models is how the roles reach the chat model, the encoder and the reader.
type Models struct {
	LLM      llmv1.LlmServiceClient
	Encoder  embedv1.EmbedServiceClient
	Reader   readerv1.ReaderServiceClient
	Priority llmv1.Priority
	// Remember gives what compute gave for the key before, in any job.
	Remember func(ctx context.Context, key string, compute func() ([]byte, error)) ([]byte, error)

	turns *turns // set by NewWork
}

// remember keeps something that depends only on a model and on pipit's own data.
func remember[T any](ctx context.Context, m Models, model string, data any, compute func() (T, error)) (value T, err error) {
	stored, err := m.Remember(ctx, fmt.Sprintf("%s %T %.8x", model, value, sha256.Sum256(fmt.Append(nil, data))), func() ([]byte, error) {
		computed, err := compute()
		if err != nil {
			return nil, err
		}
		return json.Marshal(computed)
	})
	if err == nil {
		err = json.Unmarshal(stored, &value)
	}
	return value, err
}

func (m Models) embed(ctx context.Context, texts []string) (vectors []vector, err error) {
	for batch := range slices.Chunk(texts, 256) {
		done := m.turns.take(encoderModel)
		response, err := m.Encoder.Embed(ctx, &embedv1.EmbedRequest{Texts: batch})
		done()
		if err != nil {
			return nil, err
		}
		for _, v := range response.Vectors {
			vectors = append(vectors, v.Values)
		}
	}
	return vectors, nil
}

// fromEncoder is remember for something that is derived from the vectors of fixed texts.
func fromEncoder[T any](ctx context.Context, m Models, texts []string, derive func([]vector) T) (T, error) {
	encoder, err := m.Encoder.Embed(ctx, &embedv1.EmbedRequest{})
	if err != nil {
		var none T
		return none, err
	}
	return remember(ctx, m, encoder.Model, texts, func() (derived T, err error) {
		vectors, err := m.embed(ctx, texts)
		if err == nil {
			derived = derive(vectors)
		}
		return derived, err
	})
}

// write gives the model's whole answer, from its given start, and whether the token limit ended it.
func (m Models) write(ctx context.Context, request *llmv1.GenerateRequest) (text string, truncated bool, err error) {
	text, usage, err := m.writeUntil(ctx, request, never)
	return text, usage.GetTruncated(), err
}

func never(string) bool { return false }

// writeUntil also ends as soon as the answer so far is enough, and then there is no usage.
func (m Models) writeUntil(ctx context.Context, request *llmv1.GenerateRequest, enough func(string) bool) (text string, usage *llmv1.Usage, err error) {
	defer m.turns.take(chatModel)()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	request.Priority = m.Priority
	var written strings.Builder
	written.WriteString(request.AnswerPrefix)
	for response, err := range rpc.Receive(m.LLM.Generate(ctx, request)) {
		if err != nil {
			return "", nil, err
		}
		written.WriteString(response.Text)
		usage = response.Usage
		if enough(written.String()) {
			break
		}
	}
	return strings.TrimSpace(written.String()), usage, nil
}

// Prompt is an instruction with worked examples, which the model reads once.
type Prompt struct {
	System   string
	Examples [][2]string
	// Ask goes before each text, where a small model heeds it best.
	Ask string
	// Then goes after each.
	Then string
}

func (p Prompt) messages(shared, content string) []*llmv1.Message {
	messages := []*llmv1.Message{{Role: "system", Content: p.System}}
	for _, example := range p.Examples {
		messages = append(messages, &llmv1.Message{Role: "user", Content: p.Ask + example[0] + p.Then}, &llmv1.Message{Role: "assistant", Content: example[1]})
	}
	return append(messages, &llmv1.Message{Role: "user", Shared: shared, Content: p.Ask + content + p.Then})
}

// line asks for an answer of one line.
func (p Prompt) line(content string, tokens int) *llmv1.GenerateRequest {
	messages := p.messages("", content)
	return &llmv1.GenerateRequest{Messages: messages, FixedMessages: uint32(len(messages) - 1), MaxTokens: uint32(tokens), Stop: []string{"\n"}}
}
