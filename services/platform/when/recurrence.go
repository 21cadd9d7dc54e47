package when

import (
	"time"

	"github.com/teambition/rrule-go"
)

// Every month has this day.
const shortestMonth = 28

// Recurrence is a repetition on the calendar as an RFC 5545 rule, which begins at start.
func (r Repeat) Recurrence(start time.Time) rrule.ROption {
	frequency := [...]rrule.Frequency{Second: rrule.SECONDLY, Day: rrule.DAILY, Week: rrule.WEEKLY, Month: rrule.MONTHLY, Year: rrule.YEARLY}
	option := rrule.ROption{Freq: frequency[r.Unit], Interval: r.Every, Dtstart: start}
	for d, weekday := range []rrule.Weekday{rrule.SU, rrule.MO, rrule.TU, rrule.WE, rrule.TH, rrule.FR, rrule.SA} {
		if r.Days.Has(time.Weekday(d)) && (r.Unit == Week || r.Nth != 0) {
			option.Byweekday = append(option.Byweekday, weekday.Nth(r.Nth))
		}
	}
	if r.Unit == Year {
		option.Bymonth = []int{int(start.Month())}
	}
	if r.Unit >= Month && r.Nth == 0 {
		// The standard passes over a month that lacks the day. This takes that month's last day instead.
		for d := min(start.Day(), shortestMonth); d <= start.Day(); d++ {
			option.Bymonthday = append(option.Bymonthday, d)
		}
		if start.Day() > shortestMonth {
			option.Bysetpos = []int{-1}
		}
	}
	return option
}

// onCalendarAfter counts in readings of the wall clock, as start is one.
func (r Repeat) onCalendarAfter(start, t time.Time) time.Time {
	option := r.Recurrence(start)
	// Counting begins a little before t, so the cost does not grow with the rule's age.
	elapsed := int(wall(t).Sub(start)/day) - 1
	if months := r.Every * [...]int{Month: 1, Year: 12}[r.Unit]; months == 0 {
		days := r.Every * [...]int{Day: 1, Week: 7}[r.Unit]
		option.Dtstart = start.AddDate(0, 0, max(elapsed, 0)/days*days)
	} else if rounds := elapsed / 31 / months; rounds > 0 {
		option.Dtstart = start.AddDate(0, 0, 1-start.Day()).AddDate(0, rounds*months, 0)
	}
	option.Until = time.Date(rrule.MAXYEAR, 1, 1, 0, 0, 0, 0, time.UTC) // by default it stops after 290 years
	rule, err := rrule.NewRRule(option)
	if err != nil {
		return time.Time{}
	}
	next := rule.Iterator()
	for reading, ok := next(); ok; reading, ok = next() {
		if at := inZone(reading, t.Location()); at.After(t) {
			return at
		}
	}
	return time.Time{}
}

// withinHoursAfter starts afresh each day. No one RFC 5545 rule can say "every 45 minutes from nine to five".
func (r Repeat) withinHoursAfter(t time.Time) time.Time {
	step, yesterday := time.Duration(r.Every)*time.Second, wall(t).Truncate(day).Add(-day)
	for on := yesterday; on.Before(yesterday.AddDate(0, 0, 9)); on = on.Add(day) {
		if r.Days != 0 && !r.Days.Has(on.Weekday()) {
			continue
		}
		passed := max(wall(t).Sub(on.Add(r.From)), 0) / step
		for since := r.From + passed*step; since <= r.To; since += step {
			if at := inZone(on.Add(since), t.Location()); at.After(t) {
				return at
			}
		}
	}
	return time.Time{}
}
