// Package phrase matches a language's own named patterns, such as "yes" or "joiner", against a sentence in that language.
package phrase

import (
	"sync"

	"pipit/services/agent/pattern"
	"pipit/services/language/words"
)

type key struct {
	language *words.Language
	name     string
}

var compiled sync.Map

// Named compiles a pattern on first use, since a request needs few of them.
func Named(language *words.Language, name string) *pattern.Pattern {
	found, ok := compiled.Load(key{language, name})
	if !ok {
		template, exists := language.Patterns[name]
		if !exists {
			panic("the language has no pattern named " + name)
		}
		found = pattern.MustCompile(language, template)
		compiled.Store(key{language, name}, found)
	}
	return found.(*pattern.Pattern)
}

// Covers reports whether the phrase is the whole sentence.
func Covers(name string, sentence words.Sentence) bool {
	return Named(sentence.Language, name).Covers(sentence)
}

// Opening gives the length of the phrase that the sentence starts with.
func Opening(name string, sentence words.Sentence) (int, bool) {
	return Named(sentence.Language, name).Opening(sentence)
}

// Starts reports whether the sentence starts with the phrase.
func Starts(name string, sentence words.Sentence) bool {
	_, ok := Opening(name, sentence)
	return ok
}

// After gives the index that follows the phrase, where that starts the sentence or comes after its polite opening.
func After(name string, sentence words.Sentence) (int, bool) {
	if length, ok := Opening(name, sentence); ok {
		return length, true
	}
	start := PoliteStart(sentence)
	if start == 0 {
		return 0, false
	}
	length, ok := Opening(name, sentence.From(start))
	return start + length, ok
}

// Begins is Starts, but passes over a polite opening.
func Begins(name string, sentence words.Sentence) bool {
	_, ok := After(name, sentence)
	return ok
}

// Is is Covers, but passes over politeness at both ends.
func Is(name string, sentence words.Sentence) bool {
	end, ok := After(name, sentence)
	return ok && Covers("after", sentence.From(end))
}

// Within finds the phrase at one of the first so many words.
func Within(name string, sentence words.Sentence, reach int) (at int, ok bool) {
	for at := range min(len(sentence.Words), reach) {
		if Starts(name, sentence.From(at)) {
			return at, true
		}
	}
	return 0, false
}

// PoliteStart gives the length of the polite opening, unless that is all there is.
func PoliteStart(sentence words.Sentence) int {
	if length, _ := Opening("before", sentence); length < len(sentence.Words) {
		return length
	}
	return 0
}

// Plain leaves out the polite opening.
func Plain(sentence words.Sentence) words.Sentence { return sentence.From(PoliteStart(sentence)) }
