package mathwords

import (
	_ "embed"
	"strings"
	"sync"
)

//go:embed en.txt
var englishText string

// longestPhrase is in words.
const longestPhrase = 5

// phrases maps words, joined by spaces, to their tokens.
var phrases = sync.OnceValue(func() map[string][]Token {
	sections := map[string]Kind{"[symbols]": Symbol, "[names]": Name, "[functions]": Function, "[lists]": List}
	all := map[string][]Token{}
	var kind Kind
	for line := range strings.Lines(englishText) {
		line = strings.TrimSpace(line)
		if section, ok := sections[line]; ok {
			kind = section
		}
		meaning, ways, ok := strings.Cut(line, ":")
		if !ok || line[0] == '#' {
			continue
		}
		var tokens []Token
		for text := range strings.FieldsSeq(meaning) {
			token := Token{Kind: kind, Text: text}
			if isDigit(rune(text[0])) {
				token.Kind = Number
			}
			tokens = append(tokens, token)
		}
		for way := range strings.SplitSeq(ways, ",") {
			all[strings.TrimSpace(way)] = tokens
		}
	}
	return all
})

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
