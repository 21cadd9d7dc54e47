package slots

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"pipit/services/agent/words"
)

var (
	joinedUnit = regexp.MustCompile(`(\d)([a-z])`)
	joinedNext = regexp.MustCompile(`([a-z])(\d)`)
)

var fractions = map[string]float64{
	"a": 1, "an": 1, "half": 0.5, "half a": 0.5, "half an": 0.5, "a half": 0.5,
	"quarter of an": 0.25, "a quarter of an": 0.25, "a quarter": 0.25, "three quarters of an": 0.75,
	"a couple of": 2, "a couple": 2,
}

// Duration reads "90s", "1h30m", "half an hour" or "two minutes and ten seconds", as whole seconds.
func Duration(said []string) (float64, bool) {
	said = strings.Fields(joinedNext.ReplaceAllString(joinedUnit.ReplaceAllString(strings.Join(said, " "), "$1 $2"), "$1 $2"))
	total, lastUnit := 0.0, math.Inf(1)
	for len(said) > 0 {
		if total > 0 && slices.Equal(said, []string{"and", "a", "half"}) {
			return math.Round(total + lastUnit/2), true
		}
		if total > 0 && said[0] == "and" {
			said = said[1:]
		}
		at := slices.IndexFunc(said, func(word string) bool { return words.English().Seconds[word] > 0 })
		if at < 0 {
			return 0, false
		}
		count, ok := amount(said[:at])
		unit := words.English().Seconds[said[at]]
		if !ok || unit >= lastUnit {
			return 0, false
		}
		total, lastUnit, said = total+count*unit, unit, said[at+1:]
	}
	return math.Round(total), !math.IsInf(lastUnit, 1)
}

func amount(said []string) (float64, bool) {
	phrase := strings.Join(said, " ")
	if value, ok := fractions[phrase]; ok {
		return value, true
	}
	if whole, ok := strings.CutSuffix(phrase, " and a half"); ok {
		value, ok := Number(strings.Fields(whole))
		return value + 0.5, ok
	}
	return Number(said)
}
