package embed

import (
	"context"
	"fmt"
	"strings"

	"golang.org/x/text/unicode/norm"

	"pipit/services/llm/llama"
	"pipit/services/platform/vector"
)

const (
	// sentence-transformers reads this much of a text with MiniLM.
	mostTokens = 256
	// No text of more bytes fits, so the rest need not be tokenized.
	mostBytes = 32 * mostTokens
	// Texts are evaluated in packs. Attention costs the square of a pack's tokens, so packs are small.
	packTokens = 96
	packTexts  = 16
	// A model this small gains nothing from more.
	mostThreads = 4
)

// encoder is a loaded sentence encoder. It may be shared between goroutines.
type encoder struct {
	model  *llama.Model
	native *llama.Encoder
	// turn is held for one pack, so that a short call overtakes a long one.
	turn chan struct{}
}

type embedding struct {
	values    []float32
	truncated bool
}

func load(path string) (*encoder, error) {
	model, err := llama.LoadModel(path, llama.ModelOptions{Repack: true})
	if err != nil {
		return nil, err
	}
	native, err := model.NewEncoder(mostTokens, packTexts)
	if err != nil {
		model.Close()
		return nil, err
	}
	return &encoder{model, native, make(chan struct{}, 1)}, nil
}

func (e *encoder) close() {
	e.native.Close()
	e.model.Close()
}

func (e *encoder) tokenize(text string) (tokens []llama.Token, truncated bool) {
	// The library drops the accent of a composed letter only.
	tokens = e.model.TokenizeSentence(norm.NFC.String(strings.ToValidUTF8(text[:min(len(text), mostBytes)], "")))
	if limit := min(mostTokens, e.model.TrainedTokens()); len(tokens) > limit {
		return append(tokens[:limit-1], tokens[len(tokens)-1]), true
	}
	return tokens, len(text) > mostBytes
}

func (e *encoder) embed(ctx context.Context, texts []string) ([]embedding, error) {
	vectors, tokens := make([]embedding, len(texts)), make([][]llama.Token, len(texts))
	for i, text := range texts {
		tokens[i], vectors[i].truncated = e.tokenize(text)
	}
	for start := 0; start < len(texts); {
		end, size := start+1, len(tokens[start])
		for ; end < min(len(texts), start+packTexts) && size+len(tokens[end]) <= packTokens; end++ {
			size += len(tokens[end])
		}
		pack, err := e.encode(ctx, tokens[start:end])
		if err != nil {
			return nil, err
		}
		for i, values := range pack {
			vectors[start+i].values = vector.Normalize(values)
		}
		start = end
	}
	return vectors, nil
}

func (e *encoder) encode(ctx context.Context, pack [][]llama.Token) ([][]float32, error) {
	e.turn <- struct{}{}
	defer func() { <-e.turn }()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	// Threads wait for each other at every step, so beside a busy core a short request is far quicker on one.
	tokens := 0
	for _, text := range pack {
		tokens += len(text)
	}
	e.native.SetThreads(min(llama.UsableCPUs(), mostThreads, 1+tokens/64))
	return e.native.Encode(pack)
}

// Check loads an encoder and has it compare sentences. It returns what it saw.
func Check(path string) (string, error) {
	e, err := load(path)
	if err != nil {
		return "", err
	}
	defer e.close()
	v, err := e.embed(context.Background(), []string{"Will it rain today?", "What is the weather forecast?", "Phone my brother."})
	if err != nil {
		return "", err
	}
	alike, unlike := vector.Dot(v[0].values, v[1].values), vector.Dot(v[0].values, v[2].values)
	report := fmt.Sprintf("scores two sentences about weather %.2f, and two unrelated ones %.2f", alike, unlike)
	if alike > unlike {
		return e.model.Description() + " loads, and " + report, nil
	}
	return "", fmt.Errorf("it %s", report)
}
