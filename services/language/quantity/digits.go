package quantity

import (
	"strconv"
	"strings"
)

// ReadDigits reads a telephone number or a code: "oh seven double 4", "one eight hundred", "plus four four", "twenty three 45".
func (r *Reader) ReadDigits(said []string) (string, bool) {
	var digits strings.Builder
	if len(said) > 1 && r.at(said, 0).role == plus {
		digits.WriteByte('+')
		said = said[1:]
	}
	for len(said) > 0 {
		repeats := int(r.at(said, 0).repeats)
		if repeats > 0 {
			said = said[1:]
		}
		group, used := r.digitGroup(said)
		if used == 0 || repeats > 0 && len(group) > 1 && !isDigit(said[0][0]) {
			return "", false
		}
		digits.WriteString(strings.Repeat(group[:1], max(repeats-1, 0)) + group)
		said = said[used:]
		if scale := r.at(said, 0).cardinal; scale == 100 || scale == 1000 {
			digits.WriteString(strconv.Itoa(int(scale))[1:])
			said = said[1:]
		}
	}
	return digits.String(), digits.Len() > 0
}

func (r *Reader) digitGroup(said []string) (digits string, used int) {
	switch {
	case len(said) == 0:
		return "", 0
	case r.at(said, 0).role == zeroDigit:
		return "0", 1
	case strings.Trim(said[0], "0123456789") == "":
		return said[0], 1
	}
	value, used := r.LeadingSmall(said)
	return strconv.Itoa(value), used
}

// IsDigitWord reports whether a word can be part of what ReadDigits reads, other than a numeral.
func (r *Reader) IsDigitWord(word string) bool {
	m := r.at([]string{word}, 0)
	return m.isCardinal && m.cardinal <= 1000 || m.repeats > 0 || m.role == zeroDigit || m.role == plus
}
