package writer

import (
	"slices"
	"strings"

	"pipit/services/llm/llama"
	"pipit/services/llm/thinking"
)

// Free writes whatever the model likes.
type Free struct {
	*Output
	Vocabulary *Vocabulary
	Sampler    Sampler
	// Stop lists texts, none empty, that end the writing and are left out of it.
	Stop []string
	// IgnoreEnd writes up to the limit even if the model would stop.
	IgnoreEnd bool
}

// Few is false, since any token may come.
func (f *Free) Few() bool { return false }

// Next picks a token. It gives what to evaluate next, or nothing once the text has ended.
func (f *Free) Next(logits *llama.Logits) []llama.Token {
	token := f.Sampler.drawAny(logits.All, func(llama.Token) bool { return true })
	if token < 0 || slices.Contains(f.Vocabulary.ends, token) && !f.IgnoreEnd {
		f.release(f.text.Len())
		return nil
	}
	next := []llama.Token{token}
	// A model that begins to think is given an empty block, as when thinking is off, and so goes on with its answer.
	if f.Vocabulary.Spelling(token) == thinking.Open {
		next = append(next, f.Vocabulary.Continuation(thinking.Nothing)...)
	}
	f.Tokens = min(f.Tokens+len(next), f.Limit)
	if len(next) == 1 {
		f.text.WriteString(f.Vocabulary.text(token))
	}
	clear, stopped := beforeStop(f.Text()[f.emitted:], f.Stop)
	if f.Truncated = !stopped && f.Tokens >= f.Limit; f.Truncated {
		clear = f.text.Len() - f.emitted
	}
	if f.release(f.emitted + clear); stopped || f.Truncated {
		return nil
	}
	return next
}

// beforeStop gives the length of the text before a stop, or else before an end that may yet become one.
func beforeStop(text string, stops []string) (length int, stopped bool) {
	length = len(text)
	for i := len(text) - 1; i >= 0; i-- {
		for _, stop := range stops {
			if strings.HasPrefix(text[i:], stop) {
				length, stopped = i, true
			} else if !stopped && strings.HasPrefix(stop, text[i:]) {
				length = i
			}
		}
	}
	return length, stopped
}
