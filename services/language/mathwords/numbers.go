package mathwords

import (
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"pipit/services/language/quantity"
)

// longestNumber is in words.
const longestNumber = 16

// cardinal reads the longest whole or decimal number at the start of the words.
func cardinal(words []string) (text string, used int) {
	if len(words) == 0 {
		return "", 0
	}
	if (piece{text: words[0]}).isNumeral() {
		return scaledNumeral(words)
	}
	if _, ok := quantity.Number(words[:1]); !ok && words[0] != "a" && words[0] != "point" {
		return "", 0
	}
	for used = min(len(words), longestNumber); used > 0; used-- {
		value, ok := quantity.Number(words[:used])
		// Fractions are read apart, since a float cannot hold a third.
		if ok && value < 1<<53 && (value == math.Trunc(value) || slices.Contains(words[:used], "point")) {
			return strconv.FormatFloat(value, 'f', -1, 64), used
		}
	}
	return "", 0
}

// scaledNumeral reads "1,200", "2.5 million" or "1 million two hundred", keeping every digit.
func scaledNumeral(words []string) (text string, used int) {
	text = strings.ReplaceAll(words[0], ",", "")
	if len(words) == 1 || !(piece{text: words[1]}).isWord() || strings.Contains(text, "e") {
		return text, 1
	}
	scale, _ := quantity.Number(words[1:2])
	value, ok := new(big.Rat).SetString(text)
	if !ok || scale < 100 {
		return text, 1
	}
	value.Mul(value, new(big.Rat).SetFloat64(scale))
	used = 2
	if rest, more := cardinal(words[2:]); more > 0 && !strings.Contains(rest, "e") {
		if addend, ok := new(big.Rat).SetString(rest); ok && addend.Cmp(new(big.Rat).SetFloat64(scale)) < 0 {
			value.Add(value, addend)
			used += more
		}
	}
	digits, _ := value.FloatPrec()
	return value.FloatString(digits), used
}

// ordinal reads "fourth", "twenty first" or "4th", which is two pieces.
func ordinal(words []string) (value, used int) {
	if len(words) > 1 {
		if value, ok := quantity.Ordinal([]string{words[0] + words[1]}); ok && slices.Contains([]string{"st", "nd", "rd", "th"}, words[1]) {
			return value, 2
		}
		if value, ok := quantity.Ordinal(words[:2]); ok {
			return value, 2
		}
	}
	if len(words) > 0 {
		if value, ok := quantity.Ordinal(words[:1]); ok {
			return value, 1
		}
	}
	return 0, 0
}

// denominator reads "half", "thirds" or "quarter".
func denominator(words []string) (int64, bool) {
	if len(words) == 0 || len(words) > 1 && words[1] == "root" {
		return 0, false
	}
	if part, ok := quantity.Number([]string{"one", words[0]}); ok && part < 1 {
		return int64(math.Round(1 / part)), true
	}
	value, ok := quantity.Ordinal([]string{strings.TrimSuffix(words[0], "s")})
	return int64(value), ok && value > 2
}

// fraction reads "three quarters", "a fifth" or "half".
func fraction(words []string) (value *big.Rat, used int) {
	if len(words) == 0 {
		return nil, 0
	}
	count, used := cardinal(words)
	if used == 0 {
		count = "1"
		if words[0] == "a" || words[0] == "an" {
			used = 1
		}
	}
	top, err := strconv.ParseInt(count, 10, 64)
	if under, ok := denominator(words[used:]); ok && err == nil {
		return big.NewRat(top, under), used + 1
	}
	return nil, 0
}

// number reads a cardinal, a fraction, or one with the other.
func number(words []string) (text string, used int) {
	if value, used := fraction(words); used > 0 {
		return value.RatString(), used
	}
	text, used = cardinal(words)
	whole, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return text, used
	}
	var part *big.Rat
	var more int
	switch rest := words[used:]; {
	case len(rest) > 1 && rest[0] == "and":
		part, more = fraction(rest[1:])
		more++
	case len(rest) > 2 && rest[1] == "/": // 1 1/2
		top, _ := strconv.ParseInt(rest[0], 10, 64)
		if bottom, _ := strconv.ParseInt(rest[2], 10, 64); 0 < top && top < bottom {
			part, more = big.NewRat(top, bottom), 3
		}
	}
	if part == nil {
		return text, used
	}
	return part.Add(part, big.NewRat(whole, 1)).RatString(), used + more
}
