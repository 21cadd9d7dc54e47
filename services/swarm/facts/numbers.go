package facts

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"pipit/services/language"
)

// longestNumber is in words.
const longestNumber = 14

// readNumber reads the number that starts at a position, in figures or in words.
func (v *vocabulary) readNumber(ts tokens, i int) (token, int) {
	first := ts[i]
	if first.isNumeral() {
		return v.readNumeral(ts, i)
	}
	if values, ok := v.Doubtful[first.text]; ok && v.scaleOf(ts.at(i+1)) == 0 {
		first.values, first.doubtful = values, true
		return first, 1
	}
	if value, ok := v.Amounts[first.text]; ok {
		return ts[i : i+1].merged(value), 1
	}
	words := ts[i:min(i+longestNumber, len(ts))].texts()
	for length := len(words); length > 0; length-- {
		if value, ok := v.spelled(words[:length]); ok {
			number := ts[i : i+length].merged(value)
			followsDeterminer := v.Pronoun.After.has(ts.at(i-1).text) || v.Pronoun.After.has(ts.at(i-2).text)
			number.doubtful = v.Pronoun.Word.has(number.text) && followsDeterminer
			return number, length
		}
	}
	return token{}, 0
}

func (v *vocabulary) spelled(words []string) (float64, bool) {
	if v.language == Spanish {
		return v.spelledInSpanish(words)
	}
	// A time of day and a sign are read later, in the same way for both languages.
	readLater := func(word string) bool { return v.Clock.Half.has(word) || v.Clock.Quarter.has(word) }
	if len(words) > 1 && (slices.ContainsFunc(words, readLater) || len(v.terms[words[0]]) > 0) {
		return 0, false
	}
	if value, ok := language.English().ReadNumber(words); ok {
		return value, true
	}
	rank, ok := language.English().ReadOrdinal(words)
	return float64(rank), ok
}

// spelledInSpanish reads "dos mil trescientos cuarenta y cinco", "mil millones" or "tercera".
func (v *vocabulary) spelledInSpanish(words []string) (float64, bool) {
	if rank, ok := v.Ordinals[words[0]]; ok {
		return rank, len(words) == 1
	}
	var millions, group float64
	room := 1000.0 // the next word must be less than this: "treinta y dos" is a number, "dos treinta" is not
	for i, word := range words {
		value, known := v.Numbers[word]
		switch {
		case v.Clock.And.has(word) && room == 10 && i+1 < len(words):
		case !known:
			return 0, false
		case value >= 1e6:
			millions, group, room = millions+max(group, 1)*value, 0, 1000
		case value == 1000 && group < 1000:
			group, room = max(group, 1)*value, 1000
		case value == 12 && word != "doce": // dozens
			group, room = max(group, 1)*value, 0
		case value >= room:
			return 0, false
		case value >= 100:
			group, room = group+value, 100
		case value >= 30:
			group, room = group+value, 10
		default:
			group, room = group+value, 0
		}
	}
	return millions + group, true
}

// scaleOf gives the value of "hundred", "million" and the like, or 0.
func (v *vocabulary) scaleOf(t token) float64 {
	value, ok := v.spelled([]string{t.text})
	isPowerOfTen := math.Pow10(int(math.Round(math.Log10(value)))) == value
	if ok && !t.isNumeral() && value >= 100 && isPowerOfTen {
		return value
	}
	return 0
}

// readNumeral also takes the words of "2.5 million" and "3 mil millones".
func (v *vocabulary) readNumeral(ts tokens, i int) (token, int) {
	if clock, ok := v.writtenClock(ts, i); ok {
		return clock, 1
	}
	values, length := v.numeralValues(ts[i].text), 1
	for ; v.scaleOf(ts.at(i+length)) > 0; length++ {
		for j := range values {
			values[j] *= v.scaleOf(ts[i+length])
		}
	}
	return ts[i : i+length].merged(values...), length
}

// numeralValues tells a decimal mark from a thousands mark. Spanish is written with either
// convention, so its "1,500" has both readings.
func (v *vocabulary) numeralValues(numeral string) []float64 {
	numeral = strings.TrimRight(numeral, "stndrh")
	digitsOf := func(text string) string {
		return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r < '0' || r > '9' }), "")
	}
	whole, _ := strconv.ParseFloat(digitsOf(numeral), 64)
	last := strings.LastIndexAny(numeral, ".,")
	if last < 0 {
		return []float64{whole}
	}
	mark, before, after := numeral[last:last+1], numeral[:last], numeral[last+1:]
	decimal, _ := strconv.ParseFloat(digitsOf(before)+"."+digitsOf(after), 64)
	switch {
	case strings.Contains(before, mark):
		return []float64{whole}
	case len(after) != 3 || len(before) > 3 || before == "0":
		return []float64{decimal}
	case v.language == English && mark == ".":
		return []float64{decimal}
	case v.language == Spanish && mark == ",":
		return []float64{decimal, whole}
	}
	return []float64{whole}
}

// readHalf reads "two and a half", "an hour and a half" and "dos horas y media".
func (v *vocabulary) readHalf(ts tokens, i int) (token, int) {
	if len(ts[i].values) == 0 {
		return token{}, 0
	}
	next := i + 1
	if ts.at(next).unit() != "" {
		next++
	}
	if !v.Clock.And.has(ts.at(next).text) {
		return token{}, 0
	}
	if next++; ts.at(next).doubtful && ts.at(next).isWholeWithin(1, 1) {
		next++ // the article
	}
	part, ok := v.partOfHour(ts.at(next))
	if !ok {
		return token{}, 0
	}
	return ts[i : next+1].merged(ts[i].values[0] + part), next + 1 - i
}

// readYear reads "nineteen eighty-four".
func (v *vocabulary) readYear(ts tokens, i int) (token, int) {
	century, rest := ts[i], ts.at(i+1)
	if century.isNumeral() || rest.isNumeral() || !century.isWholeWithin(13, 20) || !rest.isWholeWithin(10, 99) {
		return token{}, 0
	}
	return ts[i : i+2].merged(100*century.values[0] + rest.values[0]), 2
}
