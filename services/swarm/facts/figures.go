package facts

import (
	"fmt"
	"slices"
)

// figure is a number, a day or a month, with the words that tell what it is of.
type figure struct {
	number
	// kind is the same for figures that can be mistaken for each other.
	kind     string
	negative bool
	// context has the stem after it and then those before it, nearest first, as far as the last figure of its kind.
	context []string
}

func (f figure) equals(other figure) bool {
	if len(f.values) == 0 {
		return f.terms[0].meaning == other.terms[0].meaning
	}
	return f.matches(other.number)
}

var (
	weekdays = []string{"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"}
	months   = []string{"january", "february", "march", "april", "may", "june", "july", "august", "september", "october", "november", "december"}
)

func figureAt(words tokens, i int) (f figure, ok bool) {
	isMinus := func(t term) bool { return t.meaning == "minus" }
	f.token = words[i]
	switch {
	case f.isNumber():
		f.number = numberAt(words, i)
		f.kind = "number " + f.unit
		if f.unit == "" && f.isWholeWithin(1500, 2100) {
			f.kind = "year"
		}
		f.negative = slices.ContainsFunc(words.at(i-1).terms, isMinus)
	case len(f.values) > 0 || len(f.terms) == 0 || !f.terms[0].certain:
	case slices.Contains(weekdays, f.terms[0].meaning):
		f.kind = "weekday"
	case slices.Contains(months, f.terms[0].meaning):
		f.kind = "month"
	}
	return f, f.kind != ""
}

func (f Facts) figures(stem Stem) (all []figure) {
	for _, c := range f.clauses {
		after := map[string]int{} // for each kind, where the words of its last figure end
		for i := range c.words {
			found, ok := figureAt(c.words, i)
			if !ok {
				continue
			}
			around := append(slices.Clone(c.words[after[found.kind]:i]), c.words.at(i+1))
			for _, word := range slices.Backward(around) {
				if key := stem(word.text); key != "" && len(word.values) == 0 {
					found.context = append(found.context, key)
				}
			}
			all, after[found.kind] = append(all, found), i+1
		}
	}
	return all
}

// checkFigures finds a figure that the source has, but with another sign or for something else: "Ann paid 15" where Bob did.
func checkFigures(source, summary []figure) error {
	for _, said := range summary {
		var same, rivals []figure
		for _, known := range source {
			if known.kind == said.kind && known.equals(said) {
				same = append(same, known)
			} else if known.kind == said.kind {
				rivals = append(rivals, known)
			}
		}
		if len(same) > 0 && !slices.ContainsFunc(same, func(f figure) bool { return f.negative == said.negative }) {
			return fmt.Errorf("it changed the sign of %q", said.written)
		}
		// The nearest word that goes with only one side decides.
		for _, stem := range said.context {
			goesWith := func(f figure) bool { return slices.Contains(f.context, stem) }
			own, another := slices.ContainsFunc(same, goesWith), slices.ContainsFunc(rivals, goesWith)
			if another && !own {
				return fmt.Errorf("the text has %q for something else", said.written)
			}
			if own && !another {
				break
			}
		}
	}
	return nil
}
