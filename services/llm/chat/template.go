// Package chat turns a conversation into the text that a model was trained on.
package chat

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/ardanlabs/jinja"

	"pipit/services/llm/thinking"
)

// Message is one turn of a conversation.
type Message struct{ Role, Content string }

// Template is a model's own chat template.
type Template struct {
	compiled *jinja.Template
	bos, eos string
	defuse   *strings.Replacer
}

// NewTemplate compiles a Jinja template. specials are the spellings that the tokenizer takes as control tokens.
func NewTemplate(source, bos, eos string, specials []string) (*Template, error) {
	if source == "" {
		return nil, errors.New("it has no chat template, so it is not a chat model")
	}
	compiled, err := jinja.Compile(source)
	if err != nil {
		return nil, fmt.Errorf("its chat template cannot be read: %w", err)
	}
	// A zero-width space inside a special spelling leaves it readable, and plain text to the tokenizer.
	var pairs []string
	for _, special := range specials {
		if _, first := utf8.DecodeRuneInString(special); first < len(special) && strings.TrimSpace(special) != "" {
			pairs = append(pairs, special, special[:first]+"\u200b"+special[first:])
		}
	}
	return &Template{compiled, bos, eos, strings.NewReplacer(pairs...)}, nil
}

// Defuse keeps a text from being taken as control tokens.
func (t *Template) Defuse(text string) string { return t.defuse.Replace(text) }

// Render gives the prompt for the model's next turn, with thinking off.
func (t *Template) Render(messages []Message) (string, error) {
	turns := make([]any, len(messages))
	for i, message := range messages {
		if message.Role != "system" && message.Role != "user" && message.Role != "assistant" {
			return "", fmt.Errorf("a role is system, user or assistant, not %q", message.Role)
		}
		turns[i] = map[string]any{"role": message.Role, "content": t.Defuse(message.Content)} // a struct would render empty
	}
	prompt, err := t.compiled.Render(map[string]any{
		"messages": turns, "add_generation_prompt": true, "enable_thinking": false, "bos_token": t.bos, "eos_token": t.eos,
	})
	if err != nil {
		return "", fmt.Errorf("the model's chat template refuses the conversation: %w", err)
	}
	// Some templates begin a think block whatever they are told.
	if opened := strings.TrimRight(prompt, " \n"); strings.HasSuffix(opened, thinking.Open) {
		return opened + thinking.Nothing, nil
	}
	return prompt, nil
}
