package ics

import (
	"errors"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/emersion/go-ical"

	"pipit/services/platform/when"
)

// ErrGone is for a change to an event that the file no longer has.
var ErrGone = errors.New("that event is no longer in the calendar")

// Draft is an event that is to be added.
type Draft struct {
	UID, Title string
	when.Stretch
	AllDay bool
	Repeat when.Repeat
	Until  time.Time
}

// New makes a file of one event. A series is written in the user's zone, so that it keeps its hour all year.
// If that zone has no standard name, the series holds wherever the user is.
func New(d Draft, user *time.Location) *ical.Calendar {
	zone := utc
	if d.Repeat.Unit != 0 {
		if zone = user.String(); standardZone(zone) == nil {
			zone = ""
		}
	}
	event := ical.NewEvent()
	event.Props.SetText(ical.PropUID, d.UID)
	event.Props.SetText(ical.PropSummary, d.Title)
	setTimes(event.Component, d.Stretch, d.AllDay, zone, user)
	if d.Repeat.Unit != 0 {
		option := d.Repeat.Recurrence(d.From.In(user))
		rule := ical.NewProp(ical.PropRecurrenceRule)
		if rule.Value = option.RRuleString(); !d.Until.IsZero() {
			untilZone := utc // as the standard asks, unless the start has no zone
			if zone == "" {
				untilZone = ""
			}
			rule.Value += ";UNTIL=" + timeAt(d.Until, d.AllDay, untilZone, user).prop("").Value
		}
		event.Props.Set(rule)
	}
	file := ical.NewCalendar()
	file.Props.SetText(ical.PropVersion, "2.0")
	file.Props.SetText(ical.PropProductID, "-//pipit//EN")
	if zone != "" && zone != utc && !d.AllDay {
		file.Children = append(file.Children, defineZone(user, d.From))
	}
	file.Children = append(file.Children, event.Component)
	return file
}

// defineZone lists a zone's changes for the years ahead. The standard asks for that, though programs go by the name.
func defineZone(zone *time.Location, from time.Time) *ical.Component {
	const years = 10
	definition := ical.NewComponent(ical.CompTimezone)
	definition.Props.SetText(ical.PropTimezoneID, zone.String())
	begins := from.In(zone).AddDate(0, 0, -1)
	for at := begins; !at.IsZero(); at = nextChange(at, begins.AddDate(years, 0, 0)) {
		observance, before := ical.NewComponent(ical.CompTimezoneStandard), at.Add(-time.Second)
		if at.IsDST() {
			observance.Name = ical.CompTimezoneDaylight
		}
		_, offset := before.Zone()
		observance.Props.Set(Time{Wall: at.Unix() + int64(offset)}.prop(ical.PropDateTimeStart))
		observance.Props.Set(&ical.Prop{Name: ical.PropTimezoneOffsetFrom, Value: before.Format("-0700")})
		observance.Props.Set(&ical.Prop{Name: ical.PropTimezoneOffsetTo, Value: at.Format("-0700")})
		definition.Children = append(definition.Children, observance)
	}
	return definition
}

// nextChange is the zero time if the zone's offset stays the same until the limit.
func nextChange(from, limit time.Time) time.Time {
	_, offset := from.Zone()
	for at := from; at.Before(limit); {
		_, end := at.ZoneBounds()
		if end.IsZero() {
			break
		}
		// Go also ends a zone at each new year, and in a leap year it gives an end that has passed.
		if !end.After(at) {
			end = at.Add(time.Hour)
		}
		if _, then := end.Zone(); then != offset {
			return end
		}
		at = end
	}
	return time.Time{}
}

// timeAt takes a zone that is UTC, the user's own or none.
func timeAt(moment time.Time, isDate bool, zone string, user *time.Location) Time {
	if zone == utc && !isDate {
		return Time{Wall: moment.Unix(), Zone: utc}
	}
	_, offset := moment.In(user).Zone()
	return Time{Wall: moment.Unix() + int64(offset), Zone: zone, IsDate: isDate}
}

func (t Time) prop(name string) *ical.Prop {
	prop := ical.NewProp(name)
	switch prop.Value = t.reading().Format(timeLayout); {
	case t.IsDate:
		prop.SetDate(t.reading())
	case t.Zone == utc:
		prop.Value += "Z"
	case t.Zone != "":
		prop.Params.Set(ical.PropTimezoneID, t.Zone)
	}
	return prop
}

func setTimes(event *ical.Component, at when.Stretch, allDay bool, zone string, user *time.Location) {
	event.Props.Set(timeAt(at.From, allDay, zone, user).prop(ical.PropDateTimeStart))
	event.Props.Del(ical.PropDuration)
	if event.Props.Del(ical.PropDateTimeEnd); !at.IsMoment() {
		event.Props.Set(timeAt(at.To, allDay, zone, user).prop(ical.PropDateTimeEnd))
	}
	revise(event)
}

// revise tells other programs that this is the newer version.
func revise(event *ical.Component) {
	if event.Props.Get(ical.PropDateTimeStamp) != nil {
		sequence, _ := strconv.Atoi(value(event.Props, ical.PropSequence))
		event.Props.Set(&ical.Prop{Name: ical.PropSequence, Value: strconv.Itoa(sequence + 1)})
	}
	event.Props.SetDateTime(ical.PropDateTimeStamp, time.Now().UTC())
}

// find gives an event, and the change that stands for one of its series. Either may be nil.
func find(file *ical.Calendar, uid string, slot Time) (whole, changed *ical.Component) {
	for _, event := range file.Events() {
		switch replaces, _ := readTimes(event.Props.Values(ical.PropRecurrenceID)); {
		case value(event.Props, ical.PropUID) != uid:
		case replaces == nil:
			whole = event.Component
		case replaces[0] == slot:
			changed = event.Component
		}
	}
	return whole, changed
}

func isSeries(event *ical.Component) bool {
	return event.Props.Get(ical.PropRecurrenceRule) != nil || event.Props.Get(ical.PropRecurrenceDates) != nil
}

// Remove takes out an event, or one of a series unless all of it is wanted.
func Remove(file *ical.Calendar, uid string, slot Time, all bool) error {
	whole, changed := find(file, uid, slot)
	switch {
	case whole == nil && changed == nil:
		return ErrGone
	case !all && whole != nil && isSeries(whole):
		whole.Props.Add(slot.prop(ical.PropExceptionDates))
		revise(whole)
	case all || whole != nil:
		file.Children = slices.DeleteFunc(file.Children, func(child *ical.Component) bool { return value(child.Props, ical.PropUID) == uid })
	}
	file.Children = slices.DeleteFunc(file.Children, func(child *ical.Component) bool { return child == changed })
	return nil
}

// Move gives an event new times. Of a series it moves just the one.
func Move(file *ical.Calendar, uid string, slot Time, to when.Stretch, allDay bool, user *time.Location) error {
	whole, moved := find(file, uid, slot)
	switch {
	case moved != nil:
	case whole == nil:
		return ErrGone
	case isSeries(whole):
		moved = &ical.Component{Name: whole.Name, Props: maps.Clone(whole.Props), Children: whole.Children}
		for _, name := range []string{ical.PropRecurrenceRule, ical.PropRecurrenceDates, ical.PropExceptionDates} {
			moved.Props.Del(name)
		}
		moved.Props.Set(slot.prop(ical.PropRecurrenceID))
		file.Children = append(file.Children, moved)
	default:
		moved = whole
	}
	setTimes(moved, to, allDay, utc, user)
	return nil
}

// Rename gives an event a new title. Of a series it renames all.
func Rename(file *ical.Calendar, uid, title string) error {
	err := ErrGone
	for _, event := range file.Events() {
		if value(event.Props, ical.PropUID) == uid {
			event.Props.SetText(ical.PropSummary, title)
			revise(event.Component)
			err = nil
		}
	}
	return err
}

// IsEmpty reports whether a file has nothing left but the definitions of zones.
func IsEmpty(file *ical.Calendar) bool {
	return !slices.ContainsFunc(file.Children, func(child *ical.Component) bool { return child.Name != ical.CompTimezone })
}
