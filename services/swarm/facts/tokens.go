package facts

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// token is a word, a numeral or a mark. Once numbers are read, one token stands for all the words of each.
type token struct {
	text    string // folded
	written string
	// values are its readings as a number. If it is doubtful, it may be no number at all.
	values   []float64
	doubtful bool
	terms    []term
}

func (t token) isNumber() bool { return len(t.values) > 0 && !t.doubtful }

// isWholeWithin reports whether it can be read as a whole number in that range.
func (t token) isWholeWithin(least, most float64) bool {
	return len(t.values) > 0 && t.values[0] == float64(int(t.values[0])) && least <= t.values[0] && t.values[0] <= most
}

func (t token) isNumeral() bool { return t.text != "" && '0' <= t.text[0] && t.text[0] <= '9' }

func (t token) isCapitalised() bool {
	first, _ := utf8.DecodeRuneInString(t.written)
	return unicode.IsUpper(first)
}

// tokens is a text. Reading past either end gives an empty token.
type tokens []token

func (ts tokens) at(i int) token {
	if i < 0 || i >= len(ts) {
		return token{}
	}
	return ts[i]
}

func (ts tokens) texts() []string {
	texts := make([]string, len(ts))
	for i, t := range ts {
		texts[i] = t.text
	}
	return texts
}

// merged gives one token for all of these.
func (ts tokens) merged(values ...float64) token {
	whole := token{text: strings.Join(ts.texts(), " "), values: values}
	for _, t := range ts {
		whole.written = strings.TrimSpace(whole.written + " " + t.written)
		whole.terms = append(whole.terms, t.terms...)
	}
	return whole
}

// rewrite offers each position to a rule, which gives a token and how many it replaces, or 0.
func (ts tokens) rewrite(rule func(ts tokens, i int) (token, int)) (result tokens) {
	for i := 0; i < len(ts); {
		replacement, length := rule(ts, i)
		if length == 0 {
			replacement, length = ts[i], 1
		}
		result = append(result, replacement)
		i += length
	}
	return result
}

// fold drops case and accents, which people and recognisers leave out.
func fold(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsMark(r):
			return -1
		case r == '’':
			return '\''
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(text))
}

var tokenPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(strings.Join([]string{
		`(?i)\b[ap]\. ?m\b\.?`,                          // a.m.
		`\d{1,3}(?:[ \x{a0}\x{202f}]\d{3}\b)+`,          // 12 000
		`\d{1,15}(?:[.,:]\d+)*(?:st\b|nd\b|rd\b|th\b)?`, // 1,200.5, 9:30, 3rd; a float holds 15 digits
		`-free\b`,
		`\pL[\pL\pM]*(?:['’]\pL+)?`,
		`\B[-−]\b`, // a minus sign, not a hyphen
		`[.,;:!?%$€£½¼¾]`,
	}, "|"))
})

func split(text string) (ts tokens) {
	for _, written := range tokenPattern().FindAllString(text, -1) {
		next := token{text: fold(written), written: written}
		if last := ts.at(len(ts) - 1).text; (last == "-" || last == "−") && !next.isNumeral() {
			ts = ts[:len(ts)-1] // a dash after all
		}
		ts = append(ts, next)
	}
	return ts
}
