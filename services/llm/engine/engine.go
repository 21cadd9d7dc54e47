// Package engine generates text with one chat model, one request at a time.
package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"pipit/services/llm/chat"
	"pipit/services/llm/llama"
)

// Small batches keep the working memory small, and a cancellation prompt.
const batchTokens = 64

// ErrBadRequest marks a fault of the caller's.
var ErrBadRequest = errors.New("the model cannot take that")

// Options sizes an engine.
type Options struct{ ContextTokens, Threads int }

// Engine is a loaded chat model.
type Engine struct {
	Options
	model    *llama.Model
	context  *llama.Context
	template *chat.Template
	prefixes prefixes
	busy     chan struct{}
}

// Load opens a GGUF chat model.
func Load(path string, options Options) (*Engine, error) {
	model, err := llama.LoadModel(path, llama.ModelOptions{})
	if err != nil {
		return nil, err
	}
	e := &Engine{Options: options, model: model, busy: make(chan struct{}, 1)}
	var specials []string
	for token := range llama.Token(model.VocabularySize()) {
		if model.Special(token) {
			specials = append(specials, model.Piece(token))
		}
	}
	bos, _ := model.BOS()
	if e.template, err = chat.NewTemplate(model.ChatTemplate(), model.Piece(bos), model.Piece(model.EOS()), specials); err == nil {
		e.context, err = model.NewContext(llama.ContextOptions{Tokens: options.ContextTokens, Batch: batchTokens, Threads: options.Threads})
	}
	if err != nil {
		model.Close()
		return nil, err
	}
	return e, nil
}

// Close frees the model. No request may be running.
func (e *Engine) Close() {
	e.context.Close()
	e.model.Close()
}

// Description gives the model's architecture, size and quantisation.
func (e *Engine) Description() string { return e.model.Description() }

func (e *Engine) tokenize(messages []chat.Message) ([]llama.Token, error) {
	text, err := e.template.Render(messages)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrBadRequest, err)
	}
	tokens := e.model.Tokenize(text)
	if bos, expected := e.model.BOS(); expected && (len(tokens) == 0 || tokens[0] != bos) {
		tokens = slices.Insert(tokens, 0, bos)
	}
	return tokens, nil
}

// prompt gives a conversation's tokens, and how many of them do not depend on the last message.
func (e *Engine) prompt(messages []chat.Message) (tokens []llama.Token, fixed int, err error) {
	if len(messages) == 0 {
		return nil, 0, fmt.Errorf("%w: there are no messages", ErrBadRequest)
	}
	if tokens, err = e.tokenize(messages); err != nil {
		return nil, 0, err
	}
	if len(tokens) == 0 || len(tokens) >= e.ContextTokens {
		return nil, 0, fmt.Errorf("%w: the prompt has %d tokens, and the context holds %d", ErrBadRequest, len(tokens), e.ContextTokens)
	}
	other := slices.Clone(messages)
	other[len(other)-1].Content = "\ue000" // a character that no text begins with
	otherTokens, err := e.tokenize(other)
	for fixed < min(len(tokens)-1, len(otherTokens)) && tokens[fixed] == otherTokens[fixed] {
		fixed++
	}
	return tokens, fixed, err
}

// read brings the context to the end of the prompt, and returns how many tokens it did not have to evaluate.
func (e *Engine) read(ctx context.Context, tokens []llama.Token, fixed int) (reused int, err error) {
	known := e.prefixes.longest(tokens[:fixed])
	if known == nil || e.context.Restore(known.state) != nil {
		e.context.Clear()
	} else {
		reused = len(known.tokens)
	}
	if reused < fixed {
		if err := e.evaluate(ctx, tokens[reused:fixed]); err != nil {
			return reused, err
		}
		e.prefixes.add(&prefix{tokens[:fixed], e.context.Save()}, known)
	}
	return reused, e.evaluate(ctx, tokens[fixed:])
}

func (e *Engine) evaluate(ctx context.Context, tokens []llama.Token) error {
	for batch := range slices.Chunk(tokens, batchTokens) {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := e.context.Decode(batch); err != nil {
			return err
		}
	}
	return nil
}
