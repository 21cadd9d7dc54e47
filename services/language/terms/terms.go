// Package terms tells whether something that was recorded is what a question asks about:
// "took my tablets" answers "did I take my pills", and "took the bins out" does not.
package terms

import (
	"embed"
	"slices"
	"strings"
	"sync"

	"pipit/services/language/alike"
	"pipit/services/language/lexicon"
)

//go:embed en.txt
var files embed.FS

type table struct {
	// same gives the term for a word, or for two with a space between them. It is empty for one that tells nothing.
	same          map[string]string
	places, times []string
}

var english = sync.OnceValue(func() table {
	t := table{same: map[string]string{}}
	for row := range lexicon.Rows(files, "en.txt") {
		for _, way := range row.Ways {
			switch row.Section {
			case "places":
				t.places = append(t.places, way)
			case "times":
				t.times = append(t.times, way)
			case "ignored":
				t.same[way] = ""
			default:
				t.same[way] = stem(row.Meaning)
			}
		}
	}
	return t
})

// Not is the term for any negation.
const Not = "not"

// Terms are a text's telling words, without their endings.
type Terms []string

// Of gives a text's terms, in order.
func Of(text string) (all Terms) {
	words, same := alike.Words(text), english().same
	for i := 0; i < len(words); i++ {
		term, known := same[words[i]]
		if i+1 < len(words) {
			if ofPair, isPair := same[words[i]+" "+words[i+1]]; isPair {
				term, known = ofPair, true
				i++
			}
		}
		if !known {
			term = stem(words[i])
		}
		if term != "" {
			all = append(all, term)
		}
	}
	return all
}

// Cover reports whether every wanted term is among these. Nothing covers no terms.
func (t Terms) Cover(wanted Terms) bool {
	return len(wanted) > 0 && !slices.ContainsFunc(wanted, func(term string) bool { return !slices.Contains(t, term) })
}

// SaysWhere reports whether a text has a word such as "under".
func SaysWhere(text string) bool {
	words := alike.Words(text)
	for i, word := range words {
		givesTime := i+1 < len(words) && slices.Contains(english().times, words[i+1])
		if slices.Contains(english().places, word) && !givesTime {
			return true
		}
	}
	return false
}

// stem gives one form to "change", "changes", "changed" and "changing".
func stem(word string) string {
	const shortestRoot = 3
	cut := func(endings ...string) bool {
		for _, ending := range endings {
			if root, ok := strings.CutSuffix(word, ending); ok && len(root) >= shortestRoot {
				word = root
				return true
			}
		}
		return false
	}
	if !strings.HasSuffix(word, "ss") {
		cut("s")
	}
	if !strings.HasSuffix(word, "eed") && cut("ing", "ed") {
		last := word[len(word)-1]
		if isDoubled := last == word[len(word)-2] && strings.IndexByte("bgmnprt", last) >= 0; isDoubled {
			return word[:len(word)-1]
		}
	}
	// A short word keeps its last letter, or "care" would be "car".
	if len(word) > shortestRoot+1 {
		cut("ie", "e", "y", "i")
	}
	return word
}
