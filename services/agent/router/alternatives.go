package router

import (
	"github.com/hbollon/go-edlib"

	"pipit/services/agent/annotate"
	"pipit/services/language/words"
)

// An alternative must share this much of its spelling with the first reading. A recogniser that is held
// to a grammar makes a command of any speech, and this keeps such a one out.
const leastLikeness = 0.6

// Likeliest chooses among a recogniser's readings of the same speech.
func (r *Router) Likeliest(text string, alternatives []string) string {
	first := r.language.Split(text)
	if len(alternatives) == 0 || len(first.Words) > annotate.MostWords { // comparing spellings takes the square of their length
		return text
	}
	if _, ok := r.Template(first); ok || mentionsOnly(first) {
		return text
	}
	for _, alternative := range alternatives {
		other := r.language.Split(alternative)
		if decision, ok := r.Template(other); ok && decision.Action != Chat {
			if likeness, err := edlib.StringsSimilarity(first.Plain(), other.Plain(), edlib.Levenshtein); err == nil && likeness >= leastLikeness {
				return alternative
			}
		}
	}
	return text
}

// mentionsOnly reports whether a sentence shows any sign of speaking of a command rather than giving it.
func mentionsOnly(sentence words.Sentence) bool {
	request := annotate.Of(sentence)
	for at := range request.Read() {
		if request.Has(at, annotate.Negated|annotate.Reported) {
			return true
		}
	}
	return request.Asks() && request.Form != annotate.Question
}
