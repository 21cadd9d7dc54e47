// Package ics reads iCalendar files (RFC 5545) into the little that a diary needs, lists their events between
// two times, and makes the few changes that can be asked for in words.
package ics

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/emersion/go-ical"

	"pipit/services/platform/plaintext"
)

const longestText = 200 // bytes of a title or a place

const nameProperty = "X-WR-CALNAME:"

// ErrNotCalendar is for a file of some other kind, such as a login page.
var ErrNotCalendar = errors.New("it is not an iCalendar (.ics) file")

// Calendar is the events of one file. It can be stored with gob.
type Calendar struct {
	Events []Event
	// Zones are the file's own definitions of zones that have no standard name, as Outlook's do.
	Zones map[string][]Observance
	// Name is what the file calls itself. Google gives its owner's mail address.
	Name string
	// Unreadable counts the events that are left out.
	Unreadable int
}

// Time is a reading of a clock.
type Time struct {
	// Wall is in Unix seconds, as if the clock were in UTC.
	Wall int64
	// Zone is empty for a time that holds wherever the user is.
	Zone   string
	IsDate bool
}

// Event is one VEVENT: a single event, a series, or a change to one of a series.
type Event struct {
	UID, Title, Place string
	Start, End        Time
	// Free marks an event that does not take up its time, such as a birthday.
	Free, Cancelled, HasGuests bool
	// DeclinedBy has the addresses of the guests who have said no.
	DeclinedBy []string

	Rule          string
	Extra, Except []Time
	// Replaces is the time of the series' event that this stands for.
	Replaces *Time
}

// Repeats reports whether the event is a series, or one of a series.
func (e *Event) Repeats() bool { return e.Rule != "" || e.Extra != nil || e.Replaces != nil }

// IsDeclinedBy reports whether a guest with one of these addresses has said no.
func (e *Event) IsDeclinedBy(addresses []string) bool {
	return slices.ContainsFunc(e.DeclinedBy, func(guest string) bool {
		return slices.ContainsFunc(addresses, func(address string) bool { return bareAddress(address) == guest })
	})
}

func bareAddress(address string) string {
	return strings.TrimPrefix(strings.ToLower(address), "mailto:")
}

// Read decodes each event alone, so a broken one costs only itself and a large file is never held as a tree.
func Read(content []byte) (Calendar, error) {
	content = bytes.TrimSpace(bytes.TrimPrefix(content, []byte("\ufeff")))
	if first, _, _ := bytes.Cut(content, []byte("\n")); !isLine(first, "BEGIN:VCALENDAR") {
		return Calendar{}, ErrNotCalendar
	}
	if !isLine(content[bytes.LastIndexByte(content, '\n')+1:], "END:VCALENDAR") {
		return Calendar{}, errors.New("it is cut short")
	}
	var c Calendar
	at, begun := 0, -1
	for line := range bytes.Lines(content) {
		switch {
		case isLine(line, "BEGIN:VEVENT") || isLine(line, "BEGIN:VTIMEZONE"):
			if begun >= 0 {
				c.Unreadable++
			}
			begun = at
		case begun >= 0 && (isLine(line, "END:VEVENT") || isLine(line, "END:VTIMEZONE")):
			if decoded, err := Decode(fmt.Appendf(nil, "BEGIN:VCALENDAR\r\n%sEND:VCALENDAR\r\n", content[begun:at+len(line)])); err == nil {
				c.add(decoded)
			} else if isLine(line, "END:VEVENT") {
				c.Unreadable++
			}
			begun = -1
		case begun < 0 && bytes.HasPrefix(line, []byte(nameProperty)):
			c.Name = string(bytes.TrimSpace(line[len(nameProperty):]))
		}
		at += len(line)
	}
	c.dropUnknownZones()
	return c, nil
}

func isLine(line []byte, text string) bool {
	return len(line) <= len(text)+2 && strings.EqualFold(string(bytes.TrimRight(line, "\r\n")), text)
}

// Decode gives a whole file, for changing it.
func Decode(content []byte) (decoded *ical.Calendar, err error) {
	defer func() {
		if recover() != nil { // the decoder panics on some broken parameters
			err = ErrNotCalendar
		}
	}()
	return ical.NewDecoder(bytes.NewReader(bytes.TrimPrefix(content, []byte("\ufeff")))).Decode()
}

// From is Read for a file that is decoded already.
func From(decoded *ical.Calendar) (c Calendar) {
	c.add(decoded)
	c.dropUnknownZones()
	return c
}

func (c *Calendar) add(decoded *ical.Calendar) {
	for _, component := range decoded.Children {
		switch component.Name {
		case ical.CompTimezone:
			c.addZone(component)
		case ical.CompEvent:
			if event, err := readEvent(component.Props); err == nil {
				c.Events = append(c.Events, event)
			} else {
				c.Unreadable++
			}
		}
	}
}

func value(props ical.Props, name string) string {
	if prop := props.Get(name); prop != nil {
		return prop.Value
	}
	return ""
}

// text keeps a comma that was not escaped, at which the library would cut a title short.
func text(props ical.Props, name string) string {
	unescape := strings.NewReplacer(`\\`, `\`, `\,`, ",", `\;`, ";", `\n`, " ", `\N`, " ")
	written := value(props, name)
	if strings.Contains(written, `\`) {
		written = unescape.Replace(written)
	}
	return plaintext.Opening(plaintext.Line(written), longestText)
}

func readEvent(props ical.Props) (e Event, err error) {
	e = Event{
		UID: value(props, ical.PropUID), Title: text(props, ical.PropSummary), Place: text(props, ical.PropLocation),
		Free:      strings.EqualFold(value(props, ical.PropTransparency), "TRANSPARENT"),
		Cancelled: strings.EqualFold(value(props, ical.PropStatus), "CANCELLED"),
		HasGuests: props.Get(ical.PropAttendee) != nil,
		Rule:      strings.ToUpper(strings.TrimRight(value(props, ical.PropRecurrenceRule), "; ")),
	}
	for _, guest := range props.Values(ical.PropAttendee) {
		if guest.Value != "" && strings.EqualFold(guest.Params.Get(ical.ParamParticipationStatus), "DECLINED") {
			e.DeclinedBy = append(e.DeclinedBy, bareAddress(guest.Value))
		}
	}
	read := func(name string) []Time {
		all, unread := readTimes(props.Values(name))
		err = errors.Join(err, unread)
		return all
	}
	starts, ends, replaces := read(ical.PropDateTimeStart), read(ical.PropDateTimeEnd), read(ical.PropRecurrenceID)
	e.Extra, e.Except = read(ical.PropRecurrenceDates), read(ical.PropExceptionDates)
	if err != nil || len(starts) != 1 {
		return e, errors.New("its times cannot be read")
	}
	e.Start, e.End = starts[0], starts[0]
	if length := props.Get(ical.PropDuration); ends != nil {
		e.End = ends[0]
	} else if length != nil {
		var lasts time.Duration
		lasts, err = length.Duration()
		e.End.Wall += int64(lasts / time.Second)
	}
	if e.Start.IsDate {
		e.End.Wall = max(e.End.Wall, e.Start.Wall+daySeconds)
	}
	if replaces != nil {
		if props.Get(ical.PropRecurrenceID).Params.Get(ical.ParamRange) != "" {
			return e, errors.New("it changes all later events of a series")
		}
		e.Replaces, e.Rule = &replaces[0], ""
	}
	if e.Rule != "" && err == nil {
		_, err = parseRule(e.Rule)
	}
	return e, err
}

const (
	dateLayout = "20060102"
	timeLayout = "20060102T150405"
	utc        = "UTC"
	daySeconds = 24 * 60 * 60
)

func readTimes(props []ical.Prop) (all []Time, err error) {
	for _, prop := range props {
		for written := range strings.SplitSeq(prop.Value, ",") {
			written, _, _ = strings.Cut(strings.TrimSpace(written), "/") // a period, which is taken to be as long as the event
			t, err := readTime(written, prop.Params.Get(ical.PropTimezoneID))
			if err != nil {
				return nil, err
			}
			all = append(all, t)
		}
	}
	return all, nil
}

func readTime(written, zone string) (Time, error) {
	t, layout := Time{Zone: zone}, timeLayout
	if len(written) == len(dateLayout) {
		t, layout = Time{IsDate: true}, dateLayout
	} else if bare, inUTC := strings.CutSuffix(written, "Z"); inUTC {
		t.Zone, written = utc, bare
	}
	wall, err := time.Parse(layout, written)
	t.Wall = wall.Unix()
	return t, err
}

func (t Time) reading() time.Time { return time.Unix(t.Wall, 0).UTC() }
