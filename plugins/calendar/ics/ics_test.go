package ics

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/emersion/go-ical"

	"pipit/services/platform/when"
)

// As Outlook defines it.
const pacific = `BEGIN:VTIMEZONE|TZID:Pacific Standard Time|BEGIN:STANDARD|DTSTART:16010101T020000|TZOFFSETFROM:-0700|TZOFFSETTO:-0800|` +
	`RRULE:FREQ=YEARLY;INTERVAL=1;BYDAY=1SU;BYMONTH=11|END:STANDARD|BEGIN:DAYLIGHT|DTSTART:16010101T020000|TZOFFSETFROM:-0800|TZOFFSETTO:-0700|` +
	`RRULE:FREQ=YEARLY;INTERVAL=1;BYDAY=2SU;BYMONTH=3|END:DAYLIGHT|END:VTIMEZONE|`

// file takes events whose lines are parted by bars.
func file(events ...string) []byte {
	const begin, end = "BEGIN:VEVENT|UID:1|DTSTAMP:20270101T000000Z|", "|END:VEVENT|"
	text := "BEGIN:VCALENDAR|VERSION:2.0|PRODID:test|" + pacific + begin + strings.Join(events, end+begin) + end
	return []byte(strings.ReplaceAll(text+"END:VCALENDAR|", "|", "\r\n"))
}

var london = standardZone("Europe/London")

// inMarch lists what a Londoner has in March 2027. America's clocks go forward on the 14th, and Britain's on the 28th.
func inMarch(t *testing.T, content []byte) (found []Occurrence, said string) {
	t.Helper()
	c, err := Read(content)
	if err != nil {
		t.Fatal(err)
	}
	march := time.Date(2027, 3, 1, 0, 0, 0, 0, london)
	found = c.During(when.Stretch{From: march, To: march.AddDate(0, 1, 0)}, func(*Event) bool { return true })
	slices.SortFunc(found, func(a, b Occurrence) int { return a.From.Compare(b.From) })
	var each []string
	for _, o := range found {
		each = append(each, o.From.Format("2 15:04")+o.Title)
	}
	return found, strings.Join(each, ", ") + strings.Repeat("?", c.Unreadable)
}

func TestRecurrenceAndZones(t *testing.T) {
	const weekly = "DTSTART;TZID=America/New_York:20100104T090000|DURATION:PT1H|RRULE:FREQ=WEEKLY"
	for want, events := range map[string][]string{
		"1 14:00, 8 14:00, 15 13:00, 22 13:00, 29 14:00": {weekly},
		"1 17:00, 15 16:00, 29 17:00":                    {"DTSTART;TZID=Pacific Standard Time:20270301T090000|RRULE:FREQ=WEEKLY;INTERVAL=2"},
		"1 14:00, 8 14:00":                               {weekly + ";UNTIL=20270308T140000Z"},
		"1 14:00, 8 14:00, 15 13:00":                     {weekly + ";UNTIL=20270315"},
		"29 14:00":                                       {weekly + "|EXDATE:20270301T140000Z,20270308T140000Z|EXDATE;TZID=America/New_York:20270315T090000|EXDATE;VALUE=DATE:20270322"},
		"1 14:00, 9 10:00moved, 22 13:00, 29 14:00": {
			weekly, `RECURRENCE-ID:20270308T140000Z|DTSTART:20270309T100000Z|SUMMARY:` + "\u202e" + `moved`,
			"RECURRENCE-ID;TZID=America/New_York:20270315T090000|DTSTART:20270315T130000Z|STATUS:CANCELLED",
		},
		"1 08:00, 2 08:00, 20 09:00": {"DTSTART:20270227T080000|RRULE:FREQ=DAILY;COUNT=4|RDATE:20270320T090000"},
		"26 12:00":                   {"DTSTART;TZID=/mozilla.org/20050126_1/Europe/Oslo:20200131T130000|RRULE:FREQ=MONTHLY;BYDAY=-1FR"},
		"5 00:00a, b; c":             {`DTSTART;VALUE=DATE:16040305|RRULE:FREQ=YEARLY|SUMMARY:a, b\;|  c`},
		"27 00:00":                   {"DTSTART;VALUE=DATE:20270227|DTEND;VALUE=DATE:20270302", "DTSTART;VALUE=DATE:20270228"},
		"3 10:00?????": {
			"DTSTART:20270303T100000Z", "DTSTART;TZID=Nowhere:20270304T100000", "DTSTART:soon", `DTSTART;X="a"b:20270304T100000`,
			"DTSTART:20270304T100000|RRULE:FREQ=HOURLY;INTERVAL=24;BYHOUR=3", "DTSTART:20270304T100000|RRULE:FREQ=SECONDLY",
		},
	} {
		if _, got := inMarch(t, file(events...)); got != want {
			t.Errorf("%q\n gives %s\n want  %s", events, got, want)
		}
	}
}

func TestWhatIsNoCalendar(t *testing.T) {
	whole := file("DTSTART:20270303T100000Z")
	if _, err := Read([]byte("<html>Sign in</html>")); !errors.Is(err, ErrNotCalendar) {
		t.Errorf("a page gives %v", err)
	}
	if _, err := Read(whole[:len(whole)-30]); err == nil {
		t.Error("half a file is read as a whole one")
	}
	if _, got := inMarch(t, append([]byte("\ufeff"), bytes.ReplaceAll(whole, []byte("\r"), nil)...)); got != "3 10:00" {
		t.Errorf("as an editor saves it: %s", got)
	}
}

func encoded(t *testing.T, c *ical.Calendar) []byte {
	var content bytes.Buffer
	if err := ical.NewEncoder(&content).Encode(c); err != nil {
		t.Fatal(err)
	}
	return content.Bytes()
}

func TestChangesToASeries(t *testing.T) {
	start := time.Date(2027, 3, 9, 19, 0, 0, 0, london)
	c := New(Draft{UID: "1", Stretch: when.Stretch{From: start, To: start.Add(time.Hour)}, Repeat: when.Repeat{Every: 1, Unit: when.Week}, Until: start.AddDate(0, 0, 21)}, london)
	found, got := inMarch(t, encoded(t, c))
	if got != "9 19:00, 16 19:00, 23 19:00, 30 19:00" {
		t.Fatalf("got %s", got)
	}
	later := when.Stretch{From: start.AddDate(0, 0, 8), To: start.AddDate(0, 0, 8).Add(time.Hour)}
	for _, step := range []struct {
		err  func() error
		want string
	}{
		{func() error { return Remove(c, "1", found[0].Slot, false) }, "16 19:00, 23 19:00, 30 19:00"},
		{func() error { return Move(c, "1", found[1].Slot, later, false, london) }, "17 19:00, 23 19:00, 30 19:00"},
		{func() error { return Remove(c, "1", found[1].Slot, false) }, "23 19:00, 30 19:00"},
	} {
		if err := step.err(); err != nil {
			t.Fatal(err)
		}
		if _, got := inMarch(t, encoded(t, c)); got != step.want {
			t.Errorf("got %s, want %s", got, step.want)
		}
	}
	if err := Remove(c, "1", found[2].Slot, true); err != nil || !IsEmpty(c) {
		t.Errorf("the series is left: %v", err)
	}
}
