package when

import (
	"math"
	"slices"
	"strings"
	"time"

	"pipit/services/language/quantity"
)

type dateKind int

const (
	noDate     dateKind = iota
	fromToday           // day counts from today
	onCalendar          // the year or the month may be left out
	twoWays             // 3/4
)

// lastDay stands for the day that ends a month, whichever that is.
const lastDay = -1

type date struct {
	kind             dateKind
	year, month, day int
}

// period is a run of days: a calendar week, month or year, a weekend, or the next so many days.
type period struct {
	unit  Unit
	ahead int // 0 for this one, 1 for the next; with Day, how many days
	month int // by name
	year  int // of that month, if it was said
}

// weekend is a unit of periods only.
const weekend Unit = -1

var (
	months   = []string{"january", "february", "march", "april", "may", "june", "july", "august", "september", "october", "november", "december"}
	holidays = []struct {
		name       string
		month, day int
	}{
		{"christmas eve", 12, 24}, {"christmas", 12, 25}, {"new year eve", 12, 31}, {"new years eve", 12, 31}, {"new year", 1, 1}, {"new years", 1, 1},
		{"halloween", 10, 31}, {"valentine", 2, 14}, {"valentines", 2, 14}, {"end of the year", 12, 31}, {"end of this year", 12, 31},
	}
	nearDays = []struct {
		name  string
		ahead int
	}{{"today", 0}, {"tomorrow", 1}, {"yesterday", -1}, {"day after tomorrow", 2}, {"day before yesterday", -2}}
)

func readDate(said words, w *When) (words, bool) {
	if w.date.kind != noDate {
		return nil, false
	}
	d, rest, ok := readNamedDay(said)
	if !ok {
		d, rest, ok = readFiguredDate(said)
	}
	if !ok {
		d, rest, ok = readMonthAndDay(said)
	}
	if ok {
		w.date, w.Bare = d, false
		return rest, true
	}
	if rest, ok := said.take("last day", "end"); ok && rest.namesMonth() {
		w.date, w.Bare = date{kind: onCalendar, day: lastDay}, false
		return rest, true
	}
	if rest, ok := said.take("first day", "start", "beginning"); ok && rest.namesMonth() {
		w.date, w.Bare = date{kind: onCalendar, day: 1}, false
		return rest, true
	}
	n, rest, ok := said.ordinal()
	if afterThe, is := said.take("on the"); is && !ok {
		n, rest, ok = afterThe.dayOfMonth()
		w.Bare = false
	}
	if more, joined := rest.take("and on the", "and the", "and"); joined {
		if also, afterAlso, is := more.ordinal(); is {
			w.alsoOn, rest = also, afterAlso
		}
	}
	w.date = date{kind: onCalendar, day: n}
	return rest, ok
}

// namesMonth is for what follows "the end": "of the month", "of every month", "of March".
func (w words) namesMonth() bool {
	rest, ok := w.take("of", "in")
	name := rest.skip("the").skip("this", "next", "last", "every").at(0)
	return ok && (name == "month" || slices.Contains(months, name))
}

func readNamedDay(said words) (date, words, bool) {
	for _, near := range nearDays {
		if rest, ok := said.take(near.name); ok {
			return date{kind: fromToday, day: near.ahead}, rest, true
		}
	}
	for _, holiday := range holidays {
		if rest, ok := said.take(holiday.name); ok {
			return date{kind: onCalendar, month: holiday.month, day: holiday.day}, rest.skip("day"), true
		}
	}
	return date{}, nil, false
}

// readFiguredDate reads "2027-01-03", "12/25" and "25.12.2027".
func readFiguredDate(said words) (date, words, bool) {
	word := said[0]
	if !isDigit(word[0]) || strings.Contains(word, ":") {
		return date{}, nil, false
	}
	fields := strings.FieldsFunc(word, func(r rune) bool { return r == '/' || r == '-' || r == '.' })
	if len(fields) != 3 && (len(fields) != 2 || !strings.Contains(word, "/")) {
		return date{}, nil, false
	}
	var n [3]int
	for i, field := range fields {
		var ok bool
		if n[i], ok = digits(field); !ok {
			return date{}, nil, false
		}
	}
	d := date{onCalendar, n[2], n[0], n[1]}
	switch {
	case len(fields[0]) == 4:
		d = date{onCalendar, n[0], n[1], n[2]}
	case n[0] > 12:
		d.month, d.day = n[1], n[0]
	case n[1] <= 12 && n[0] != n[1]:
		d.kind = twoWays
	}
	if len(fields) == 3 && d.year < 100 {
		d.year += 2000
	}
	return d, said[1:], d.month >= 1 && d.month <= 12 && d.day >= 1 && d.day <= 31
}

func (w words) dayOfMonth() (int, words, bool) {
	if n, rest, ok := w.ordinal(); ok {
		return n, rest, true
	}
	n, rest, ok := w.number()
	return n, rest, ok && n >= 1 && n <= 31
}

// readMonthAndDay reads "june the 5th" and "fifth of june", with or without a year.
func readMonthAndDay(said words) (d date, rest words, ok bool) {
	d.kind = onCalendar
	if d.month = slices.Index(months, said[0]) + 1; d.month > 0 {
		d.day, rest, ok = said[1:].skip("the").dayOfMonth()
	} else if d.day, rest, ok = said.dayOfMonth(); ok {
		rest = rest.skip("of")
		d.month = slices.Index(months, rest.at(0)) + 1
		rest, ok = rest.from(1), d.month > 0
	}
	if year, afterYear, isYear := readYear(rest); ok && isYear {
		d.year, rest = year, afterYear
	}
	return d, rest, ok
}

func readYear(said words) (int, words, bool) {
	if year, ok := digits(said.at(0)); ok {
		return year, said[1:], year >= 1600 && year <= 2999
	}
	century := 2000
	rest, ok := said.take("two thousand and", "two thousand", "twenty")
	if !ok {
		century = 1900
		rest, ok = said.take("nineteen")
	}
	year, rest, isNumber := rest.number()
	return century + year, rest, ok && isNumber && year < 100 && (year >= 10 || said[0] == "two")
}

func unitNamed(word string) Unit {
	switch strings.TrimSuffix(word, "s") {
	case "day":
		return Day
	case "week":
		return Week
	case "month":
		return Month
	case "year":
		return Year
	case "weekend":
		return weekend
	}
	return 0
}

// readPeriod reads "next week", "the weekend", "the next two weeks" and "in March".
func readPeriod(said words, w *When) (words, bool) {
	if w.period.unit != 0 {
		return nil, false
	}
	if month := slices.Index(months, said.at(1)) + 1; month > 0 && slices.Contains([]string{"in", "for", "of", "till", "during", "starting"}, said[0]) {
		if _, _, isDate := readMonthAndDay(said[1:]); isDate {
			return nil, false
		}
		w.period, w.Bare = period{unit: Month, month: month}, w.Bare && said[0] == "of"
		w.starts, w.ends = w.starts || said[0] == "starting", w.ends || said[0] == "till"
		if year, afterYear, ok := readYear(said[2:]); ok {
			w.period.year = year
			return afterYear, true
		}
		return said[2:], true
	}
	rest, marked := said.take("rest of this", "rest of the", "this coming", "this", "the", "coming", "next", "following", "last")
	switch said[0] {
	case "next", "following":
		w.period.ahead = 1
	case "last":
		w.period.ahead = -1
	}
	if count, afterCount, ok := rest.number(); ok && w.period.ahead == 1 {
		unit := unitNamed(afterCount.at(0))
		if unit < Day || unit > Month {
			return nil, false
		}
		w.period, w.Bare = period{unit: Day, ahead: count * []int{Day: 1, Week: 7, Month: 31}[unit]}, false
		return afterCount[1:], true
	}
	w.period.unit = unitNamed(rest.at(0))
	if w.period.unit == 0 || w.period.unit == Day || strings.HasSuffix(rest[0], "s") || !marked && w.period.unit != weekend {
		return nil, false
	}
	w.Bare = w.Bare && (!marked || said[0] == "the")
	return rest[1:], true
}

// readShift reads "now", "in ten minutes", "two weeks from" (a day), "the day before" (one) and "three days ago".
func readShift(said words, w *When) (words, bool) {
	if w.shift.said {
		return nil, false
	}
	if rest, ok := said.take("now", "right now"); ok {
		w.shift.said = true
		return rest, true
	}
	rest, before := said.take("in about", "in another", "in", "after", "within")
	if said[0] == "day" && (said.at(1) == "before" || said.at(1) == "after") && said.from(2).startsWithDay() {
		rest = append(words{"a"}, said...)
	}
	length, rest, ok := readLength(rest)
	if !ok {
		return nil, false
	}
	if named, earlier := rest.take("before"); earlier && named.startsWithDay() {
		length, rest, w.Bare = length.back(), named, false
	} else if named, later := rest.take("after"); later && named.startsWithDay() {
		rest = named
	}
	rest, after := rest.take("from now", "later", "time")
	if afterAgo, ago := rest.take("ago"); ago && !before && !after {
		length, rest, after = length.back(), afterAgo, true
	}
	w.shift, w.Bare = length, w.Bare && !before && !after
	return rest, true
}

func (s shift) back() shift { return shift{true, -s.exact, -s.days, -s.months} }

func (w words) startsWithDay() bool {
	if w = w.skip("the"); len(w) == 0 {
		return false
	}
	_, isDate := readDate(w, &When{})
	_, isWeekday := readWeekdays(w, &When{})
	return isDate || isWeekday
}

// readLength counts days and longer by the calendar, so that a change to summer time does not move them.
func readLength(said words) (shift, words, bool) {
	if rest, ok := said.take("a fortnight"); ok {
		return shift{said: true, days: 14}, rest, true
	}
	for end := min(len(said), 10); end > 1; end-- {
		last := said[end-1]
		if last != "half" && !slices.Contains(lengthUnits, strings.TrimSuffix(last, "s")) {
			continue
		}
		if unit := unitNamed(last); unit > 0 {
			count, ok := quantity.Number(said[:end-1])
			if only, is := said[:end-1].take("a couple of", "a couple"); is && len(only) == 0 {
				count, ok = 2, true
			} else if end == 2 && said[0] == "a" {
				count, ok = 1, true
			}
			if n := int(count); ok && count == math.Trunc(count) && n > 0 && count <= 100_000 {
				return shift{said: true, days: n * []int{Day: 1, Week: 7, Year: 0}[unit], months: n * []int{Month: 1, Year: 12}[unit]}, said[end:], true
			}
		}
		if seconds, ok := quantity.Duration(said[:end]); ok && seconds > 0 && seconds < 1e9 {
			return shift{said: true, exact: time.Duration(seconds) * time.Second}, said[end:], true
		}
	}
	return shift{}, nil, false
}

var lengthUnits = []string{"", "sec", "second", "m", "min", "minute", "h", "hr", "hour", "day", "week", "month", "year"}
