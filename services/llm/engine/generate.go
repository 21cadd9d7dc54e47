package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/jsonschema-go/jsonschema"

	"pipit/services/llm/chat"
	"pipit/services/llm/grammar"
	"pipit/services/llm/llama"
)

const defaultMaxTokens = 256

// ErrUnfinished means that the tokens ran out in the middle of a JSON value.
var ErrUnfinished = errors.New("the model ran out of tokens before its answer was complete")

// Request is what to generate. The contract of the llm service describes the fields.
type Request struct {
	Messages    []chat.Message
	Schema      string
	MaxTokens   int
	Temperature float32
	Seed        uint32
	IgnoreEnd   bool
}

// Usage is what a request cost.
type Usage struct {
	PromptTokens, ReusedTokens, GeneratedTokens int
	PromptTime, GenerateTime                    time.Duration
	Truncated                                   bool
}

// Generate hands text to emit as it is written, in whole characters.
func (e *Engine) Generate(ctx context.Context, request Request, emit func(string) error) (Usage, error) {
	select {
	case e.busy <- struct{}{}:
		defer func() { <-e.busy }()
	case <-ctx.Done():
		return Usage{}, ctx.Err()
	}
	started := time.Now()
	tokens, fixed, err := e.prompt(request.Messages)
	if err != nil {
		return Usage{}, err
	}
	s := sampler{temperature: float64(request.Temperature), random: rand.New(rand.NewPCG(uint64(cmp.Or(request.Seed, rand.Uint32())), 0))}
	if request.Schema != "" {
		if s.grammar, err = e.compile(request.Schema); err != nil {
			return Usage{}, fmt.Errorf("%w: the schema: %w", ErrBadRequest, err)
		}
		defer s.grammar.Close()
	}
	usage := Usage{PromptTokens: len(tokens)}
	if usage.ReusedTokens, err = e.read(ctx, tokens, fixed); err != nil {
		return usage, err
	}
	usage.PromptTime = time.Since(started)
	limit := min(cmp.Or(request.MaxTokens, defaultMaxTokens), e.ContextTokens-len(tokens))
	usage.GeneratedTokens, usage.Truncated, err = e.write(ctx, s, limit, request.IgnoreEnd, emit)
	usage.GenerateTime = time.Since(started) - usage.PromptTime
	if usage.Truncated && s.grammar != nil {
		err = ErrUnfinished
	}
	return usage, err
}

func (e *Engine) compile(text string) (*llama.Grammar, error) {
	var schema jsonschema.Schema
	if err := json.Unmarshal([]byte(text), &schema); err != nil {
		return nil, err
	}
	gbnf, err := grammar.FromSchema(&schema)
	if err != nil {
		return nil, err
	}
	return e.model.NewGrammar(gbnf)
}

func (e *Engine) write(ctx context.Context, s sampler, limit int, ignoreEnd bool, emit func(string) error) (written int, truncated bool, err error) {
	pending := "" // a token can end in the middle of a character
	for {
		token := s.pick(e.context.Logits())
		if e.model.Ends(token) && (!ignoreEnd || s.grammar != nil) {
			return written, false, nil
		}
		written++
		piece := e.model.Piece(token)
		if s.grammar != nil {
			s.grammar.Accept(token)
		} else if e.model.Special(token) && strings.TrimSpace(piece) != "" {
			piece = ""
		}
		var whole string
		if whole, pending = splitCharacters(pending + piece); whole != "" {
			if err := emit(whole); err != nil {
				return written, false, err
			}
		}
		// Only a number could go on once the grammar is satisfied.
		if s.grammar != nil && !strings.ContainsAny(piece[max(len(piece)-1, 0):], "0123456789") && s.grammar.Allows(e.model.EOS()) {
			return written, false, nil
		}
		if written == limit {
			return written, true, nil
		}
		if err := e.evaluate(ctx, []llama.Token{token}); err != nil {
			return written, false, err
		}
	}
}

func splitCharacters(text string) (whole, rest string) {
	end := len(text)
	for i := end - 1; i >= max(len(text)-utf8.UTFMax, 0); i-- {
		if utf8.RuneStart(text[i]) {
			if !utf8.FullRuneInString(text[i:]) {
				end = i
			}
			break
		}
	}
	return strings.ToValidUTF8(text[:end], "\ufffd"), text[end:]
}

type sampler struct {
	temperature float64
	random      *rand.Rand
	grammar     *llama.Grammar // or nil
}

// pick puts the whole vocabulary through the grammar only when the model's own choice breaks it.
func (s sampler) pick(logits []float32) llama.Token {
	token := s.draw(logits)
	if s.grammar != nil && !s.grammar.Allows(token) {
		s.grammar.Mask(logits)
		token = s.draw(logits)
	}
	return token
}

// Tokens less likely than this share of the best are never drawn.
const leastShare = 0.05

func (s sampler) draw(logits []float32) llama.Token {
	best, top := 0, logits[0]
	for token, logit := range logits {
		if logit > top {
			best, top = token, logit
		}
	}
	if s.temperature <= 0 {
		return llama.Token(best)
	}
	floor, total := top+float32(s.temperature*math.Log(leastShare)), 0.0
	for token, logit := range logits {
		if logit >= floor {
			weight := math.Exp(float64(logit-top) / s.temperature)
			if total += weight; s.random.Float64()*total < weight {
				best = token
			}
		}
	}
	return llama.Token(best)
}
