// Package when reads times and dates as people type them and as Vosk writes
// them: "quarter to seven", "next Friday", "235pm", "in ten minutes", "every weekday".
//
// Parse says whether words are wholly a time, and needs no clock. What it gives is
// resolved against a now, whose Location is the zone: Resolve and Rules for something
// to be set, Day for a date, and Span and Covers to pick among things already set.
package when

import (
	"cmp"
	"strings"
	"time"
)

// No time takes more to say; the limits keep a failing search short.
const (
	mostBytes = 200
	mostWords = 24
)

// When is a time as it was said.
type When struct {
	// Repeat is the zero value for something that happens once.
	Repeat Repeat
	// Bare marks words that are a time only where one is expected: "seven", "the second", "sun".
	Bare bool

	clocks  []clock
	bound   int // -1 for "before" the clock, 1 for "after" it
	part    part
	date    date
	days    Days
	skip    int // 1 for "next" Friday, which is not today; -1 for "last"
	period  period
	shift   shift
	nth     int       // with days: 1 for the "first Monday" of a month, -1 for the last
	beside  int       // -1 for "before" the day, 1 for "after" it
	alsoOn  int       // the second day of "the 1st and 15th"
	except  Days      // "every day but Sunday"
	starts  bool      // the day that is named is only where a repetition begins
	instant time.Time // written with its offset from UTC

	// What a Rule cannot hold is still read, so that it is refused rather than taken for something else.
	ends       bool // "until"
	lasts      bool // "for" a length of time
	nthWeekday bool // "every third Friday", which may be of the month
}

// shift is a distance from now, or from the day that was named.
type shift struct {
	said         bool
	exact        time.Duration
	days, months int
}

// Parse takes all of the text or none of it.
func Parse(text string) (When, bool) {
	if len(text) > mostBytes {
		return When{}, false
	}
	if instant, err := time.Parse(time.RFC3339, strings.ToUpper(strings.TrimSpace(text))); err == nil {
		return When{instant: instant}, true
	}
	said := split(text)
	if len(said) == 0 || len(said) > mostWords {
		return When{}, false
	}
	return parse(said, When{Bare: true})
}

// Cut takes a time off the end or the start of a text, or both: "call Sam at five" gives "call Sam" and "at five".
func Cut(text string) (rest, said string) {
	fields := strings.Fields(text)
	sure := func(parts ...[]string) bool {
		var joined []string
		for _, part := range parts {
			joined = append(joined, part...)
		}
		w, ok := Parse(strings.Join(joined, " "))
		return ok && !w.Bare
	}
	end := max(1, len(fields)-mostWords)
	for end < len(fields) && !sure(fields[end:]) {
		end++
	}
	if end > len(fields) {
		return text, ""
	}
	start := min(end-1, mostWords)
	for start > 0 && (!sure(fields[:start]) || !sure(fields[:start], fields[end:])) {
		start--
	}
	if start == 0 && end == len(fields) {
		return text, ""
	}
	return strings.Trim(strings.Join(fields[start:end], " "), ", "), strings.Join(append(fields[:start:start], fields[end:]...), " ")
}

// HasClock reports whether the time of day is settled: "at six" or "in an hour", but not "tomorrow morning".
func (w When) HasClock() bool {
	return len(w.clocks) > 0 || w.exact() || w.Repeat.Unit == Second
}

// EitherHalf reports whether a time of day was said that may be AM or PM: "7", but not "7 pm", "19:00" or "7 tonight".
func (w When) EitherHalf() bool { return len(w.clocks) > 0 && len(w.clocks[0].readings(w.part)) > 1 }

// HasDay reports whether a day, or a run of days, was named.
func (w When) HasDay() bool {
	return w.date.kind != noDate || w.days != 0 || w.period.unit != 0 || w.shift.said && !w.exact()
}

// exact is true of a moment, as opposed to a reading of the wall clock.
func (w When) exact() bool {
	return !w.instant.IsZero() || w.shift.said && w.shift.days == 0 && w.shift.months == 0
}

// A reader takes one part of a time from the front of the words.
type reader func(words, *When) (rest words, ok bool)

// parse reads parts in any order. It backtracks, since "twenty second" starts both a date and a length.
func parse(said words, w When) (When, bool) {
	if len(said) == 0 {
		if w.except != 0 {
			w.days = cmp.Or(w.days, EveryDay) &^ w.except
		}
		return w, w.coherent()
	}
	for _, read := range [...]reader{readRepeat, readNthWeekday, readWeekdays, readExcept, readDate, readPeriod, readHours, readClocks, readShift, readPart, readFiller} {
		next := w
		if rest, ok := read(said, &next); ok {
			if whole, ok := parse(rest, next); ok {
				return whole, true
			}
		}
	}
	return When{}, false
}

func (w When) coherent() bool {
	if w.except != 0 && (w.days == 0 || w.repeat().Unit != Week) || w.nth != 0 && w.period.unit != Month && w.Repeat.Unit != Month {
		return false
	}
	if w.exact() && (len(w.clocks) > 0 || w.part != anyPart || w.days != 0 || w.period.unit != 0 || w.date != date{} && w.date != date{kind: fromToday}) {
		return false
	}
	return w.date.kind != fromToday || w.period.unit == 0 || w.period == period{unit: Week}
}

// readFiller skips a word that only joins, and so cannot be the last.
func readFiller(said words, w *When) (words, bool) {
	if len(said) < 2 {
		return nil, false
	}
	switch said[0] {
	case "at", "on", "by":
		w.Bare = false
	case "before", "after":
		side := 1
		if said[0] == "before" {
			side = -1
		}
		if said[1:].startsWithDay() {
			w.beside, w.starts, w.ends = side, side > 0, w.ends || side < 0
			w.Bare = w.Bare && !isDigit(said[1:].skip("the")[0][0])
		} else {
			w.bound = side
		}
	case "till":
		w.ends = true
	case "for":
		_, _, isLength := readLength(said[1:])
		_, isRun := said[1:].take("the next", "next")
		w.lasts = w.lasts || isLength || isRun
	case "starting", "from":
		w.starts = true
	case "the", "of", "around", "about", "exactly", "early", "later":
	case "in", "during":
		return said[1:], !said[1:].startsWithNumber()
	default:
		return nil, false
	}
	return said[1:], true
}
