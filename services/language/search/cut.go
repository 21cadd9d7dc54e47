package search

import (
	"strings"

	"pipit/services/language/passage"
)

const (
	// LongestPassage is about 250 tokens, in bytes.
	LongestPassage = 1100
	// A paragraph shorter than this, such as a heading or an item of a list, is read with the next.
	shortParagraph = 200
)

// Cut divides a text into passages to read, each a run of its sentences. A passage ends with its paragraph
// where it can. Where it cannot, the next repeats a sentence, so that a "he" still has its name before it.
func Cut(text string) (passages [][]passage.Sentence) {
	sentences := passage.Sentences(text)
	first := 0
	for i, s := range sentences {
		if i == len(sentences)-1 {
			return append(passages, sentences[first:])
		}
		next := sentences[i+1]
		endsParagraph := strings.Count(text[s.End:next.Start], "\n") > 1
		switch {
		case endsParagraph && s.End-sentences[first].Start >= shortParagraph:
			passages, first = append(passages, sentences[first:i+1]), i+1
		case next.End-sentences[first].Start > LongestPassage:
			passages = append(passages, sentences[first:i+1])
			if first = i; next.End-s.Start > LongestPassage {
				first = i + 1
			}
		}
	}
	return nil
}
