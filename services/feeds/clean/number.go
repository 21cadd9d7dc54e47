// Package clean reads numbers and times as people and programs write them.
// What can be read in two ways is an error, unless a Format settles it.
package clean

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// The decimal marks.
const (
	Point = "point"
	Comma = "comma"
)

var errEmpty = errors.New("there is no value")

// Number reads "$1,234.50", "1.234,5 €", "(12)" or "21.5 °C". With no decimal mark given, the text must show it.
func Number(text, decimal string) (float64, error) {
	if decimal != Comma && isPlain(text) {
		if value, err := strconv.ParseFloat(text, 64); err == nil {
			return value, nil
		}
	}
	digits, negative, err := bare(text)
	if err != nil {
		return 0, err
	}
	if decimal == "" {
		var open bool
		if decimal, open = markOf(digits); open && strings.Contains(digits, ",") {
			return 0, fmt.Errorf("%q could have a decimal comma or a thousands comma: set decimal to comma or point", text)
		}
	}
	mark, group := ".", ","
	if decimal == Comma {
		mark, group = ",", "."
	}
	whole, fraction, hasFraction := strings.Cut(digits, mark)
	if whole = strings.ReplaceAll(whole, group, " "); strings.Contains(whole, " ") {
		if !wellGrouped(whole) {
			return 0, fmt.Errorf("%q is not a number with a decimal %s", text, map[string]string{".": Point, ",": Comma}[mark])
		}
		whole = strings.ReplaceAll(whole, " ", "")
	}
	if hasFraction {
		whole += "." + fraction
	}
	value, err := strconv.ParseFloat(whole, 64)
	if err != nil || !isPlain(whole) {
		return 0, notNumber(text)
	}
	if negative {
		value = 0 - value
	}
	return value, nil
}

// DecimalOf gives the decimal mark that a number shows. It is open if it has a mark that could be either, as "1,234" does.
func DecimalOf(text string) (decimal string, open bool) {
	if !strings.ContainsAny(text, ".,") {
		return "", false
	}
	digits, _, err := bare(text)
	if err != nil {
		return "", false
	}
	return markOf(digits)
}

// UnitOf gives the currency or unit that a number names. Marks such as a footnote's star are none.
func UnitOf(text string) string {
	digits, _, err := bare(text)
	if err != nil {
		return ""
	}
	isName := func(r rune) bool { return unicode.IsLetter(r) || unicode.Is(unicode.Sc, r) }
	return strings.TrimFunc(strings.Replace(text, digits, "", 1), func(r rune) bool { return !isName(r) })
}

func markOf(digits string) (decimal string, open bool) {
	last := strings.LastIndexAny(digits, ".,")
	if last < 0 {
		return "", false
	}
	this, other := Point, Comma
	if digits[last] == ',' {
		this, other = Comma, Point
	}
	switch before := digits[:last]; {
	case strings.IndexByte(before, digits[last]) >= 0:
		return other, false
	case len(digits)-last == 4 && !strings.ContainsAny(digits, "eE") && !strings.ContainsAny(before, "., ") && wellGrouped(before+" 000"):
		return "", true
	}
	return this, false
}

// wellGrouped takes "1 234 567", and India's "12 34 567".
func wellGrouped(whole string) bool {
	groups := strings.Split(whole, " ")
	for _, group := range groups[1:] {
		if len(group) != 2 && len(group) != 3 {
			return false
		}
	}
	return len(groups[0]) >= 1 && len(groups[0]) <= 3 && whole[0] != '0' && len(groups[len(groups)-1]) == 3
}

func notNumber(text string) error { return fmt.Errorf("%q is not a number", text) }

// isPlain keeps out what ParseFloat takes beyond decimals: hexadecimal, "inf" and "nan".
func isPlain(text string) bool {
	for i := range len(text) {
		if c := text[i]; !isDigit(c) && c != '.' && c != '-' && c != '+' && c != 'e' && c != 'E' {
			return false
		}
	}
	return true
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

// bare takes the sign, currency and unit off a number, and makes every space or apostrophe in it a space.
func bare(text string) (digits string, negative bool, err error) {
	plain := strings.TrimSpace(strings.Map(func(r rune) rune {
		switch {
		case r == '\u2212' || r == '\u2013':
			return '-'
		case r == '\'' || r == '\u2019' || unicode.IsSpace(r):
			return ' '
		}
		return r
	}, width.Fold.String(text)))
	if plain == "" {
		return "", false, errEmpty
	}
	first, last := strings.IndexAny(plain, "0123456789"), strings.LastIndexAny(plain, "0123456789")
	if first < 0 {
		return "", false, notNumber(text)
	}
	if first > 0 && (plain[first-1] == '.' || plain[first-1] == ',') {
		first--
	}
	before, digits, after := plain[:first], plain[first:last+1], strings.TrimPrefix(plain[last+1:], ".")
	if after = strings.TrimPrefix(after, ",-"); strings.HasPrefix(plain[last+1:], ".-") { // a price of "12,-" is whole, not negative
		after = after[1:]
	}
	signs := strings.Count(before, "-")
	if strings.Contains(before, "(") && strings.Contains(after, ")") || strings.HasPrefix(strings.TrimSpace(after), "-") || strings.HasSuffix(after, "-") {
		signs++
	}
	if signs > 1 || !isCurrency(strings.Trim(before, "+-( ")) || after != " m" && after != " t" && !isUnit(strings.Trim(after, "-) ")) {
		return "", false, notNumber(text)
	}
	return digits, signs == 1, nil
}

// isCurrency takes "$", "US$", "EUR" and "kr", but no word such as "about" and no "<".
func isCurrency(text string) bool {
	letters := strings.TrimFunc(text, func(r rune) bool { return unicode.Is(unicode.Sc, r) || r == '\ufffd' })
	isCode := len(letters) == 3 || len(letters) < 3 && letters != text // and not the S of a sensor S1
	return slices.Contains([]string{"", "kr", "Rs", "R"}, letters) || isCode && strings.TrimFunc(letters, unicode.IsUpper) == ""
}

// isUnit takes a short word, unless it may be a multiplier: dropping the M of "1.2M" would be a wrong value.
func isUnit(text string) bool {
	switch word := strings.TrimSuffix(strings.ToLower(text), "."); word {
	case "k", "m", "b", "t", "bn", "mn", "mil", "mln", "bln", "tsd", "mio", "mrd", "e", "cr", "dr":
		return false
	default:
		if slices.Contains([]string{"thousand", "million", "billion", "trillion", "lakh", "crore"}, strings.TrimSuffix(word, "s")) {
			return false
		}
	}
	if first, _ := utf8.DecodeRuneInString(text); text == "MM" || unicode.IsNumber(first) || strings.ContainsRune("千万萬億亿만억", first) {
		return false
	}
	return len(text) <= 12 && !strings.ContainsAny(text, " (?")
}
