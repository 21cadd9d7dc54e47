package ics

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/teambition/rrule-go"

	"pipit/services/platform/when"
)

// No zone is further than this from another.
const zoneMargin = 2 * daySeconds

// Occurrence is one time that an event takes place, in the user's zone.
type Occurrence struct {
	*Event
	when.Stretch
	// Slot tells it from the others of its series.
	Slot Time
}

func parseRule(text string) (*rrule.ROption, error) {
	option, err := rrule.StrToROption(text)
	if err != nil {
		return nil, err
	}
	// The library searches for ever for an hour that such a rule never reaches.
	if option.Freq > rrule.HOURLY || option.Freq == rrule.HOURLY && option.Byhour != nil {
		return nil, errors.New("it repeats too often")
	}
	if len(option.Byhour)*max(len(option.Byminute), 1) > 96 || len(option.Byminute) > 4 || len(option.Bysecond) > 1 {
		return nil, errors.New("it repeats too often")
	}
	_, err = rrule.NewRRule(*option)
	return option, err
}

// During gives the times of the wanted events that fall in a stretch, in no order. The stretch's zone is the user's.
func (c *Calendar) During(asked when.Stretch, wanted func(*Event) bool) (found []Occurrence) {
	user := asked.From.Location()
	from, to := asked.From.Unix()-zoneMargin, asked.To.Unix()+zoneMargin
	replaced := map[string][]Time{}
	for i := range c.Events {
		if e := &c.Events[i]; e.Replaces != nil {
			replaced[e.UID] = append(replaced[e.UID], *e.Replaces)
		}
	}
	for i := range c.Events {
		e := &c.Events[i]
		isNear := func(start Time) bool { return start.Wall <= to && start.Wall+e.End.Wall-e.Start.Wall >= from }
		if e.Cancelled || e.Rule == "" && e.Extra == nil && !isNear(e.Start) || !wanted(e) {
			continue
		}
		starts, gone := append([]Time{e.Start}, e.Extra...), []Time(nil)
		if e.Replaces == nil {
			gone = slices.Concat(e.Except, replaced[e.UID])
			starts = append(starts, c.byRule(e, from-(e.End.Wall-e.Start.Wall), to, user)...)
		}
		seen := map[int64]bool{}
		for _, start := range starts {
			if !isNear(start) {
				continue
			}
			o := c.occurrence(e, start, user)
			isGone := slices.ContainsFunc(gone, func(t Time) bool { return c.names(t, start, user) })
			if o.Meets(asked) && !isGone && !seen[o.From.Unix()] {
				found, seen[o.From.Unix()] = append(found, o), true
			}
		}
	}
	return found
}

func (c *Calendar) occurrence(e *Event, start Time, user *time.Location) Occurrence {
	o := Occurrence{Event: e, Slot: start}
	o.From = c.moment(start, user)
	if e.Start.IsDate {
		o.To = c.moment(Time{Wall: start.Wall + e.End.Wall - e.Start.Wall}, user)
	} else {
		o.To = o.From.Add(max(c.moment(e.End, user).Sub(c.moment(e.Start, user)), 0))
	}
	if e.Replaces != nil {
		o.Slot = *e.Replaces
	}
	return o
}

// names reports whether an exception means the event that starts at a time. Some programs give only its date.
func (c *Calendar) names(exception, start Time, user *time.Location) bool {
	switch apart := exception.Wall - start.Wall; {
	case apart > zoneMargin || apart < -zoneMargin:
		return false
	case exception.IsDate || start.IsDate:
		return exception.reading().YearDay() == start.reading().YearDay()
	case exception.Zone == start.Zone || exception.Zone == "":
		return apart == 0
	}
	return c.moment(exception, user).Equal(c.moment(start, user))
}

// byRule counts on the event's own clock, so that a meeting keeps its hour there when summer time begins.
func (c *Calendar) byRule(e *Event, from, to int64, user *time.Location) (starts []Time) {
	if e.Rule == "" || e.Start.Wall > to {
		return nil
	}
	option, err := parseRule(e.Rule)
	if err != nil || !option.Until.IsZero() && option.Until.Unix()+zoneMargin < from {
		return nil
	}
	var until time.Time
	if _, written, ends := strings.Cut(e.Rule, "UNTIL="); ends {
		written, _, _ = strings.Cut(written, ";")
		last, _ := readTime(written, e.Start.Zone) // parseRule has read it
		if last.IsDate {
			last = Time{Wall: last.Wall + daySeconds - 1, Zone: e.Start.Zone}
		} else if e.Start.IsDate {
			last.Zone = ""
		}
		until = c.moment(last, user)
	}
	option.Dtstart, option.Until = e.Start.reading(), time.Unix(to, 0).UTC()
	// Whole rounds are passed over, so the cost does not grow with the series' age.
	round := int64(max(option.Interval, 1)) * map[rrule.Frequency]int64{rrule.HOURLY: 60 * 60, rrule.DAILY: daySeconds, rrule.WEEKLY: 7 * daySeconds}[option.Freq]
	if round > 0 && option.Count == 0 && from-round > e.Start.Wall {
		option.Dtstart = time.Unix(e.Start.Wall+(from-round-e.Start.Wall)/round*round, 0).UTC()
	}
	rule, err := rrule.NewRRule(*option)
	if err != nil {
		return nil
	}
	for _, reading := range rule.Between(time.Unix(from, 0), option.Until, true) {
		start := e.Start
		if start.Wall = reading.Unix(); until.IsZero() || !c.moment(start, user).After(until) {
			starts = append(starts, start)
		}
	}
	return starts
}
