package spoken

import (
	"fmt"
	"strings"
	"time"

	"pipit/services/platform/when"
)

type amount struct {
	count int
	unit  string
}

// amounts parts a length into days, hours, minutes and seconds, and leaves out those that are none.
func (w *Writer) amounts(d time.Duration) (parts []amount) {
	d = d.Round(time.Second)
	for _, unit := range []struct {
		name   string
		length time.Duration
	}{{"day", 24 * time.Hour}, {"hour", time.Hour}, {"minute", time.Minute}, {"second", time.Second}} {
		if count := int(d / unit.length); count > 0 {
			parts = append(parts, amount{count, w.format(unit.name)})
			d %= unit.length
		}
	}
	if parts == nil {
		return []amount{{0, w.format("second")}}
	}
	return parts
}

// Duration gives "1 hour and 30 minutes", to the second.
func (w *Writer) Duration(d time.Duration) string {
	var parts []string
	for _, part := range w.amounts(d) {
		parts = append(parts, w.Count(part.count, part.unit))
	}
	return w.List(parts, w.format("and"))
}

// Roughly is Duration in at most two units.
func (w *Writer) Roughly(d time.Duration) string {
	switch {
	case d >= 24*time.Hour:
		d = d.Round(time.Hour)
	case d >= 10*time.Minute:
		d = d.Round(time.Minute)
	}
	return w.Duration(d)
}

// Length gives the "10 minute" of "a 10 minute timer".
func (w *Writer) Length(d time.Duration) string {
	amounts := w.amounts(d)
	if d > time.Minute && d < 2*time.Minute {
		amounts = []amount{{int(d.Seconds()), w.format("second")}}
	}
	var parts []string
	for _, part := range amounts {
		parts = append(parts, fmt.Sprintf(w.format("count"), part.count, part.unit))
	}
	return strings.Join(parts, " ")
}

// Clock gives "7:05 AM".
func (w *Writer) Clock(t time.Time) string { return t.Format(w.format("clock")) }

// Day gives "today", "tomorrow", "yesterday" or "on Friday, March 12".
func (w *Writer) Day(t, now time.Time) string {
	switch days := when.DaysBetween(now, t); {
	case days >= -1 && days <= 1:
		return w.format([]string{"yesterday", "today", "tomorrow"}[days+1])
	case t.Year() != now.Year():
		return t.Format(w.format("date with year"))
	}
	return t.Format(w.format("date"))
}

// Moment gives "7:00 AM tomorrow", in now's zone.
func (w *Writer) Moment(t, now time.Time) string {
	t = t.In(now.Location())
	return fmt.Sprintf(w.format("moment"), w.Clock(t), w.Day(t, now))
}

// Repeat gives "every weekday" or "every 20 minutes", and nothing for what does not repeat.
func (w *Writer) Repeat(r when.Repeat) string {
	if r.Unit == 0 {
		return ""
	}
	var days []string
	for d := time.Monday; d < time.Monday+7; d++ {
		if r.Days.Has(d % 7) {
			days = append(days, (d % 7).String())
		}
	}
	named := w.List(days, w.format("and"))
	every := fmt.Sprintf(w.format("every"), w.interval(r))
	switch {
	case r.Nth != 0:
		return fmt.Sprintf(w.format("weekday of month"), w.format(fmt.Sprint("weekday ", r.Nth)), named, every)
	case r.KeepsHours():
		var midnight time.Time
		every = fmt.Sprintf(w.format("within hours"), every, w.Clock(midnight.Add(r.From)), w.Clock(midnight.Add(r.To)))
		if r.Days == when.Weekdays {
			named = w.format("weekdays")
		}
		if days == nil || r.Days == when.EveryDay {
			return every
		}
		return fmt.Sprintf(w.format("on days"), every, named)
	case days == nil:
		named = w.interval(r)
	case r.Every > 1:
		return fmt.Sprintf(w.format("every on"), w.interval(r), named)
	case r.Days == when.EveryDay:
		named = w.format("day")
	case r.Days == when.Weekdays:
		named = w.format("weekday")
	}
	return fmt.Sprintf(w.format("every"), named)
}

// interval gives "hour" or "2 weeks".
func (w *Writer) interval(r when.Repeat) string {
	length := time.Duration(r.Every) * time.Second
	parts := w.amounts(length)
	if r.Unit != when.Second {
		parts = []amount{{r.Every, w.format([]string{when.Day: "day", when.Week: "week", when.Month: "month", when.Year: "year"}[r.Unit])}}
	}
	switch {
	case len(parts) > 1:
		return w.Duration(length)
	case parts[0].count == 1:
		return parts[0].unit
	}
	return w.Count(parts[0].count, parts[0].unit)
}
