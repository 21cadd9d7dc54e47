// Package words splits a request into words, and holds what the agent knows of the language.
package words

import (
	"regexp"
	"strings"
	"unicode"
)

// Word is one word of a request.
type Word struct {
	Text       string // in lower case, without the punctuation around it
	Start, End int    // in the request, with that punctuation
}

// Sentence is a request as words. A slice of it still knows the text that it came from.
type Sentence struct {
	Source string
	Words  []Word
}

// A hyphen between letters or digits parts words, so that "wi-fi" and "5-minute" read as they are said.
var wordPattern = regexp.MustCompile(`-*[^\s\p{Z}-]+-*|-+`)

// Split keeps a mark that stands alone, such as "+", as a word.
func Split(text string) Sentence {
	sentence := Sentence{Source: text}
	for _, span := range wordPattern.FindAllStringIndex(text, -1) {
		word := strings.ToLower(strings.ReplaceAll(text[span[0]:span[1]], "’", "'"))
		word = strings.TrimLeft(strings.TrimRight(word, `.,;:!?"'”…)-`), `"'“‘(`)
		if last := len(sentence.Words) - 1; word == "" && last >= 0 && strings.ContainsAny(text[span[0]:span[1]], ".,;:!?") {
			sentence.Words[last].End = span[1]
		} else if word != "" {
			sentence.Words = append(sentence.Words, Word{word, span[0], span[1]})
		}
	}
	return sentence
}

// Slice is the words from one index up to another.
func (s Sentence) Slice(from, to int) Sentence { return Sentence{s.Source, s.Words[from:to]} }

// Texts lists the words.
func (s Sentence) Texts() []string {
	texts := make([]string, len(s.Words))
	for i, word := range s.Words {
		texts[i] = word.Text
	}
	return texts
}

// Verbatim is the words as they were written.
func (s Sentence) Verbatim() string {
	if len(s.Words) == 0 {
		return ""
	}
	return s.Source[s.Words[0].Start:s.Words[len(s.Words)-1].End]
}

// Bare is Verbatim without the punctuation at its ends.
func (s Sentence) Bare() string {
	return strings.TrimFunc(s.Verbatim(), func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`.,;:!?"'“”‘’…`, r) })
}
