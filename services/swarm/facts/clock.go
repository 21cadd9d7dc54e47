package facts

import (
	"strconv"
	"strings"
)

// A time of day is read as a number of hours on a twelve-hour clock, so that "9:30",
// "half past nine" and "las nueve y media" are all 9.5.

const (
	morning   = "am"
	afternoon = "pm"
)

func clockTime(ts tokens, hours float64) token {
	time := ts.merged(hours)
	switch {
	case hours >= 13:
		time.values[0] -= 12
		time.terms = append(time.terms, term{meaning: afternoon, certain: true, written: time.written})
	case hours < 1:
		time.values[0] += 12
	}
	return time
}

// writtenClock reads "17:45", and "5.45" after "at".
func (v *vocabulary) writtenClock(ts tokens, i int) (token, bool) {
	before, after, found := strings.Cut(ts[i].text, ":")
	if !found && v.Clock.At.has(ts.at(i-1).text) && ts.at(i+1).unit() == "" {
		before, after, _ = strings.Cut(ts[i].text, ".")
	}
	hour, hourErr := strconv.Atoi(before)
	minute, minuteErr := strconv.Atoi(after)
	if hourErr != nil || minuteErr != nil || len(after) != 2 || hour > 24 || minute > 59 {
		return token{}, false
	}
	time := clockTime(ts[i:i+1], float64(hour)+float64(minute)/60)
	if hour < 12 {
		time.terms = append(time.terms, term{meaning: morning}) // as it is on a 24-hour clock
	}
	if !found { // it may be a price all the same
		time.values = append(time.values, v.numeralValues(ts[i].text)...)
	}
	return time, true
}

func (v *vocabulary) partOfHour(t token) (float64, bool) {
	switch {
	case v.Clock.Half.has(t.text):
		return 0.5, true
	case v.Clock.Quarter.has(t.text):
		return 0.25, true
	}
	return 0, false
}

// minutes gives "half", "quarter" or a number of minutes as a part of an hour.
func (v *vocabulary) minutes(t token) (float64, bool) {
	if part, ok := v.partOfHour(t); ok {
		return part, true
	}
	if t.isNumber() && t.isWholeWithin(1, 59) {
		return t.values[0] / 60, true
	}
	return 0, false
}

// readMinutesFirst reads "twenty past nine", "a quarter to five" and "at ten to five", but not "from ten to five".
func (v *vocabulary) readMinutesFirst(ts tokens, i int) (token, int) {
	part, ok := v.minutes(ts[i])
	link, hour := ts.at(i+1).text, ts.at(i+2)
	if !ok || !hour.isWholeWithin(1, 12) {
		return token{}, 0
	}
	switch {
	case v.Clock.Past.has(link):
		return clockTime(ts[i:i+3], hour.values[0]+part), 3
	case v.Clock.To.has(link) && (v.Clock.Quarter.has(ts[i].text) || v.Clock.At.has(ts.at(i-1).text)):
		return clockTime(ts[i:i+3], hour.values[0]-part), 3
	}
	return token{}, 0
}

// readHourFirst reads "nine thirty", "las nueve y veinte" and "las cinco menos cuarto".
func (v *vocabulary) readHourFirst(ts tokens, i int) (token, int) {
	hour, next := ts[i], ts.at(i+1)
	if !hour.isWholeWithin(1, 12) {
		return token{}, 0
	}
	if hour.isNumber() && !next.isNumeral() && next.isWholeWithin(10, 59) && ts.at(i+2).unit() == "" {
		return clockTime(ts[i:i+2], hour.values[0]+next.values[0]/60), 2
	}
	part, ok := v.minutes(ts.at(i + 2))
	if !ok || v.language != Spanish || !v.Clock.At.has(ts.at(i-1).text) {
		return token{}, 0
	}
	switch {
	case v.Clock.And.has(next.text):
		return clockTime(ts[i:i+3], hour.values[0]+part), 3
	case v.Clock.Less.has(next.text):
		return clockTime(ts[i:i+3], hour.values[0]-part), 3
	}
	return token{}, 0
}
