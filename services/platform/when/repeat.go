package when

import (
	"slices"
	"strings"
	"time"
)

// Unit is what a repetition counts.
type Unit int

// Second counts time as it passes; the others count on the calendar.
const (
	Second Unit = iota + 1
	Day
	Week
	Month
	Year
)

// Days is a set of days of the week: bit 0 is Sunday.
type Days uint8

// The sets that have names.
const (
	Weekdays Days = 0b0111110
	Weekends Days = 0b1000001
	EveryDay      = Weekdays | Weekends
)

// Has reports whether the day is in the set.
func (d Days) Has(day time.Weekday) bool { return d&(1<<day) != 0 }

// Repeat is how often something recurs. The zero value is never.
type Repeat struct {
	Every int
	Unit  Unit
	Days  Days // with Week
}

var weekdays = []string{"sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"}

// weekdayNamed gives -1 for any other word.
func weekdayNamed(word string) int {
	if short := slices.Index([]string{0: "sun", 3: "wed", 6: "sat"}, word); short >= 0 && word != "" {
		return short
	}
	return slices.Index(weekdays, strings.TrimSuffix(word, "s"))
}

// readWeekdays reads "next Friday", "Saturday and Sunday", "Mondays", "Monday to Friday" and "weekdays".
func readWeekdays(said words, w *When) (words, bool) {
	if w.days != 0 {
		return nil, false
	}
	rest, marked := said.take("this coming", "this", "coming", "next", "following", "last")
	switch {
	case said.at(0) == "last":
		w.skip = -1
	case marked && said[0] != "this":
		w.skip = 1
	}
	repeats := false
	for next := rest; ; next = rest.skip("and on", "and", "or") {
		word := next.at(0)
		first := weekdayNamed(word)
		if afterName, ok := next.take("weekdays", "weekday", "week days", "week day", "work days", "working days", "working day"); ok {
			w.days, rest, repeats = w.days|Weekdays, afterName, true
		} else if word == "weekends" || word == "weekend" && w.Repeat.Unit == Week {
			w.days, rest, repeats = w.days|Weekends, next[1:], true
		} else if first < 0 {
			break
		} else {
			w.days, rest, repeats = w.days|1<<first, next[1:], repeats || strings.HasSuffix(word, "s")
			afterTo, isRange := rest.take("to", "through", "till")
			if last := weekdayNamed(afterTo.at(0)); isRange && last >= 0 {
				for d := first; d != last; d = (d + 1) % 7 {
					w.days |= 1 << ((d + 1) % 7)
				}
				rest, repeats, w.ends = afterTo[1:], true, w.ends || marked // "next Monday to Friday" is one week
			}
		}
		w.Bare = w.Bare && len(word) == 3 && !marked
	}
	if repeats && w.Repeat.Unit == 0 {
		w.Repeat = Repeat{Every: 1, Unit: Week}
	}
	return rest, w.days != 0
}

// readNthWeekday reads the "first Monday" or "last Friday" of a month.
func readNthWeekday(said words, w *When) (words, bool) {
	nth, rest, ok := said.ordinal()
	if said[0] == "last" {
		nth, rest, ok = -1, said[1:], true
	}
	weekday := weekdayNamed(rest.at(0))
	if !ok || nth > 5 || weekday < 0 || w.days != 0 {
		return nil, false
	}
	w.nth, w.days, w.Bare = nth, 1<<weekday, false
	return rest[1:], true
}

// readExcept reads the days that a repetition leaves out.
func readExcept(said words, w *When) (words, bool) {
	rest, ok := said.take("except for", "except", "but not", "but", "apart from", "other than", "excluding")
	if rest = rest.skip("on").skip("the"); !ok || w.except != 0 {
		return nil, false
	}
	left := When{Repeat: Repeat{Every: 1, Unit: Week}}
	rest, ok = readWeekdays(rest, &left)
	w.except = left.days
	return rest, ok
}

var adverbs = []struct {
	name   string
	repeat Repeat
}{
	{"hourly", Repeat{Every: 3600, Unit: Second}}, {"daily", Repeat{Every: 1, Unit: Day}}, {"everyday", Repeat{Every: 1, Unit: Day}},
	{"weekly", Repeat{Every: 1, Unit: Week}}, {"fortnightly", Repeat{Every: 2, Unit: Week}}, {"monthly", Repeat{Every: 1, Unit: Month}},
	{"yearly", Repeat{Every: 1, Unit: Year}}, {"annually", Repeat{Every: 1, Unit: Year}},
}

func isCounted(word string) bool {
	return unitNamed(word) > 0 || word == "hour" || partNamed(word) != anyPart
}

// readRepeat reads "daily", "every 20 minutes" and "every other week". Of "every Monday" it takes only the first word.
func readRepeat(said words, w *When) (words, bool) {
	if w.Repeat.Unit != 0 && w.Repeat != (Repeat{Every: 1, Unit: Week}) {
		return nil, false
	}
	for _, adverb := range adverbs {
		if said[0] == adverb.name {
			w.Repeat = adverb.repeat
			return said[1:], true
		}
	}
	unsure := w.Bare && strings.HasSuffix(said[0], "s") // "nights" may be the end of "on school nights"
	if said[0] == "nightly" || strings.HasSuffix(said[0], "s") && partNamed(strings.TrimSuffix(said[0], "s")) != anyPart {
		said = append(words{"every", strings.TrimSuffix(strings.TrimSuffix(said[0], "s"), "ly")}, said[1:]...)
	}
	rest, ok := said.take("every single", "every", "once every", "once a", "once an")
	if !ok || len(rest) == 0 {
		return nil, false
	}
	every := 1
	if afterOther, ok := rest.take("other"); ok {
		every, rest = 2, afterOther
	} else if n, counted, ok := rest.ordinal(); ok && counted.at(1) != "of" && isCounted(counted.at(0)) {
		every, rest = n, counted
	} else if ok && weekdayNamed(counted.at(0)) >= 0 {
		every, rest, w.nthWeekday = n, counted, true
	}
	w.Bare = unsure
	if partNamed(rest.at(0)) != anyPart {
		w.Repeat = Repeat{Every: every, Unit: Day}
		return rest, true
	}
	w.Repeat = Repeat{Every: every, Unit: Week}
	withDays := *w
	if afterDays, ok := readWeekdays(rest, &withDays); ok {
		*w = withDays
		return afterDays, true
	}
	length, afterLength, ok := readLength(rest)
	if !ok {
		if rest.at(0) == "half" {
			rest = append(words{"30", "minutes"}, rest.skip("half hour")...)
		} else {
			rest = append(words{"1"}, rest...)
		}
		length, afterLength, ok = readLength(rest)
	}
	switch {
	case length.months > 0 && length.months%12 == 0:
		w.Repeat = Repeat{Every: every * length.months / 12, Unit: Year}
	case length.months > 0:
		w.Repeat = Repeat{Every: every * length.months, Unit: Month}
	case length.days > 0 && length.days%7 == 0:
		w.Repeat = Repeat{Every: every * length.days / 7, Unit: Week}
	case length.days > 0:
		w.Repeat = Repeat{Every: every * length.days, Unit: Day}
	default:
		w.Repeat = Repeat{Every: every * int(length.exact/time.Second), Unit: Second}
	}
	return afterLength, ok
}
