package roles

import (
	"context"
	"slices"
	"strings"

	"pipit/services/language/passage"
	"pipit/services/language/search"
)

// A longer sentence is hard to follow when it is spoken.
const longSentenceBytes = 220

// shorten has the chat model copy a long sentence to the end of its main point. If that is one of the places where it
// can be cut, it is cut there. The model is stopped as soon as it has passed them all, or has changed a word.
func (w *Work) shorten(ctx context.Context, original string) (string, error) {
	cuts := openings(original)
	if len(original) <= longSentenceBytes || len(cuts) == 0 {
		return wholeSentence(original)
	}
	longest := search.Terms(cuts[len(cuts)-1])
	written, usage, err := w.models.writeUntil(ctx, language().Shorten.line(original, sentenceTokens), func(written string) bool {
		whole := search.Terms(written[:strings.LastIndexByte(written, ' ')+1]) // the last word may be unfinished
		return len(whole) > len(longest) || !slices.Equal(whole, longest[:len(whole)])
	})
	if err != nil {
		return "", err
	}
	chosen := slices.IndexFunc(cuts, func(cut string) bool { return slices.Equal(search.Terms(cut), search.Terms(written)) })
	if chosen < 0 || usage == nil || usage.Truncated {
		return wholeSentence(original)
	}
	return wholeSentence(cuts[chosen])
}

// openings lists, shortest first, the starts of a sentence that end with a clause and can stand for the whole.
func openings(sentence string) (all []string) {
	endsClause := func(at int) bool {
		return slices.ContainsFunc([]string{", ", "; ", " – ", " - ", " — ", "—"}, func(mark string) bool { return strings.HasPrefix(sentence[at:], mark) })
	}
	for at := headingBytes; at < len(sentence); at++ {
		opening := sentence[:at]
		if !endsClause(at) || strings.HasSuffix(opening, " ") || !isBalanced(opening) || hasAttribution(sentence[at:]) {
			continue
		}
		if _, supported := search.Supported(opening, sentence, ""); supported {
			all = append(all, opening)
		}
	}
	return all
}

// isBalanced reports whether a text closes its brackets and quotations.
func isBalanced(text string) bool {
	return strings.Count(text, "(") == strings.Count(text, ")") && strings.Count(text, "“") == strings.Count(text, "”") && strings.Count(text, `"`)%2 == 0
}

// hasAttribution reports whether a text says whose claim something is. Without that the claim would read as a fact.
func hasAttribution(text string) bool {
	return slices.ContainsFunc(passage.Words(text), func(word passage.Word) bool { return language().attributing[word.Lower] })
}
