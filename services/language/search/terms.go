// Package search is what the library and the reader share of English: the terms that a text
// is searched by, the passages that it is cut into, and the form of a question.
package search

import (
	_ "embed"
	"math"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/kljensen/snowball/english"
	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/unicode/norm"
)

//go:embed en.toml
var englishText []byte

type wordSet map[string]bool

func (s *wordSet) UnmarshalText(text []byte) error {
	*s = wordSet{}
	for word := range strings.FieldsSeq(string(text)) {
		(*s)[word] = true
	}
	return nil
}

type wordLists struct {
	Common, Asking, Pronouns, Interrogatives, Amounts, Qualifiers, Reporting, Selves, Past, Vague, Advice wordSet

	BeforeThing      wordSet  `toml:"before_thing"`
	YesOrNo          wordSet  `toml:"yes_or_no"`
	WantsFigure      []string `toml:"wants_figure"`
	About, Irregular []string

	regular map[string]string
}

var lists = sync.OnceValue(func() *wordLists {
	l := &wordLists{regular: map[string]string{}}
	if err := toml.Unmarshal(englishText, l); err != nil {
		panic(err)
	}
	for _, row := range l.Irregular {
		forms := strings.Fields(row)
		for _, form := range forms[1:] {
			l.regular[form] = forms[0]
		}
	}
	return l
})

// Words gives a text's words in lower case, without their accents or a closing "'s".
func Words(text string) []string {
	folded := strings.Map(func(r rune) rune {
		switch {
		case r == '’' || r == '\'':
			return '\''
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			return unicode.ToLower(r)
		case unicode.IsMark(r):
			return -1
		}
		return ' '
	}, norm.NFD.String(text))
	// Both spellings are common in notes, and speech gives a third.
	words := strings.Fields(strings.ReplaceAll(folded, "wi fi", "wifi"))
	for i, word := range words {
		words[i] = strings.TrimSuffix(strings.Trim(word, "'"), "'s")
	}
	return slices.DeleteFunc(words, func(word string) bool { return word == "" })
}

// A longer word is a key or a code, which nobody asks for by its spelling.
const longestWord = 40

// termOf is "" for a word that is not searched for.
func termOf(word string) string {
	if lists().Common[word] || len(word) > longestWord {
		return ""
	}
	if regular, ok := lists().regular[word]; ok {
		word = regular
	}
	return english.Stem(strings.ReplaceAll(word, "'", ""), true)
}

// Terms gives the stems of a text's telling words, in order.
func Terms(text string) []string { return Stemmer(nil).Terms(text) }

// Stemmer remembers the terms of the words that it has met, since stemming is most of the cost of indexing.
type Stemmer map[string]string

const mostRemembered = 30_000

// Terms is the function of that name.
func (s Stemmer) Terms(text string) (terms []string) {
	for _, word := range Words(text) {
		term, known := s[word]
		if !known {
			term = termOf(word)
		}
		if !known && s != nil && len(s) < mostRemembered {
			s[strings.Clone(word)] = strings.Clone(term)
		}
		if term != "" {
			terms = append(terms, term)
		}
	}
	return terms
}

// Rarity is a term's weight in BM25, given how many of all the passages have it.
func Rarity(having, all float64) float64 { return math.Log(1 + (all-having+0.5)/(having+0.5)) }

// Score is BM25 of a passage's terms, for a question's terms with their rarity.
func Score(rarity map[string]float64, terms []string) (score float64) {
	const saturation, lengthEffect, usualLength = 0.9, 0.4, 60
	counts := map[string]float64{}
	var met []string // in order, so that the sum is the same each time
	for _, term := range terms {
		if rarity[term] == 0 {
			continue
		}
		if counts[term]++; counts[term] == 1 {
			met = append(met, term)
		}
	}
	damping := saturation * (1 - lengthEffect + lengthEffect*float64(len(terms))/usualLength)
	for _, term := range met {
		score += rarity[term] * counts[term] * (saturation + 1) / (counts[term] + damping)
	}
	return score
}
