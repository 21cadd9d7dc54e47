package when

import (
	"slices"
	"time"
)

// Rule says when something happens, once or again and again.
type Rule struct {
	// Start is the first time. If Floating, its fields in UTC are a reading of the
	// wall clock, which holds in whatever zone the user is in.
	Start    time.Time
	Floating bool
	Repeat   Repeat
	// Until is the latest that a time may be, and Skips hold those that are left out. Both are read as Start is.
	Until time.Time `json:",omitzero"`
	Skips []Stretch `json:",omitempty"`
}

// wall gives what the clock shows at t, as a time in UTC.
func wall(t time.Time) time.Time {
	_, offset := t.Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

// inZone is the reverse of wall. A reading that the clocks show twice is the
// first of the two, and one that they skip is as far past the jump: 2:30 is 3:30.
func inZone(reading time.Time, zone *time.Location) time.Time {
	var first time.Time
	for _, near := range []time.Duration{-day, day} {
		_, offset := reading.Add(near).In(zone).Zone()
		t := reading.Add(-time.Duration(offset) * time.Second).In(zone)
		if wall(t).Equal(reading) {
			return t
		}
		if first.IsZero() {
			first = t
		}
	}
	return first
}

// First is the rule's first time, in the zone.
func (r Rule) First(zone *time.Location) time.Time {
	if r.Floating {
		return inZone(r.Start.UTC(), zone)
	}
	return r.Start.In(zone)
}

// reading gives a time as the rule's own are written.
func (r Rule) reading(t time.Time) time.Time {
	if r.Floating {
		return wall(t)
	}
	return t.UTC()
}

// Without gives the rule with its times in a stretch left out. Skips that are over by now are dropped.
func (r Rule) Without(skip Stretch, now time.Time) Rule {
	r.Skips = slices.DeleteFunc(slices.Clone(r.Skips), func(old Stretch) bool { return old.To.Before(r.reading(now)) })
	r.Skips = append(r.Skips, Stretch{r.reading(skip.From), r.reading(skip.To)})
	return r
}

// Last is the time after which the rule has none, in the zone; the zero time if it has no end.
func (r Rule) Last(zone *time.Location) time.Time {
	if r.Until.IsZero() {
		return r.Until
	}
	return Rule{Start: r.Until, Floating: r.Floating}.First(zone)
}

// After gives the rule's earliest time after t, in t's zone; the zero time if there is none.
func (r Rule) After(t time.Time) time.Time {
	for {
		next := r.endlessAfter(t)
		if next.IsZero() || !r.Until.IsZero() && next.After(r.Last(t.Location())) {
			return time.Time{}
		}
		reading := r.reading(next)
		at := slices.IndexFunc(r.Skips, Stretch{reading, reading}.Meets)
		if at < 0 {
			return next
		}
		t = next
		if end := (Rule{Start: r.Skips[at].To, Floating: r.Floating}).First(t.Location()); end.After(t) {
			t = end.Add(-time.Nanosecond)
		}
	}
}

func (r Rule) endlessAfter(t time.Time) time.Time {
	first := r.First(t.Location())
	switch {
	case first.After(t):
		return first
	case r.Repeat.Every < 1:
		return time.Time{}
	case r.Repeat.KeepsHours():
		return r.Repeat.withinHoursAfter(t)
	case r.Repeat.Unit == Second:
		step := time.Duration(r.Repeat.Every) * time.Second
		return first.Add((t.Sub(first)/step + 1) * step)
	case r.Floating:
		return r.Repeat.onCalendarAfter(r.Start.UTC(), t)
	}
	return r.Repeat.onCalendarAfter(wall(first), t)
}

func sinceMonday(d time.Weekday) int { return (int(d) + 6) % 7 }

// addMonths stops at the end of a month that is too short.
func addMonths(t time.Time, n int) time.Time {
	moved := t.AddDate(0, n, 0)
	if moved.Day() != t.Day() {
		return moved.AddDate(0, 0, -moved.Day())
	}
	return moved
}

// DaysBetween counts the midnights from one time to another, each in its own zone.
func DaysBetween(from, to time.Time) int {
	midnight := func(t time.Time) int64 { return time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, time.UTC).Unix() }
	return int((midnight(to) - midnight(from)) / (24 * 60 * 60))
}

// InZone gives the moment at which a zone's clocks show a reading, whose fields are given in UTC.
func InZone(reading time.Time, zone *time.Location) time.Time { return inZone(reading, zone) }

// Final is the last time of a rule that has an end, in the zone; the zero time for any other.
func (r Rule) Final(zone *time.Location) (final time.Time) {
	last := r.Last(zone)
	// It looks back ever further from the end, so the cost does not grow with the rule's length.
	for back := time.Minute; !last.IsZero() && final.IsZero() && back < 100*365*day; back *= 2 {
		for t := r.After(last.Add(-back)); !t.IsZero(); t = r.After(t) {
			final = t
		}
	}
	return final
}

// Skipped gives the Skips in the zone.
func (r Rule) Skipped(zone *time.Location) (all []Stretch) {
	for _, skip := range r.Skips {
		all = append(all, Stretch{Rule{Start: skip.From, Floating: r.Floating}.First(zone), Rule{Start: skip.To, Floating: r.Floating}.First(zone)})
	}
	return all
}

// EndingAs gives the rule with another's end and skips.
func (r Rule) EndingAs(other Rule, now time.Time) Rule {
	if last := other.Last(now.Location()); !last.IsZero() {
		r.Until = r.reading(last)
	}
	for _, skip := range other.Skipped(now.Location()) {
		r = r.Without(skip, now)
	}
	return r
}
