package passage

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"pipit/services/language"
)

// Word is a span of a text, in bytes.
type Word struct {
	Start, End int
	Lower      string
}

func inWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) }

// Words keeps "don't", "well-known" and "1,000.5" whole.
func Words(text string) []Word {
	var words []Word
	start, previous := -1, ' '
	for i, r := range text + " " {
		next, _ := utf8.DecodeRuneInString(text[min(i+utf8.RuneLen(r), len(text)):])
		joins := start >= 0 && inWord(next) && (strings.ContainsRune("'’-", r) || strings.ContainsRune(".,", r) && unicode.IsDigit(previous) && unicode.IsDigit(next))
		if inWord(r) && start < 0 {
			start = i
		} else if !inWord(r) && !joins && start >= 0 {
			words = append(words, Word{start, i, strings.ReplaceAll(strings.ToLower(text[start:i]), "’", "'")})
			start = -1
		}
		previous = r
	}
	return words
}

// Stem is a rough key under which "farms", "farmed" and "farming" meet, and so do "forty" and "40".
func (w Word) Stem() string {
	if value, isNumber := language.English().ReadNumber([]string{w.Lower}); isNumber {
		return strconv.FormatFloat(value, 'f', -1, 64)
	}
	stem := strings.TrimSuffix(w.Lower, "'s")
	for _, ending := range []string{"ing", "ies", "ed", "es", "s", "e", "y"} {
		if shorter, ok := strings.CutSuffix(stem, ending); ok && len(shorter) >= 3 {
			stem = shorter
			break
		}
	}
	if last := len(stem) - 1; last >= 3 && stem[last] == stem[last-1] {
		stem = stem[:last] // "stopped"
	}
	return stem[:min(len(stem), 7)]
}
