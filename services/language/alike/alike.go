// Package alike finds what a name means among the user's own things, by its words, sound and spelling.
package alike

import (
	"embed"
	"strings"
	"unicode"

	"github.com/hbollon/go-edlib"
	"golang.org/x/text/unicode/norm"

	"pipit/services/language/lexicon"
)

//go:embed en.txt
var files embed.FS

var english = lexicon.NewTable(files, "en.txt")

// Fit is how well a name fits what was said.
type Fit int

// Worst first.
const (
	Unlike    Fit = iota
	Shortened     // Sam for Samantha
	Misspelt      // Jennifer for Jenniffer
	Sounding      // Shawn for Sean
	Partly        // Sam for Sam Hill
	Wholly
)

// Best gives the items whose names fit best, and how well.
func Best[Item any](said string, items []Item, names func(Item) []string) (best []Item, bestFit Fit) {
	wanted := newName(said)
	for _, item := range items {
		fit := Unlike
		for _, name := range names(item) {
			fit = max(fit, wanted.fit(Words(name)))
		}
		if fit > bestFit {
			best, bestFit = nil, fit
		}
		if fit == bestFit && fit != Unlike {
			best = append(best, item)
		}
	}
	return best, bestFit
}

// Words drops case, accents and punctuation.
func Words(name string) []string {
	plain := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) || r == '\'' || r == '’' {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(name))
	return strings.FieldsFunc(plain, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// Gist keeps the words that tell one note from another, without their endings: "buying the eggs" gives "buy egg".
func Gist(text string) string {
	var gist []string
	for _, word := range Words(text) {
		if !english.Means("small words", word) {
			gist = append(gist, stem(word))
		}
	}
	if gist == nil {
		return text
	}
	return strings.Join(gist, " ")
}

// WithRelations gives a person's name and, if it is one such as "Mom", the other words for that relation.
func WithRelations(name string) []string {
	for _, relation := range english.Ways("relations") {
		if english.Means(relation, Words(name)...) {
			return append([]string{name}, english.Ways(relation)...)
		}
	}
	return []string{name}
}

func stem(word string) string {
	for _, ending := range []string{"ing", "ies", "es", "s", "e", "y"} {
		if root, ok := strings.CutSuffix(word, ending); ok && len(root) >= 3 && !strings.HasSuffix(word, "ss") {
			if ending == "ing" && root[len(root)-1] == root[len(root)-2] && !strings.ContainsAny(root[len(root)-1:], "lsd") {
				return root[:len(root)-1]
			}
			return root
		}
	}
	return word
}

type word struct{ text, sound string }

type name struct {
	words  []word
	joined word
}

func newName(text string) (n name) {
	words := Words(text)
	for _, text := range words {
		n.words = append(n.words, word{text, Sound(text)})
	}
	joined := strings.Join(words, "")
	n.joined = word{joined, Sound(joined)}
	return n
}

// fit tries the words one by one, and run together: a recogniser writes "what's app" and "you tube".
func (n name) fit(other []string) Fit {
	joined := strings.Join(other, "")
	if n.joined.text == "" || joined == "" {
		return Unlike
	}
	if n.joined.text == joined {
		return Wholly
	}
	byWords := Partly
	for _, w := range n.words {
		byWords = min(byWords, w.fitAmong(other))
	}
	if len(n.words) > 1 {
		byWords = max(byWords, n.joined.fitAmong(other))
	}
	if len(other) > 1 {
		if fit := n.joined.fitAmong([]string{joined}); fit > Shortened {
			return max(byWords, fit)
		}
	}
	return byWords
}

func (w word) fitAmong(others []string) (best Fit) {
	for _, other := range others {
		switch {
		case w.text == other:
			return Partly
		case strings.ContainsAny(w.text, "0123456789"): // a number is right or wrong
		case w.sound == Sound(other):
			best = max(best, Sounding)
		case misspelt(w.text, other):
			best = max(best, Misspelt)
		case len(w.text) >= 3 && strings.HasPrefix(other, w.text):
			best = max(best, Shortened)
		}
	}
	return best
}

// misspelt is strict where one letter makes another name: Mark and Mary, Jason and Mason, Maria and Mario.
func misspelt(a, b string) bool {
	if len(a) < 4 || len(b) < 4 || a[0] != b[0] || len(a) > len(b)+2 || len(b) > len(a)+2 {
		return false
	}
	if lastA, lastB := a[len(a)-1], b[len(b)-1]; lastA != lastB && (isVowel(lastA) || isVowel(lastB)) && len(a) < 8 {
		return false
	}
	distance := edlib.OSADamerauLevenshteinDistance(a, b)
	if len(a) == 4 {
		return distance == 1 && edlib.LevenshteinDistance(a, b) == 2 // two letters swapped
	}
	return distance <= 1+len(a)/8
}
