package facts

import "strings"

// term is a day, a month, a part of the day, a unit or the like, by its meaning in either language.
type term struct {
	meaning string
	written string
	// certain is set if the other text must have it too. Otherwise it only allows the other text to.
	certain bool
	// choice names the terms that exclude each other, such as the units of time.
	choice string
}

// The choices that are units, and belong to the number before them.
const (
	timeUnit = "time"
	measure  = "measure"
)

func (t token) unit() string {
	for _, term := range t.terms {
		if term.choice == timeUnit || term.choice == measure {
			return term.meaning
		}
	}
	return ""
}

// readTerm reads the longest known phrase at a position. Its words are then neither numbers nor negations.
func (v *vocabulary) readTerm(ts tokens, i int) (token, int) {
	for length := min(longestPhrase, len(ts)-i); length > 0; length-- {
		terms, known := v.terms[strings.TrimSuffix(strings.Join(ts[i:i+length].texts(), " "), "'s")]
		if !known {
			continue
		}
		phrase := ts[i : i+length].merged()
		// "May" is a month, and "may" or an opening "May I" is not.
		isName := phrase.isCapitalised() && i > 0 || ts.at(i+length).isNumeral()
		for _, term := range terms {
			term.written = phrase.written
			term.certain = term.certain && (isName || !v.Names.has(phrase.text))
			phrase.terms = append(phrase.terms, term)
		}
		return phrase, length
	}
	return token{}, 0
}

// readMorning tells "9 am" from "I am".
func readMorning(ts tokens, i int) (token, int) {
	if ts[i].text != morning || !ts.at(i-1).isNumber() {
		return token{}, 0
	}
	marked := ts[i]
	marked.terms = []term{{meaning: morning, written: marked.written, certain: true}}
	return marked, 1
}
