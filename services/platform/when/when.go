// Package when holds a time as it was said, in any language, and resolves it against a calendar.
//
// A language's reader fills a Builder with facts. The When that it gives is resolved against
// a now, whose Location is the zone: Resolve and Rules for something to be set, Day for a date,
// and Span and Covers to pick among things already set.
package when

import "time"

const (
	day     = 24 * time.Hour
	halfDay = 12 * time.Hour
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
	usual   time.Duration // the time that stands for the part, where the words narrow it: "after lunch"
	date    date
	days    Days
	skip    int // 1 for "next" Friday, which is not today; -1 for "last"
	period  period
	shift   shift
	nth     int       // with days: 1 for the "first Monday" of a month, -1 for the last
	beside  int       // -1 for "before" the day, 1 for "after" it
	alsoOn  int       // the second day of "the 1st and 15th"
	starts  bool      // the day that is named is only where a repetition begins
	instant time.Time // written with its offset from UTC

	hours      hours
	until      *When // the end of a repetition
	daily      bool  // "on weekdays" or "every day", beside a repetition of hours or minutes
	ends       bool  // an end that until does not hold, which is read so that it is refused
	lasts      bool  // "for" a length of time
	nthWeekday bool  // "every third Friday", which may be of the month
}

// At is an instant, which is the same in every zone.
func At(instant time.Time) When { return When{instant: instant} }

// shift is a distance from now, or from the day that was named.
type shift struct {
	said         bool
	exact        time.Duration
	days, months int
}

// HasClock reports whether the time of day is settled: "at six" or "in an hour", but not "tomorrow morning".
func (w When) HasClock() bool {
	return len(w.clocks) > 0 || w.exact() || w.Repeat.Unit == Second || w.hours.said
}

// HasPartOfDay is true of "tomorrow morning" and "after lunch".
func (w When) HasPartOfDay() bool { return w.part != anyPart }

// EitherHalf reports whether a time of day was said that may be AM or PM: "7", but not "7 pm", "19:00" or "7 tonight".
func (w When) EitherHalf() bool { return len(w.clocks) > 0 && len(w.clocks[0].readings(w.part)) > 1 }

// NamesHour is true of "at six", and not of "in an hour" or "every ten minutes".
func (w When) NamesHour() bool { return len(w.clocks) > 0 }

// Hour is that of the first time of day, at its earliest reading. It is for a time of which NamesHour is true.
func (w When) Hour() int { return int(w.clocks[0].readings(w.part)[0] / time.Hour) }

// NamesMonth is true of "the 29th of January", and not of "the 29th".
func (w When) NamesMonth() bool { return w.date.month != 0 }

// HasDay reports whether a day, or a run of days, was named.
func (w When) HasDay() bool { return w.namesDay() || w.shift.said && !w.exact() }

// namesDay is HasDay, leaving out a mere distance from now.
func (w When) namesDay() bool { return w.date.kind != noDate || w.days != 0 || w.period.unit != 0 }

// IsExact is true of "in an hour", which counts from now whatever the day.
func (w When) IsExact() bool { return w.exact() }

// exact is true of a moment, as opposed to a reading of the wall clock.
func (w When) exact() bool {
	return !w.instant.IsZero() || w.shift.said && w.shift.days == 0 && w.shift.months == 0
}
