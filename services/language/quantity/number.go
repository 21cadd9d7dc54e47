// Package quantity reads numbers and lengths of time, as they are typed and as a recogniser writes them.
// Each function takes lower-case words without punctuation around them, and reads all of them or none.
package quantity

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// Number reads "1,200", "2.5", "1 1/2", "two hundred and five", "minus three point five" or "one and a half".
func Number(said []string) (float64, bool) {
	if len(said) > 1 && (said[0] == "minus" || said[0] == "negative") {
		value, ok := unsigned(said[1:])
		return -value, ok && value >= 0
	}
	return unsigned(said)
}

func unsigned(said []string) (float64, bool) {
	if value, ok := decimal(said); ok {
		return value, true
	}
	if value, ok := scaled(said); ok {
		return value, true
	}
	// A fraction ends the number: alone, or after a whole part.
	for at := max(len(said)-2, 0); at < len(said); at++ {
		part, ok := fraction(said[at:])
		if !ok {
			continue
		}
		if at == 0 {
			return part, true
		}
		lead, joined := said[:at], said[at-1] == "and"
		if joined {
			lead = lead[:at-1]
		}
		if value, ok := whole(lead); ok && part < 1 && value >= 0 && (joined || strings.Contains(said[at], "/")) {
			return value + part, true
		}
	}
	return 0, false
}

// scaled reads "two point five million" and "one and a half thousand".
func scaled(said []string) (float64, bool) {
	if len(said) < 3 {
		return 0, false
	}
	lead, scale := said[:len(said)-1], english().numbers[said[len(said)-1]]
	if slices.Equal(lead, []string{"half", "a"}) {
		lead = lead[:1]
	}
	if scale < 1000 || english().numbers[lead[len(lead)-1]] >= 1000 {
		return 0, false
	}
	value, ok := unsigned(lead)
	return math.Round(value*scale*1000) / 1000, ok && value < 1000 && value != math.Trunc(value)
}

func fraction(said []string) (float64, bool) {
	if len(said) == 1 {
		if over, under, found := strings.Cut(said[0], "/"); found {
			top, topOK := numeral(over)
			bottom, bottomOK := numeral(under)
			return top / max(bottom, 1), topOK && bottomOK && bottom >= 1
		}
		value, ok := map[string]float64{"half": 0.5, "quarter": 0.25, "½": 0.5, "¼": 0.25, "¾": 0.75}[said[0]]
		return value, ok
	}
	count, ok := whole(said[:1])
	if said[0] == "a" || said[0] == "an" {
		count, ok = 1, true
	}
	under, isPart := english().parts[said[1]]
	return count / max(under, 1), ok && isPart
}

func decimal(said []string) (float64, bool) {
	at := slices.Index(said, "point")
	if at < 0 {
		return whole(said)
	}
	value, ok := whole(said[:at])
	digits := ""
	for _, word := range said[at+1:] {
		digit, known := whole([]string{word})
		if !known && word != "oh" || digit < 0 || digit > 9 {
			if digit, known = whole(said[at+1:]); !known || digit < 0 || digit > 99 { // "point twenty five"
				return 0, false
			}
			digits = strconv.Itoa(int(digit))
			break
		}
		digits += strconv.Itoa(int(digit))
	}
	value, err := strconv.ParseFloat(strconv.FormatFloat(value, 'f', -1, 64)+"."+digits, 64)
	return value, (ok || at == 0) && digits != "" && err == nil
}

func numeral(word string) (float64, bool) {
	if strings.Trim(word, "-0123456789.,") != "" {
		return 0, false
	}
	integer, _, _ := strings.Cut(word, ".")
	groups := strings.Split(strings.TrimPrefix(integer, "-"), ",")
	for _, group := range groups[1:] {
		if len(group) != 3 || len(groups[0]) > 3 || strings.Trim(groups[0], "0") == "" { // "1,5" is not fifteen, nor "0,500" five hundred
			return 0, false
		}
	}
	value, err := strconv.ParseFloat(strings.ReplaceAll(integer, ",", "")+word[len(integer):], 64)
	return value, err == nil
}

func whole(said []string) (float64, bool) {
	if len(said) == 0 {
		return 0, false
	}
	numbers := english().numbers
	if value, ok := numeral(said[0]); ok {
		if len(said) == 2 && numbers[said[1]] >= 100 { // "2.5 million"
			return value * numbers[said[1]], true
		}
		return value, len(said) == 1
	}
	if len(said) == 2 && said[1] == "dozen" {
		count, ok := numbers[said[0]]
		return max(count, 1) * 12, ok && count > 0 || said[0] == "a"
	}
	var total, group float64
	lastScale := math.Inf(1)
	room := 1000.0 // the next word must be less than this: "twenty one" is a number, "one twenty" is not
	for i, word := range said {
		value, known := numbers[word]
		switch more := i+1 < len(said); {
		case word == "a" && i == 0 && more && numbers[said[1]] >= 100:
			group = 1
		case word == "and" && more && i > 0 && room >= 100 && said[i-1] != "and":
		case !known || value == 0 && len(said) > 1:
			return 0, false
		case value == 100 && group < 100:
			group, room = max(group, 1)*100, 100
		case value > 100 && (i == 0 || group > 0) && value*max(group, 1) < lastScale:
			total, group, room, lastScale = total+max(group, 1)*value, 0, 1000, value
		case value >= 1e6 && total > 0 && (total < value || total == value && group == 0): // "five thousand million"
			total, group, room, lastScale = (total+group)*value, 0, 1000, value
		case value >= min(room, 100):
			return 0, false
		case value >= 20:
			group, room = group+value, 10
		default:
			group, room = group+value, 0
		}
	}
	return total + group, true
}

// Ordinal reads "3rd", "third" or "twenty first".
func Ordinal(said []string) (int, bool) {
	if len(said) == 0 {
		return 0, false
	}
	last := said[len(said)-1]
	if digits := strings.TrimRight(last, "stndrh"); len(said) == 1 && len(last)-len(digits) == 2 {
		if value, err := strconv.Atoi(digits); err == nil {
			return value, value > 0
		}
	}
	value, ok := english().ordinals[last]
	if len(said) == 1 {
		return int(value), ok
	}
	tens := english().numbers[said[0]]
	return int(tens + value), ok && len(said) == 2 && value < 10 && tens >= 20 && tens < 100
}
