package engine

import (
	"slices"

	"pipit/services/llm/llama"
)

// One for routing and one for chat; each takes about 25 MB.
const keptPrefixes = 2

// prefix is the model's state after some tokens. A hybrid model's state cannot
// be rewound, so it is copied at the prefix's end and only ever appended to.
type prefix struct {
	tokens []llama.Token
	state  []byte
}

// prefixes has the most recently used first.
type prefixes []*prefix

// longest finds the longest prefix that tokens begin with, or nil.
func (p *prefixes) longest(tokens []llama.Token) *prefix {
	var best *prefix
	for _, known := range *p {
		length := len(known.tokens)
		if length <= len(tokens) && slices.Equal(known.tokens, tokens[:length]) && (best == nil || length > len(best.tokens)) {
			best = known
		}
	}
	if best != nil {
		p.add(best, best)
	}
	return best
}

// add keeps a prefix in place of the one that it extends, if any.
func (p *prefixes) add(added, extended *prefix) {
	others := slices.DeleteFunc(*p, func(known *prefix) bool { return known == extended })
	*p = append(prefixes{added}, others[:min(len(others), keptPrefixes-1)]...)
}
