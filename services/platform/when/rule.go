package when

import "time"

// Rule says when something happens, once or again and again.
type Rule struct {
	// Start is the first time. If Floating, its fields in UTC are a reading of the
	// wall clock, which holds in whatever zone the user is in.
	Start    time.Time
	Floating bool
	Repeat   Repeat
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

// After gives the rule's earliest time after t, in t's zone; the zero time if there is none.
func (r Rule) After(t time.Time) time.Time {
	first := r.First(t.Location())
	switch {
	case first.After(t):
		return first
	case r.Repeat.Every < 1:
		return time.Time{}
	case r.Repeat.Unit == Second:
		step := time.Duration(r.Repeat.Every) * time.Second
		return first.Add((t.Sub(first)/step + 1) * step)
	}
	start := r.Start.UTC()
	if !r.Floating {
		start = wall(first)
	}
	// Counting begins a little before t, so the cost does not grow with the rule's age.
	elapsed := int(wall(t).Sub(start) / day)
	if r.Repeat.Unit >= Month {
		step := r.Repeat.Every * []int{Month: 1, Year: 12}[r.Repeat.Unit]
		for n := elapsed / 31 / step; ; n++ {
			if next := inZone(addMonths(start, n*step), t.Location()); next.After(t) {
				return next
			}
		}
	}
	for n := max(0, elapsed-1); ; n++ {
		if reading := start.AddDate(0, 0, n); r.Repeat.falls(start.Weekday(), n) {
			if next := inZone(reading, t.Location()); next.After(t) {
				return next
			}
		}
	}
}

// falls reports whether a daily or weekly repetition falls n days after its start.
func (r Repeat) falls(start time.Weekday, n int) bool {
	if r.Unit != Week {
		return n%r.Every == 0
	}
	if r.Days&EveryDay == 0 {
		return n%(7*r.Every) == 0
	}
	return r.Days.Has((start+time.Weekday(n))%7) && (sinceMonday(start)+n)/7%r.Every == 0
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
