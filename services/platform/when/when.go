// Package when reads times and dates as people type them and as Vosk writes
// them: "quarter to seven", "next Friday", "235pm", "in ten minutes", "every weekday".
//
// Parse says whether words are wholly a time, and needs no clock. What it gives is
// resolved against a now, whose Location is the zone: Resolve and Rules for something
// to be set, Day for a date, and Span and Covers to pick among things already set.
package when

import (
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
	instant time.Time // written with its offset from UTC

	// What a Rule cannot hold is still read, so that it is refused rather than taken for something else.
	ends       bool // "until"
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
		return w, w.coherent()
	}
	for _, read := range [...]reader{readRepeat, readWeekdays, readDate, readPeriod, readClocks, readShift, readPart, readFiller} {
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
	case "before":
		w.bound = -1
	case "after":
		w.bound = 1
	case "till":
		w.ends = true
	case "for", "the", "of", "around", "about", "exactly", "starting", "from", "early", "later":
	case "in", "during":
		return said[1:], !said[1:].startsWithNumber()
	default:
		return nil, false
	}
	return said[1:], true
}
