package facts

import (
	"slices"
	"strings"
)

// longestTag is in words: the "isn't it" or "¿no?" that ends a question.
const longestTag = 2

// clause is the words between two marks or conjunctions.
type clause struct {
	words tokens
	// negations are the positions of the words that negate. "No veo nada" has one.
	negations []int
}

func (v *vocabulary) negates(word string) bool {
	for suffix := range v.Negation.Suffixes.set {
		if strings.HasSuffix(word, suffix) {
			return true
		}
	}
	return v.Negation.Words.has(word)
}

func (v *vocabulary) clauses(ts tokens) (all []clause) {
	var current clause
	negated := false // since the last stop or conjunction: "no como carne, ni pescado" is one negation
	for _, t := range append(slices.Clone(ts), token{text: "."}) {
		isMark := len(t.text) == 1 && strings.Contains(".,;:!?", t.text)
		if !isMark && !v.Negation.Clauses.has(t.text) {
			if v.negates(t.text) || v.Negation.Agreeing.has(t.text) && !negated {
				current.negations, negated = append(current.negations, len(current.words)), true
			}
			current.words = append(current.words, t)
			continue
		}
		isTag := t.text == "?" && len(all) > 0 && len(current.words) <= longestTag
		if len(current.words) > 0 && !isTag {
			all = append(all, current)
		}
		isBareNo := len(current.words) == 1
		current, negated = clause{}, negated && t.text == "," && !isBareNo
	}
	return all
}

// sameNegations compares clause by clause where both texts have as many, and otherwise in all.
func sameNegations(a, b []clause) bool {
	if len(a) == len(b) {
		return slices.EqualFunc(a, b, func(x, y clause) bool { return len(x.negations) == len(y.negations) })
	}
	count := func(clauses []clause) (total int) {
		for _, c := range clauses {
			total += len(c.negations)
		}
		return total
	}
	return count(a) == count(b)
}
