// Package writer turns a model's logits into text: freely, or within a grammar.
package writer

import (
	"strings"
	"sync"

	"pipit/services/llm/grammar"
	"pipit/services/llm/llama"
)

// With more bytes or tokens to choose among, listing the allowed tokens costs more than it saves.
const mostNarrowChoices, mostNarrowTokens = 64, 1024

// Vocabulary is a model's tokens as text. It may be shared between goroutines.
type Vocabulary struct {
	model     *llama.Model
	spellings llama.Spellings
	ends      []llama.Token
	// anchor goes before a text for a tokenizer that would put a space there.
	anchor string
	index  func() *index
	// Controls are the spellings that the tokenizer takes as control tokens.
	Controls []string
}

// NewVocabulary reads a model's tokens.
func NewVocabulary(model *llama.Model) *Vocabulary {
	v := &Vocabulary{model: model, spellings: model.Spellings()}
	for i, special := range v.spellings.Special {
		token := llama.Token(i)
		if !special {
			continue
		}
		if model.Ends(token) {
			v.ends = append(v.ends, token)
		}
		// Some vocabularies list runs of white space among their special tokens.
		if v.spellings.Special[token] = strings.TrimSpace(v.Spelling(token)) != ""; v.spellings.Special[token] {
			v.Controls = append(v.Controls, v.Spelling(token))
		}
	}
	if v.join(model.Tokenize("a")) != "a" {
		v.anchor = "\n"
	}
	v.index = sync.OnceValue(v.newIndex)
	return v
}

// Spelling is a token's bytes, even if it is a control token.
func (v *Vocabulary) Spelling(token llama.Token) string { return v.spellings.Of(token) }

// Ends lists the tokens that end the model's turn.
func (v *Vocabulary) Ends() []llama.Token { return v.ends }

// text is what a token adds to an answer: nothing, if it is a control token.
func (v *Vocabulary) text(token llama.Token) string {
	if v.spellings.Special[token] {
		return ""
	}
	return v.spellings.Of(token)
}

func (v *Vocabulary) join(tokens []llama.Token) string {
	var text strings.Builder
	for _, token := range tokens {
		text.WriteString(v.text(token))
	}
	return text.String()
}

// Continuation tokenizes text that follows other text. A control token's spelling is taken as that token.
func (v *Vocabulary) Continuation(text string) []llama.Token {
	if v.anchor == "" {
		return v.model.Tokenize(text)
	}
	return v.model.Tokenize(v.anchor + text)[len(v.model.Tokenize(v.anchor)):]
}

// index groups the tokens by their first two bytes. A full sort would delay the first answer.
type index struct {
	tokens []llama.Token
	starts [groups + 1]int32
}

// For each first byte there is a group for the byte alone, then one for each second byte.
const (
	groupsPerByte = 257
	groups        = 256 * groupsPerByte
)

func group(text string) int {
	if len(text) == 1 {
		return int(text[0]) * groupsPerByte
	}
	return int(text[0])*groupsPerByte + 1 + int(text[1])
}

func (v *Vocabulary) newIndex() *index {
	x, count := &index{}, llama.Token(len(v.spellings.Special))
	for token := range count {
		if text := v.text(token); text != "" {
			x.starts[group(text)]++
		}
	}
	for g := range groups {
		x.starts[g+1] += x.starts[g]
	}
	x.tokens = make([]llama.Token, x.starts[groups])
	for token := range count {
		if text := v.text(token); text != "" {
			x.starts[group(text)]--
			x.tokens[x.starts[group(text)]] = token
		}
	}
	return x
}

func (x *index) between(from, to int) []llama.Token { return x.tokens[x.starts[from]:x.starts[to]] }

// allowed lists the tokens that may come next, or gives nil if they are many.
func (v *Vocabulary) allowed(state *grammar.State) (tokens []llama.Token) {
	if state.Choices() > mostNarrowChoices {
		return nil
	}
	if state.Complete {
		tokens = append(tokens, v.ends...)
	}
	x := v.index()
	for first := range 256 {
		afterOne := state.Step(byte(first))
		if afterOne == nil {
			continue
		}
		if afterOne.Choices() > mostNarrowChoices {
			return nil
		}
		g := first * groupsPerByte
		tokens = append(tokens, x.between(g, g+1)...)
		for second := range 256 {
			afterTwo := afterOne.Step(byte(second))
			if afterTwo == nil {
				continue
			}
			for _, token := range x.between(g+1+second, g+2+second) {
				if afterTwo.Walk(v.spellings.Of(token)[2:]) != nil {
					tokens = append(tokens, token)
				}
			}
		}
	}
	if len(tokens) > mostNarrowTokens {
		return nil
	}
	return tokens
}

// outruns reports whether some token begins with a text and goes on as the state after that text allows.
func (v *Vocabulary) outruns(text string, after *grammar.State) bool {
	from, to := group(text), group(text)+1
	if len(text) == 1 {
		to = from + groupsPerByte
	}
	for _, token := range v.index().between(from, to) {
		if rest, ok := strings.CutPrefix(v.spellings.Of(token), text); ok && rest != "" && after.Walk(rest) != nil {
			return true
		}
	}
	return false
}
