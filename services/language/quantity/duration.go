package quantity

import (
	"math"
	"slices"
	"strings"
	"unicode"
)

// Duration reads "90s", "1h30m", "half an hour" or "two minutes and ten seconds", as whole seconds.
func Duration(said []string) (float64, bool) {
	said = apart(said)
	units := english().seconds
	total, lastUnit := 0.0, math.Inf(1)
	for len(said) > 0 {
		if total > 0 && said[0] == "and" {
			if said = said[1:]; len(said) == 2 && said[0] == "a" {
				if part, ok := fraction(said); ok { // "an hour and a half"
					return math.Round(total + part*lastUnit), true
				}
			}
		}
		at := slices.IndexFunc(said, func(word string) bool { return units[word] > 0 })
		if at < 0 {
			count, ok := whole(said) // "one hour twenty"
			return math.Round(total + count*60), ok && lastUnit == 3600 && count >= 5 && count < 60
		}
		count, ok := amount(said[:at])
		unit := units[said[at]]
		if !ok || count < 0 || unit >= lastUnit {
			return 0, false
		}
		total, lastUnit, said = total+count*unit, unit, said[at+1:]
	}
	return math.Round(total), !math.IsInf(lastUnit, 1)
}

// apart parts digits from letters, so that "1h30m" is four words.
func apart(said []string) []string {
	parted := make([]string, 0, len(said)+2)
	for _, word := range said {
		start, before := 0, rune(0)
		for i, r := range word {
			if unicode.IsDigit(before) && unicode.IsLetter(r) || unicode.IsLetter(before) && unicode.IsDigit(r) {
				parted, start = append(parted, word[start:i]), i
			}
			before = r
		}
		parted = append(parted, word[start:])
	}
	return parted
}

// amount reads what stands before a unit.
func amount(said []string) (float64, bool) {
	if last := len(said) - 1; last > 0 && (said[last] == "more" || said[last] == "extra") {
		said = said[:last]
	}
	phrase := strings.Join(said, " ")
	switch phrase {
	case "a", "an", "another":
		return 1, true
	case "a couple", "a couple of", "couple", "couple of":
		return 2, true
	}
	for _, ending := range []string{" of an", " of a", " an", " a"} {
		if part, found := strings.CutSuffix(phrase, ending); found {
			value, ok := Number(strings.Fields(part))
			return value, ok && value < 1
		}
	}
	return Number(said)
}
