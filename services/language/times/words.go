package times

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Marks of the grammar, besides the comma and the hyphen.
const (
	touching = '~' // nothing parts two words, as in "3p"
	noComma  = '_'
)

type word struct {
	text    string // in lower case, and spelt the usual way
	written string
	before  byte     // a comma, a hyphen, touching or a space
	bits    wordBits // none if no time has this word
}

func isDigit(b byte) bool { return b >= '0' && b <= '9' }

// split parts "235pm" and "twenty-one", and keeps "7:30", "24th" and "2027-01-03" whole.
func (r *Reader) split(text string) []word {
	g, spellings := r.grammar(), r.spellings()
	words := make([]word, 0, 8)
	before := byte(' ')
	for text = strings.ReplaceAll(strings.ToLower(text), "’", "'"); text != ""; {
		first, size := utf8.DecodeRuneInString(text)
		if unicode.IsSpace(first) || strings.ContainsRune(`,.!?-'"()`, first) {
			if first == ',' || first == '-' {
				before = byte(first)
			} else if before == touching {
				before = ' '
			}
			text = text[size:]
			continue
		}
		w := word{written: text[:max(size, r.wordLength(text))], before: before}
		w.text, text, before = w.written, text[len(w.written):], touching
		if stem, ending, _ := strings.Cut(w.text, "'"); spellings["'"+ending] == ignored {
			w.text = stem // "Friday's"
		}
		if usual := spellings[w.text]; usual != "" {
			w.text = usual
		}
		if w.bits = g.words[w.text]; r.numbers.IsQuantityWord(w.text) {
			w.bits |= numberBit
		}
		words = append(words, w)
	}
	return words
}

// wordLength measures the letters or the figures that a text starts with.
func (r *Reader) wordLength(text string) int {
	end := 0
	for end < len(text) && isDigit(text[end]) {
		end++
		if end+1 < len(text) && strings.IndexByte(":./-", text[end]) >= 0 && isDigit(text[end+1]) {
			end++
		}
	}
	if first, _, isRange := strings.Cut(text[:end], "-"); isRange && strings.Count(text[:end], "-") == 1 { // "2-5", "9:30-11"
		return len(first)
	}
	afterLetters := strings.TrimLeftFunc(text[end:], func(c rune) bool { return unicode.IsLetter(c) || c == '\'' })
	letters := strings.TrimRight(text[end:len(text)-len(afterLetters)], "'")
	if end > 0 && !r.numbers.IsOrdinalEnding(letters) {
		return end
	}
	return end + len(letters)
}
