package ics

import (
	"slices"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // Termux has no zone files where Go looks

	"github.com/emersion/go-ical"
	"github.com/teambition/rrule-go"

	"pipit/services/platform/when"
)

// Observance is a zone's standard or summer time.
type Observance struct {
	// Onsets are readings of the clock at which it began. Rule repeats the first.
	Onsets []Time
	Rule   string
	Offset int // seconds east of UTC
}

var standardZones sync.Map

// standardZone also takes a name with a maker's path before it: "/mozilla.org/20050126_1/Europe/Oslo". It is nil for any other.
func standardZone(name string) *time.Location {
	if known, ok := standardZones.Load(name); ok {
		return known.(*time.Location)
	}
	var zone *time.Location
	for rest, more := name, true; zone == nil && more; _, rest, more = strings.Cut(rest, "/") {
		if rest != "" && rest != "Local" {
			zone, _ = time.LoadLocation(rest)
		}
	}
	standardZones.Store(name, zone)
	return zone
}

// addZone leaves out a definition that cannot be read, and the events that need it are then counted as unreadable.
func (c *Calendar) addZone(definition *ical.Component) {
	name := text(definition.Props, ical.PropTimezoneID)
	if standardZone(name) != nil {
		return
	}
	var observances []Observance
	for _, child := range definition.Children {
		o := Observance{Rule: value(child.Props, ical.PropRecurrenceRule)}
		written := value(child.Props, ical.PropTimezoneOffsetTo)
		offset, err := time.Parse("-0700", written[:min(len(written), len("-0700"))])
		if err != nil {
			return
		}
		_, o.Offset = offset.Zone()
		if o.Onsets, err = readTimes(slices.Concat(child.Props.Values(ical.PropDateTimeStart), child.Props.Values(ical.PropRecurrenceDates))); err != nil || o.Onsets == nil {
			return
		}
		if option, err := parseRule(o.Rule); o.Rule != "" && (err != nil || option.Freq != rrule.YEARLY || option.Bymonth == nil) {
			return
		}
		observances = append(observances, o)
	}
	if c.Zones == nil {
		c.Zones = map[string][]Observance{}
	}
	c.Zones[name] = observances
}

// dropUnknownZones leaves out events whose times would be a guess.
func (c *Calendar) dropUnknownZones() {
	isUnknown := func(t Time) bool { return t.Zone != "" && standardZone(t.Zone) == nil && c.Zones[t.Zone] == nil }
	all := len(c.Events)
	c.Events = slices.DeleteFunc(c.Events, func(e Event) bool {
		times := slices.Concat([]Time{e.Start, e.End}, e.Extra, e.Except)
		return slices.ContainsFunc(times, isUnknown) || e.Replaces != nil && isUnknown(*e.Replaces)
	})
	c.Unreadable += all - len(c.Events)
}

// moment gives a time in the user's zone.
func (c *Calendar) moment(t Time, user *time.Location) time.Time {
	if t.Zone == "" {
		return when.InZone(t.reading(), user)
	}
	if zone := standardZone(t.Zone); zone != nil {
		return when.InZone(t.reading(), zone).In(user)
	}
	var latest time.Time
	var offset int
	for i, o := range c.Zones[t.Zone] {
		if onset := o.lastOnset(t.reading()); i == 0 || onset.After(latest) {
			latest, offset = onset, o.Offset
		}
	}
	return time.Unix(t.Wall-int64(offset), 0).In(user)
}

// lastOnset is the zero time if the observance had not begun by then.
func (o Observance) lastOnset(reading time.Time) (latest time.Time) {
	for _, onset := range o.Onsets {
		if at := onset.reading(); !at.After(reading) && at.After(latest) {
			latest = at
		}
	}
	option, err := parseRule(o.Rule)
	if err != nil || latest.IsZero() {
		return latest
	}
	if option.Until.IsZero() || option.Until.After(reading) {
		option.Until = reading
	}
	// Outlook's rules begin in 1601, and only the last year matters.
	option.Dtstart = o.Onsets[0].reading()
	if years := option.Until.Year() - option.Dtstart.Year() - 2; years > 0 && option.Count == 0 {
		option.Dtstart = option.Dtstart.AddDate(years, 0, 0)
	}
	if rule, err := rrule.NewRRule(*option); err == nil {
		if onset := rule.Before(reading, true); onset.After(latest) {
			return onset
		}
	}
	return latest
}
