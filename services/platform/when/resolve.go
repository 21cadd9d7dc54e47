package when

import (
	"errors"
	"math/bits"
	"slices"
	"time"
)

// The errors are worded for the user.
var (
	ErrPast       = errors.New("that time has already passed")
	ErrNoSuchDate = errors.New("the calendar has no such date")
	ErrTwoWays    = errors.New("that date can be read day first or month first: name the month")
	ErrWeekday    = errors.New("that date is not on that day of the week")
	ErrEnds       = errors.New(`its end is not clear: say it as in "every day at nine until Friday", or "for seven days"`)
	ErrEndsFirst  = errors.New("that would end before its first time")
	ErrHours      = errors.New(`say which hours it keeps, as in "every hour from nine to five"`)
	ErrNthWeekday = errors.New(`that can be read two ways: say "the third Friday of each month", or "every three weeks on Friday"`)
)

// Lean settles an hour that was said without AM or PM.
type Lean int

// With a day named other than today, the first two take the usual half of that day.
const (
	// Daytime takes the next such hour outside the night: for appointments.
	Daytime Lean = iota
	// Soonest takes the next such hour, but in the evening the next morning: for alarms.
	Soonest
	// Waking takes the morning, unless the other is in the afternoon and at most a nap away.
	Waking
)

const (
	nap         = 3 * time.Hour
	eveningFrom = 17 * time.Hour
)

// Resolve gives the first time meant, from now on and in now's zone.
func (w When) Resolve(now time.Time) (time.Time, error) {
	rules, err := w.Rules(now, Daytime)
	if err != nil {
		return time.Time{}, err
	}
	return rules[0].First(now.Location()), nil
}

// endlessRules is Rules, without any end or hours.
func (w When) endlessRules(now time.Time, lean Lean) ([]Rule, error) {
	repeat := w.repeat()
	if w.exact() || repeat.Unit == Second && len(w.clocks) == 0 && !w.HasDay() {
		start := w.moment(now)
		if !w.exact() {
			start = now.Add(time.Duration(repeat.Every) * time.Second)
		}
		if start.Before(now) {
			return nil, ErrPast
		}
		return []Rule{{Start: start, Repeat: repeat}}, nil
	}
	var rules []Rule
	for _, single := range w.eachDay() {
		for _, readings := range w.readings(now) {
			start, pastMidnight, err := single.first(now, readings, lean)
			if err != nil {
				return nil, err
			}
			rule := Rule{Start: start, Floating: true, Repeat: repeat}
			if repeat.Nth != 0 {
				monthly := repeat
				monthly.Every = 1
				rule.Start = monthly.onCalendarAfter(start, start.Add(-time.Second))
			} else if pastMidnight { // Friday at midnight is on Saturday
				rule.Repeat.Days = (repeat.Days<<1 | repeat.Days>>6) & EveryDay
			}
			if rule.Repeat.Unit == Week && rule.Repeat.Days == 0 {
				rule.Repeat.Days = 1 << start.Weekday()
			}
			if single.date.day == lastDay && repeat.Unit == Month && start.Day() < 31 {
				// Only a rule that starts on a 31st keeps to the end of each month, and one comes within a year or never.
				for n := 1; rule.Start.Day() < 31 && n <= 12; n++ {
					rules = append(rules, Rule{Start: rule.Start, Floating: true})
					rule.Start = start.AddDate(0, 0, 1-start.Day()).AddDate(0, n*repeat.Every+1, -1)
				}
			}
			rules = append(rules, rule)
		}
	}
	slices.SortFunc(rules, func(a, b Rule) int { return a.Start.Compare(b.Start) })
	return slices.CompactFunc(rules, func(a, b Rule) bool { return a.Start.Equal(b.Start) && a.Repeat == b.Repeat }), nil
}

// repeat joins the days of the week to the repetition: "daily on weekdays" is weekly.
func (w When) repeat() Repeat {
	repeat := w.Repeat
	if w.days != 0 && (repeat.Unit == Week || repeat == Repeat{Every: 1, Unit: Day} && (!w.starts || bits.OnesCount8(uint8(w.days)) > 1)) {
		repeat.Unit, repeat.Days = Week, w.days
	}
	return repeat
}

func (w When) moment(now time.Time) time.Time {
	if !w.instant.IsZero() {
		return w.instant.In(now.Location())
	}
	return now.Add(w.shift.exact)
}

// Ago gives the moment meant by "three hours ago", which Resolve refuses.
func (w When) Ago(now time.Time) (time.Time, bool) {
	return w.moment(now), w.exact() && w.moment(now).Before(now)
}

// eachDay makes two times of "Saturday and Sunday", and of "the 1st and 15th".
func (w When) eachDay() []When {
	if w.alsoOn != 0 {
		other := w
		other.date.day = w.alsoOn
		return []When{w, other}
	}
	if w.days == 0 || w.Repeat.Unit != 0 {
		return []When{w}
	}
	var each []When
	for d := range time.Weekday(7) {
		if single := w; w.days.Has(d) {
			single.days = 1 << d
			each = append(each, single)
		}
	}
	return each
}

func (w When) readings(now time.Time) (all [][]time.Duration) {
	for _, c := range w.clocks {
		all = append(all, c.readings(w.part))
	}
	switch {
	case all != nil:
		return all
	case w.usual != 0:
		return [][]time.Duration{{w.usual}}
	case w.shift.said && w.part == anyPart && !w.namesDay():
		return [][]time.Duration{{sinceMidnight(now).Truncate(time.Minute)}}
	}
	return [][]time.Duration{{partHours[w.part].usual * time.Hour}}
}

func sinceMidnight(t time.Time) time.Duration { return wall(t).Sub(wall(t).Truncate(day)) }

// first finds the earliest reading of the wall clock that fits and is still to come.
func (w When) first(now time.Time, readings []time.Duration, lean Lean) (start time.Time, pastMidnight bool, err error) {
	today := wall(now).Truncate(day)
	from := today
	if readings[0] >= day && sinceMidnight(now) < 5*time.Hour && (w.date == date{} || w.date == date{kind: fromToday}) && !w.shift.said {
		from = today.Add(-day) // it is still "tonight"
	}
	for range 3 {
		on, _, err := w.run(from)
		if err != nil {
			return start, false, err
		}
		for _, reading := range readings {
			until := inZone(on.Add(reading), now.Location()).Sub(now)
			if until > 0 && (len(readings) == 1 || w.suits(reading, until, on.Equal(today), lean)) {
				return on.Add(reading), reading >= day, nil
			}
		}
		if from.Before(today) {
			from = today
		} else if w.pinned() {
			break
		} else {
			from = on.Add(day)
		}
	}
	return start, false, ErrPast
}

// pinned is true of a day that does not come round again.
func (w When) pinned() bool {
	return w.Repeat.Unit == 0 && (w.date.kind == fromToday || w.date.year != 0 || w.period.unit != 0 || w.shift.said || w.skip < 0)
}

// suits chooses between the two halves of the day. It takes exactly one of them on any day but today.
func (w When) suits(reading, until time.Duration, today bool, lean Lean) bool {
	usualFrom := []time.Duration{Daytime: 7 * time.Hour, Soonest: 4 * time.Hour, Waking: 3 * time.Hour}[lean]
	usual := reading >= usualFrom && reading < usualFrom+halfDay
	switch {
	case w.Repeat.Unit != 0 || w.HasDay() && !today || w.days != 0 && !w.pinned(): // on a Monday, "Monday at 10" is still the morning
		return usual
	case lean != Daytime && !w.HasDay() && reading >= eveningFrom && (lean == Waking || reading-until >= eveningFrom):
		return false // nobody wakes from a nap then, and an alarm that is set in the evening is for the morning
	case until <= nap || lean == Soonest || w.HasDay():
		return true
	case lean == Waking:
		return usual
	}
	return reading >= 6*time.Hour
}

// run gives the first day meant and the day after the last, counting from a given day.
// Days are midnights in UTC, where each has 24 hours.
func (w When) run(today time.Time) (first, end time.Time, err error) {
	first, end = w.period.run(today)
	if w.date.kind != noDate {
		if w.skip < 0 && w.date.yearly() { // "last Christmas"
			first, err = w.date.before(today)
		} else {
			first, err = w.date.from(first)
		}
		if err != nil {
			return first, end, err
		}
		if w.period.unit == Month && (w.period.ahead != 0 || w.period.month != 0) && !first.Before(end) {
			return first, end, ErrNoSuchDate
		}
		if w.days != 0 && w.Repeat.Unit == 0 && !w.days.Has(first.Weekday()) {
			return first, end, ErrWeekday
		}
	}
	if w.nth != 0 && w.period.unit == Month {
		if first = w.nthBefore(end); !first.Before(end) {
			return first, end, ErrNoSuchDate
		}
	} else if w.days != 0 && (w.date.kind == noDate || w.Repeat.Unit != 0) {
		step := day
		if w.skip < 0 {
			step = -day
		}
		if w.skip != 0 && w.period.unit == 0 {
			first = first.Add(step)
		}
		for !w.days.Has(first.Weekday()) {
			first = first.Add(step)
		}
	}
	first = addMonths(first, w.shift.months).AddDate(0, 0, w.shift.days+w.beside)
	if w.period.unit == 0 || w.date.kind != noDate || w.days != 0 || w.shift.said {
		end = first.Add(day)
	}
	return first, end, nil
}

// nthBefore gives the first Monday, or the like, of the month that ends at a midnight.
func (w When) nthBefore(end time.Time) time.Time {
	on := end.AddDate(0, -1, 7*(w.nth-1))
	if w.nth < 0 {
		on = end.AddDate(0, 0, -7)
	}
	for !w.days.Has(on.Weekday()) {
		on = on.Add(day)
	}
	return on
}

// Span gives the days meant, from the midnight that starts the first to the one
// that ends the last, in now's zone. They may be past. With no day named it is today.
func (w When) Span(now time.Time) (from, to time.Time, err error) {
	today := wall(now).Truncate(day)
	if w.exact() {
		today = wall(w.moment(now)).Truncate(day)
	}
	for _, single := range w.eachDay() {
		first, end, err := single.run(today)
		if err == nil && w.period == (period{unit: Year}) && w.date.yearly() { // June 5 this year, though it has gone
			first, err = w.date.from(today.AddDate(0, 0, 1-today.YearDay()))
			end = first.Add(day)
		}
		if err != nil {
			return from, to, err
		}
		if from.IsZero() || first.Before(from) {
			from = first
		}
		if end.After(to) {
			to = end
		}
	}
	return inZone(from, now.Location()), inZone(to, now.Location()), nil
}

// Day gives the start of the first day meant, which may be past.
func (w When) Day(now time.Time) (time.Time, error) {
	from, _, err := w.Span(now)
	return from, err
}

// Covers reports whether the words describe one of a rule's coming times: "7 am" and "Friday" both cover an alarm for every day at seven.
func (w When) Covers(rule Rule, now time.Time) bool {
	if w.Repeat.Unit != 0 && rule.Repeat.Unit == 0 && w.days == 0 {
		return false
	}
	from, to := now, now.AddDate(0, 0, 8)
	if w.exact() {
		from, to = w.moment(now).Add(-time.Minute), w.moment(now).Add(time.Minute)
	} else if w.HasDay() && w.Repeat.Unit == 0 {
		var err error
		if from, to, err = w.Span(now); err != nil {
			return false
		}
		onlyWeekday := w.days != 0 && w.beside == 0 && w.period.unit == 0 && w.date.kind == noDate && !w.shift.said
		if onlyWeekday && rule.Repeat.Unit == 0 && !from.After(now) {
			to = to.AddDate(0, 0, 7) // on a Friday, "Friday" may be the next
		}
		if w.beside > 0 {
			to = from.AddDate(100, 0, 0)
		}
		if from.Before(now) || w.beside < 0 {
			from = now
		}
	} else if next := rule.After(now); next.After(now) {
		to = next.AddDate(0, 0, 8)
	}
	t := rule.After(from.Add(-time.Nanosecond))
	for n := 0; n < 2000 && !t.IsZero() && t.Before(to); n, t = n+1, rule.After(t) {
		if (w.days == 0 || w.beside != 0 || w.shift.said || w.days.Has(t.Weekday())) && w.coversTimeOfDay(sinceMidnight(t).Truncate(time.Minute)) {
			return true
		}
	}
	return false
}

func (w When) coversTimeOfDay(at time.Duration) bool {
	for _, c := range w.clocks {
		readings := c.readings(w.part)
		if w.bound != 0 && len(readings) > 1 && readings[0] < 7*time.Hour {
			readings = readings[1:]
		}
		if w.bound < 0 && at < readings[0] || w.bound > 0 && at > readings[0] ||
			w.bound == 0 && slices.ContainsFunc(readings, func(reading time.Duration) bool { return (reading+day)%day == at }) {
			return true
		}
	}
	hours := partHours[w.part]
	return len(w.clocks) == 0 && (at >= hours.from*time.Hour && at < hours.to*time.Hour || at+day < hours.to*time.Hour)
}
