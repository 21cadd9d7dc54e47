package facts

import (
	"fmt"
	"slices"
)

// Stem gives the key under which a word's forms meet, or "" for a word that says little.
type Stem func(word string) string

// CheckSummary says what a summary states that its source does not, or gives nil. It may leave anything out.
func CheckSummary(source, summary Facts, stem Stem) error {
	for _, n := range summary.numbers {
		if !n.doubtful && !slices.ContainsFunc(source.numbers, n.matches) {
			return fmt.Errorf("the text does not have the number %q", n.written)
		}
	}
	if added, found := firstLacking(summary.terms, source.terms); found {
		return fmt.Errorf("the text does not have %q", added.written)
	}
	if err := checkFigures(source.figures(stem), summary.figures(stem)); err != nil {
		return err
	}
	sources := source.statements(stem)
	for _, said := range summary.statements(stem) {
		if !said.agreesWithNearest(sources) || said.affirmsWhatIsDenied(sources) || said.deniesWhatIsAffirmed(sources) {
			return errNegation
		}
	}
	return nil
}

// statement is a clause as its telling words.
type statement struct {
	stems []string
	// negatedFrom is where in stems the negation starts, or -1.
	negatedFrom int
}

func (s statement) negative() bool { return s.negatedFrom >= 0 }

// statements also takes "refused" and "denied" as negations, since a summary rewords.
func (f Facts) statements(stem Stem) (all []statement) {
	for _, c := range f.clauses {
		s := statement{negatedFrom: -1}
		for i, word := range c.words {
			negates := slices.Contains(c.negations, i) || f.vocabulary.Negation.Denials.has(word.text)
			if negates && !s.negative() {
				s.negatedFrom = len(s.stems)
			}
			if key := stem(word.text); key != "" && !negates {
				s.stems = append(s.stems, key)
			}
		}
		all = append(all, s)
	}
	return all
}

// agreesWithNearest reports whether, of the statements that share most words with it, one is as negative as it is.
func (s statement) agreesWithNearest(sources []statement) bool {
	most, agrees := 0, !s.negative()
	for _, source := range sources {
		shared := 0
		for _, stem := range s.stems {
			if slices.Contains(source.stems, stem) {
				shared++
			}
		}
		same := source.negative() == s.negative()
		if shared > most {
			most, agrees = shared, same
		} else if shared == most && shared > 0 {
			agrees = agrees || same
		}
	}
	return agrees
}

// affirmsWhatIsDenied reports whether it has, without a negation, a word that the source has only right after one.
func (s statement) affirmsWhatIsDenied(sources []statement) bool {
	affirmed := s.stems
	if s.negative() {
		affirmed = s.stems[:s.negatedFrom]
	}
	return slices.ContainsFunc(affirmed, func(stem string) bool {
		denied := false
		for _, source := range sources {
			at := slices.Index(source.stems, stem)
			if at >= 0 && at != source.negatedFrom {
				return false
			}
			denied = denied || at >= 0
		}
		return denied
	})
}

// deniesWhatIsAffirmed reports whether its negation covers a word that the source has only in statements without one.
func (s statement) deniesWhatIsAffirmed(sources []statement) bool {
	return s.negative() && slices.ContainsFunc(s.stems[s.negatedFrom:], func(stem string) bool {
		having := slices.DeleteFunc(slices.Clone(sources), func(source statement) bool { return !slices.Contains(source.stems, stem) })
		return len(having) > 0 && !slices.ContainsFunc(having, statement.negative)
	})
}
