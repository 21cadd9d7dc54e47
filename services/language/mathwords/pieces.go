package mathwords

import (
	"slices"
	"strings"
	"unicode"
)

// piece is a numeral, a run of letters or a sign.
type piece struct {
	text   string
	spaced bool // a space, or the start, comes before it
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func (p piece) isWord() bool {
	return unicode.IsLetter(rune(p.text[0])) && p.text[0] < unicode.MaxASCII
}

func (p piece) isNumeral() bool {
	return isDigit(rune(p.text[0])) || p.text[0] == '.' && len(p.text) > 1
}

func (m *Reader) cut(text string) []piece {
	runes := []rune(strings.TrimRight(typed().Replace(text), " \t\r\n=.,"))
	var pieces []piece
	spaced := true
	listDepth := 0 // in gcd(12,180) the comma parts two numbers
	for i := 0; i < len(runes); {
		r, end := runes[i], i+1
		switch {
		case unicode.IsSpace(r) || r == '\\':
			spaced, i = true, end
			continue
		case slices.Contains(raisedSigns, r):
			var level []rune
			for ; i < len(runes) && slices.Contains(raisedSigns, runes[i]); i++ {
				level = append(level, levelSigns[slices.Index(raisedSigns, runes[i])])
			}
			pieces = append(pieces, m.cut("^("+string(level)+")")...)
			continue
		case isDigit(r) || r == '.' && digitsAt(runes, end) > 0:
			end = numeralEnd(runes, i, listDepth == 0)
		case r < unicode.MaxASCII && unicode.IsLetter(r):
			for end < len(runes) && runes[end] < unicode.MaxASCII && unicode.IsLetter(runes[end]) {
				end++
			}
			if base := end + digitsAt(runes, end); base < len(runes) && runes[base] == '(' && m.phrases()[string(runes[i:base])] != nil {
				end = base // log10(
			}
		case r == '(' && (listDepth > 0 || len(pieces) > 0 && m.opensList(pieces[len(pieces)-1].text)):
			listDepth++
		case r == ')' && listDepth > 0:
			listDepth--
		}
		pieces = append(pieces, piece{string(runes[i:end]), spaced})
		spaced, i = false, end
	}
	return pieces
}

func (m *Reader) opensList(word string) bool {
	tokens := m.phrases()[strings.ToLower(word)]
	return len(tokens) == 1 && tokens[0].Kind == List
}

func digitsAt(runes []rune, at int) int {
	count := 0
	for at+count < len(runes) && isDigit(runes[at+count]) {
		count++
	}
	return count
}

func numeralEnd(runes []rune, start int, grouped bool) int {
	has := func(at int, signs string) bool { return at < len(runes) && strings.ContainsRune(signs, runes[at]) }
	end := start + digitsAt(runes, start)
	if grouped && end-start <= 3 && runes[start] != '0' {
		for has(end, ",") && digitsAt(runes, end+1) == 3 {
			end += 4
		}
	}
	if has(end, ".") && digitsAt(runes, end+1) > 0 {
		end += 1 + digitsAt(runes, end+1)
	}
	if has(end, "eE") {
		exponent := end + 1
		if has(exponent, "+-") {
			exponent++
		}
		if digits := digitsAt(runes, exponent); digits > 0 {
			end = exponent + digits
		}
	}
	return end
}
