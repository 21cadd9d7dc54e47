package writer

import (
	"slices"

	"pipit/services/llm/grammar"
	"pipit/services/llm/llama"
)

const (
	// A schema can force any amount of text, so that is taken in parts.
	mostForcedBytes = 4096
	// How many forced tokens from the end might be written as one with what follows.
	mergeable = 3
)

// Guided writes a text of a grammar. The model is asked only where there is a choice:
// what the grammar forces is evaluated in one batch, and a forced ending not at all.
type Guided struct {
	*Output
	Vocabulary *Vocabulary
	Sampler    Sampler

	state *grammar.State
	// allowed lists the tokens that may come next, unless they are many.
	allowed []llama.Token
	picks   []pick
}

// pick is a choice among few tokens.
type pick struct {
	at    int // in the text
	share float64
}

// Begin gives the tokens that the rule forces at its start, to go after the prompt, and whether the model is needed at all.
func (g *Guided) Begin(rule *grammar.Rule) (forced []llama.Token, more bool) {
	g.state = rule.Start()
	return g.force()
}

// Few reports whether the grammar allows only a few tokens next.
func (g *Guided) Few() bool { return g.allowed != nil }

// Next picks a token. It gives what to evaluate next, or nothing once the text has ended.
func (g *Guided) Next(logits *llama.Logits) []llama.Token {
	token := g.choose(logits)
	if token < 0 || slices.Contains(g.Vocabulary.ends, token) {
		g.Truncated = !g.state.Complete
		return nil
	}
	g.accept(token)
	forced, more := g.force()
	if !more {
		return nil
	}
	return append([]llama.Token{token}, forced...)
}

func (g *Guided) allows(token llama.Token) bool {
	if text := g.Vocabulary.text(token); text != "" {
		return g.state.Walk(text) != nil
	}
	return g.state.Complete && slices.Contains(g.Vocabulary.ends, token)
}

func (g *Guided) choose(logits *llama.Logits) llama.Token {
	allowed := g.allowed
	if allowed == nil {
		return g.Sampler.drawAny(logits.All, g.allows)
	}
	scores := Gather(logits, allowed)
	i := g.Sampler.draw(scores)
	g.picks = append(g.picks, pick{g.text.Len(), Shares(scores)[i]})
	return allowed[i]
}

func (g *Guided) accept(token llama.Token) {
	g.Tokens++
	g.text.WriteString(g.Vocabulary.text(token))
	g.state = g.state.Walk(g.Vocabulary.text(token))
}

// force moves past the text that has to come next.
func (g *Guided) force() (tokens []llama.Token, more bool) {
	defer func() { g.release(g.text.Len()) }()
	forced, after := g.state.Forced(mostForcedBytes)
	if after.Complete && after.Choices() == 0 {
		g.text.WriteString(forced)
		g.state = after
		return nil, false
	}
	tokens = g.settled(forced, after)
	for _, token := range tokens {
		g.accept(token)
	}
	if g.Tokens >= g.Limit {
		g.Truncated = !g.state.Complete
		return nil, false
	}
	g.allowed = g.Vocabulary.allowed(g.state)
	return tokens, true
}

// settled tokenizes a forced text, less an end that the model might write as one token with what follows:
// fed `":` by itself, a model that knows `":"` would be led off the paths that it learned.
func (g *Guided) settled(forced string, after *grammar.State) []llama.Token {
	if forced == "" {
		return nil
	}
	v := g.Vocabulary
	tokens := v.Continuation(forced)
	if v.join(tokens) != forced { // part of a character, or a control token's spelling: the model writes it piece by piece
		return nil
	}
	for keep := max(len(tokens)-mergeable, 0); keep < len(tokens); keep++ {
		if v.outruns(v.join(tokens[keep:]), after) {
			return tokens[:keep]
		}
	}
	return tokens
}

// Probability is how likely the model found the text's first bytes, among what the grammar allowed.
func (g *Guided) Probability(length int) float64 {
	probability := 1.0
	for _, p := range g.picks {
		if p.at < length {
			probability *= p.share
		}
	}
	return probability
}
