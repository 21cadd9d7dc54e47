package mathwords

import (
	"io/fs"
	"strings"
	"sync"

	"pipit/services/language/lexicon"
	"pipit/services/language/quantity"
)

// longestPhrase is in words.
const longestPhrase = 5

// Reader reads the mathematics of one language.
type Reader struct {
	numbers *quantity.Reader
	// phrases maps words, joined by spaces, to their tokens.
	phrases func() map[string][]Token
	// roles maps the words whose meaning depends on their neighbours to what the scanner calls them.
	roles func() map[string]string
}

// NewReader loads maths.txt when it is first needed.
func NewReader(files fs.FS, numbers *quantity.Reader) *Reader {
	load := sync.OnceValues(func() (map[string][]Token, map[string]string) {
		kinds := map[string]Kind{"symbols": Symbol, "names": Name, "functions": Function, "lists": List}
		phrases, roles := map[string][]Token{}, map[string]string{}
		for row := range lexicon.Rows(files, "maths.txt") {
			tokens := tokensOf(kinds[row.Section], row.Meaning)
			for _, way := range row.Ways {
				if row.Section == "roles" {
					roles[way] = row.Meaning
				} else {
					phrases[way] = tokens
				}
			}
		}
		return phrases, roles
	})
	return &Reader{
		numbers: numbers,
		phrases: func() map[string][]Token { phrases, _ := load(); return phrases },
		roles:   func() map[string]string { _, roles := load(); return roles },
	}
}

func tokensOf(kind Kind, meaning string) []Token {
	tokens := []Token{}
	for text := range strings.FieldsSeq(meaning) {
		token := Token{Kind: kind, Text: text}
		if isDigit(rune(text[0])) {
			token.Kind = Number
		}
		tokens = append(tokens, token)
	}
	return tokens
}

// typed spells the signs that keyboards, word processors and LaTeX have for the same things.
var typed = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer(
		"**", "^", "×", "*", "·", "*", "⋅", "*", "∙", "*", "∗", "*", "÷", "/", "⁄", "/", "∕", "/", "−", "-", "–", "-", "—", "-",
		"[", "(", "]", ")", "{", "(", "}", ")", "º", "°", "π", " pi ", "∞", " inf ", "θ", " theta ", "α", " alpha ", "β", " beta ",
		"φ", " phi ", "ω", " omega ", "λ", " lambda ", "ℯ", "e", "$", "", "€", "", "£", "", "?", "", "\u200b", "", "\ufeff", "",
		`\left`, "", `\right`, "", `\cdot`, "*", `\times`, "*", `\,`, " ",
		"½", " 1/2 ", "⅓", " 1/3 ", "⅔", " 2/3 ", "¼", " 1/4 ", "¾", " 3/4 ", "⅛", " 1/8 ",
	)
})

var (
	raisedSigns = []rune("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺ⁿˣ")
	levelSigns  = []rune("0123456789-+nx")
)
