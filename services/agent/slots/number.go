package slots

import (
	"regexp"
	"strconv"
	"strings"

	"pipit/services/agent/words"
)

var numeral = regexp.MustCompile(`^-?(\d{1,3}(,\d{3})+|\d*)(\.\d+)?$`)

// Number reads "1,200", "2.5" or "two hundred and five".
func Number(said []string) (float64, bool) {
	if len(said) == 1 && numeral.MatchString(said[0]) {
		value, err := strconv.ParseFloat(strings.ReplaceAll(said[0], ",", ""), 64)
		return value, err == nil
	}
	var total, group float64
	room := 1000.0 // the next word must be less than this: "twenty one" is a number, "one twenty" is not
	for i, word := range said {
		value, known := words.English().Numbers[word]
		switch more := i+1 < len(said); {
		case word == "a" && i == 0 && more && words.English().Numbers[said[1]] >= 100:
			group = 1
		case word == "and" && more && i > 0 && room >= 100:
		case !known:
			return 0, false
		case value == 100 && group < 100:
			group, room = max(group, 1)*100, 100
		case value > 100 && (total == 0 || total > value*group):
			total, group, room = total+max(group, 1)*value, 0, 1000
		case value >= min(room, 100):
			return 0, false
		case value >= 20:
			group, room = group+value, 10
		default:
			group, room = group+value, 0
		}
	}
	return total + group, len(said) > 0
}
