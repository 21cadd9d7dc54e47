// Package facts reads the numbers, times and negations of an English or Spanish text, and
// says whether a translation or a summary has changed one.
//
// It errs towards saying so: a good sentence that is held back costs less than a wrong dose.
package facts

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
)

// Facts are those of one text.
type Facts struct {
	vocabulary *vocabulary
	numbers    []number
	terms      []term
	clauses    []clause
}

type number struct {
	token
	unit string
}

// Read finds a text's facts.
func Read(text string, language Language) Facts {
	v := vocabularies()[language]
	ts := split(text)
	for _, rule := range []func(tokens, int) (token, int){v.readTerm, v.readNumber, readMorning, v.readHalf, v.readMinutesFirst, v.readHourFirst, v.readYear} {
		ts = ts.rewrite(rule)
	}
	facts := Facts{vocabulary: v, clauses: v.clauses(ts)}
	for i, t := range ts {
		facts.terms = append(facts.terms, t.terms...)
		if len(t.values) == 0 {
			continue
		}
		found := numberAt(ts, i)
		if found.unit != "" && v.Clock.Half.has(t.text) {
			found.doubtful = false // "media hora"
		}
		facts.numbers = append(facts.numbers, found)
	}
	return facts
}

func numberAt(ts tokens, i int) number {
	return number{ts[i], cmp.Or(ts[i].unit(), ts.at(i+1).unit())}
}

var errNegation = errors.New("it changed what is negated")

// CheckTranslation says what a translation has lost, added or changed, or gives nil.
func CheckTranslation(source, translation Facts) error {
	if lost, found := firstOutOfOrder(source.numbers, translation.numbers); found {
		return fmt.Errorf("it changed the number %q", lost.written)
	}
	if _, found := firstOutOfOrder(translation.numbers, source.numbers); found {
		return errors.New("it added a number")
	}
	if lost, found := firstLacking(source.terms, translation.terms); found {
		return fmt.Errorf("it changed %q", lost.written)
	}
	if _, found := firstLacking(translation.terms, source.terms); found {
		return errors.New("it added a time")
	}
	if !sameNegations(source.clauses, translation.clauses) {
		return errNegation
	}
	return nil
}

func (n number) matches(other number) bool {
	if n.unit != "" && other.unit != "" && n.unit != other.unit {
		return false
	}
	return slices.ContainsFunc(n.values, func(a float64) bool {
		return slices.ContainsFunc(other.values, func(b float64) bool { return math.Abs(a-b) <= 1e-15*math.Abs(a) })
	})
}

// firstOutOfOrder finds a number that the others do not have in the same order: "two every eight hours" is not "eight every two".
func firstOutOfOrder(numbers, others []number) (number, bool) {
	for _, n := range numbers {
		if n.doubtful {
			continue
		}
		at := slices.IndexFunc(others, n.matches)
		if at < 0 {
			return n, true
		}
		others = others[at+1:]
	}
	return number{}, false
}

// firstLacking finds a term that the others should have and do not, or that they have replaced with another of its choice.
func firstLacking(terms, others []term) (term, bool) {
	has := func(all []term, wanted term) bool {
		return slices.ContainsFunc(all, func(t term) bool { return t.meaning == wanted.meaning })
	}
	for _, t := range terms {
		replaces := func(other term) bool { return t.choice != "" && other.choice == t.choice && !has(terms, other) }
		if !has(others, t) && (t.certain || slices.ContainsFunc(others, replaces)) {
			return t, true
		}
	}
	return term{}, false
}
