package spoken

import (
	"math"
	"strings"
	"time"

	"pipit/services/platform/when"
)

// Clock gives "7:05 AM".
func Clock(t time.Time) string { return t.Format("3:04 PM") }

// Day gives "today", "tomorrow", "yesterday" or "on Friday, March 12".
func Day(t, now time.Time) string {
	switch days := when.DaysBetween(now, t); {
	case days >= -1 && days <= 1:
		return []string{"yesterday", "today", "tomorrow"}[days+1]
	case t.Year() != now.Year():
		return t.Format("on Monday, January 2, 2006")
	}
	return t.Format("on Monday, January 2")
}

// Moment gives "7:00 AM tomorrow", in now's zone.
func Moment(t, now time.Time) string {
	t = t.In(now.Location())
	return Clock(t) + " " + Day(t, now)
}

// Roughly is Duration in at most two units.
func Roughly(d time.Duration) string {
	switch {
	case d >= 24*time.Hour:
		d = d.Round(time.Hour)
	case d >= 10*time.Minute:
		d = d.Round(time.Minute)
	}
	return Duration(d)
}

// Length gives the "10 minute" of "a 10 minute timer".
func Length(d time.Duration) string {
	if d > time.Minute && d < 2*time.Minute && math.Mod(d.Seconds(), 60) != 0 {
		return strings.TrimSuffix(Count(int(d.Seconds()), "second"), "s")
	}
	return strings.TrimSuffix(strings.NewReplacer("s and", "", " and", "", "s,", "", ",", "").Replace(Duration(d)), "s")
}

// Repeat gives "every weekday" or "every 20 minutes", and nothing for what does not repeat.
func Repeat(r when.Repeat) string {
	if r.Unit == 0 {
		return ""
	}
	if r.Unit == when.Second {
		length := Duration(time.Duration(r.Every) * time.Second)
		if strings.Count(length, " ") == 1 {
			length = strings.TrimPrefix(length, "1 ")
		}
		return "every " + length
	}
	period := strings.TrimPrefix(Count(r.Every, []string{when.Day: "day", when.Week: "week", when.Month: "month", when.Year: "year"}[r.Unit]), "1 ")
	var days []string
	for d := time.Monday; d < time.Monday+7; d++ {
		if r.Days.Has(d % 7) {
			days = append(days, (d % 7).String())
		}
	}
	switch {
	case days == nil:
		return "every " + period
	case r.Every > 1:
		return "every " + period + " on " + List(days, "and")
	case r.Days == when.EveryDay:
		return "every day"
	case r.Days == when.Weekdays:
		return "every weekday"
	}
	return "every " + List(days, "and")
}
