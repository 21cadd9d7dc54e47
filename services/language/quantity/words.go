// Package quantity reads numbers, lengths of time and spoken digits, as they are typed and as a recogniser writes them.
// Its readers take lower-case words without punctuation around them.
package quantity

import (
	"io/fs"
	"math/big"
	"strconv"
	"strings"
	"sync"

	"pipit/services/language/lexicon"
)

// role is the part that a small word plays. numbers.txt has the words for each.
type role string

const (
	and           role = "and"
	article       role = "article"
	of            role = "of"
	point         role = "point"
	minus         role = "minus"
	plus          role = "plus"
	zeroDigit     role = "zero digit"
	couple        role = "couple"
	another       role = "another"
	more          role = "more"
	ordinalEnding role = "ordinal ending"
)

// meaning is all that one word can be: "second" is an ordinal and a unit.
type meaning struct {
	isCardinal                            bool
	cardinal, group, ordinal, denominator int64
	times, repeats, seconds               int64
	fraction                              *big.Rat
	role                                  role
}

// Reader reads the quantities of one language.
type Reader struct {
	words func() map[string]*meaning
}

// NewReader loads numbers.txt when it is first needed.
func NewReader(files fs.FS) *Reader {
	return &Reader{sync.OnceValue(func() map[string]*meaning {
		words := make(map[string]*meaning, 200)
		for row := range lexicon.Rows(files, "numbers.txt") {
			for _, word := range row.Ways {
				if words[word] == nil {
					words[word] = &meaning{}
				}
				words[word].add(row)
			}
		}
		return words
	})}
}

func (m *meaning) add(row lexicon.Row) {
	value, _ := strconv.ParseInt(row.Meaning, 10, 64)
	switch row.Section {
	case "cardinals":
		m.cardinal, m.isCardinal = value, true
	case "groups":
		m.group = value
	case "ordinals":
		m.ordinal = value
	case "denominators":
		m.denominator = value
	case "fractions":
		m.fraction, _ = new(big.Rat).SetString(row.Meaning)
	case "times":
		m.times = value
	case "repeats":
		m.repeats = value
	case "seconds":
		m.seconds = value
	case "roles":
		m.role = role(row.Meaning)
	}
}

var meaningless meaning

// at gives the meaning of a word by its index, which may be out of range.
func (r *Reader) at(said []string, index int) *meaning {
	if index >= 0 && index < len(said) {
		if found := r.words()[said[index]]; found != nil {
			return found
		}
	}
	return &meaningless
}

// without takes off the last word if it has the role, and is not the only one.
func (r *Reader) without(said []string, last role) []string {
	if end := len(said) - 1; end > 0 && r.at(said, end).role == last {
		return said[:end]
	}
	return said
}

func isDigit(b byte) bool { return b >= '0' && b <= '9' }

// IsQuantityWord reports whether a word can be part of a number or a length of time.
func (r *Reader) IsQuantityWord(word string) bool {
	return r.words()[word] != nil || word != "" && (isDigit(word[0]) || isDigit(word[len(word)-1]))
}

// IsOrdinalEnding is true of the "th" of "4th".
func (r *Reader) IsOrdinalEnding(letters string) bool {
	return r.at([]string{letters}, 0).role == ordinalEnding
}

// IsDecimalMark is true of "point" and of "2.5".
func (r *Reader) IsDecimalMark(word string) bool {
	return strings.Contains(word, ".") || r.at([]string{word}, 0).role == point
}
