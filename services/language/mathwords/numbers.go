package mathwords

import (
	"math/big"
	"slices"
	"strconv"
	"strings"
)

// longestNumber is in pieces.
const longestNumber = 24

// number reads the longest number at a piece. A numeral that stands alone keeps its spelling.
func (s *scanner) number(at int) (text string, used int) {
	said, widths := s.numberWords(at)
	value, count := s.numbers.LeadingNumber(said)
	switch {
	case count <= 1 && s.pieces[at].isNumeral():
		return strings.ReplaceAll(s.words[at], ",", ""), 1
	case count == 0:
		return s.loneDenominator(said)
	}
	for _, width := range widths[:count] {
		used += width
	}
	digits, _ := value.FloatPrec()
	if value.IsInt() || !slices.ContainsFunc(said[:count], s.numbers.IsDecimalMark) {
		return value.RatString(), used
	}
	return value.FloatString(digits), used
}

// numberWords gives the words that a number at a piece may have, with a fraction such as 1/2 as one, and how many pieces each is.
func (s *scanner) numberWords(at int) (said []string, widths []int) {
	for i := at; i < min(len(s.words), at+longestNumber) && s.numbers.IsQuantityWord(s.words[i]); {
		word, width := s.words[i], 1
		if s.role(i+1) == "root" && i > at {
			break // "two third root of 8"
		}
		if s.isProperFraction(i) {
			word, width = strings.Join(s.words[i:i+3], ""), 3
		}
		said, widths, i = append(said, word), append(widths, width), i+width
	}
	return said, widths
}

func (s *scanner) isProperFraction(at int) bool {
	if at+2 >= len(s.words) || s.words[at+1] != "/" {
		return false
	}
	top, _ := strconv.Atoi(s.words[at])
	bottom, _ := strconv.Atoi(s.words[at+2])
	return 0 < top && top < bottom && !s.pieces[at+1].spaced
}

// loneDenominator reads the "third" of "the third of 99".
func (s *scanner) loneDenominator(said []string) (text string, used int) {
	if under, used := s.numbers.LeadingOrdinal(said); used == 1 && under > 2 {
		return big.NewRat(1, int64(under)).RatString(), 1
	}
	return "", 0
}

// ordinal reads "fourth", "twenty first" or "4th", which is two pieces.
func (s *scanner) ordinal(at int) (value, used int) {
	if at+1 < len(s.words) && s.numbers.IsOrdinalEnding(s.words[at+1]) {
		if value, ok := s.numbers.ReadOrdinal([]string{s.words[at] + s.words[at+1]}); ok {
			return value, 2
		}
	}
	return s.numbers.LeadingOrdinal(s.words[at:])
}
