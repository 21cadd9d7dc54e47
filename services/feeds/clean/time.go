package clean

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/araddon/dateparse"
)

// The orders of a date such as 01/02/2024, and the other ways that a column writes its times.
const (
	DayFirst   = "day-first"
	MonthFirst = "month-first"
	Serial     = "serial" // days since 30 December 1899, as spreadsheets count
	Years      = "years"  // 2024, or 2024.5 for its middle
	Months     = "months" // 202401
)

// Format settles what a number or time leaves open. Its zero value settles nothing.
type Format struct {
	Decimal string
	Dates   string
	Zone    string `json:",omitempty"` // the one that a file names for its times
}

var errNoTime = errors.New("there is no time")

func notTime(text string) error { return fmt.Errorf("%q is not a date or time", text) }

// Time reads a date, with or without a time of day, or a Unix time in any unit
// from seconds to nanoseconds. A time that names no zone is in the given one.
func Time(text, dates string, zone *time.Location) (time.Time, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return time.Time{}, errNoTime
	}
	if len(text) >= len("2006-01-02T15:04:05Z") && text[10] == 'T' {
		if at, err := time.Parse(time.RFC3339, text); err == nil {
			return at.UTC(), nil
		}
	}
	if fields, clock, ok := splitDate(text); ok {
		return numericDate(text, fields, clock, dates, zone)
	}
	if number, err := Number(text, ""); err == nil && strings.Trim(text, "0123456789.,eE+") == "" {
		return counted(text, number, dates, zone)
	}
	at, err := worded(text, zone)
	if err == nil && !strings.Contains(text, strconv.Itoa(at.Year())) {
		at = at.AddDate(pastYear(at.Year()%100)-at.Year(), 0, 0)
	}
	return at, err
}

type dateFields struct {
	number    [3]int
	digits    [3]int
	separator byte
}

// splitDate takes three numbers with the same separator off the front.
func splitDate(text string) (fields dateFields, rest string, ok bool) {
	i := 0
	for n := range 3 {
		for ; i < len(text) && isDigit(text[i]); i++ {
			fields.number[n] = fields.number[n]*10 + int(text[i]-'0')
			fields.digits[n]++
		}
		if fields.digits[n] == 0 || fields.digits[n] > 4 || fields.digits[n] == 3 {
			return fields, "", false
		}
		if n < 2 {
			if i == len(text) || strings.IndexByte("-/.", text[i]) < 0 || n == 1 && text[i] != fields.separator {
				return fields, "", false
			}
			fields.separator = text[i]
			i++
		}
	}
	return fields, strings.TrimLeft(text[i:], "T_, "), true
}

// OrderOf gives the order that a date shows. It is open if it could be either, as 01/02/2024 could.
func OrderOf(text string) (order string, open bool) {
	fields, _, ok := splitDate(strings.TrimSpace(text))
	if !ok {
		return "", false
	}
	return fields.order()
}

// NeedsOrder reports whether a date is all numbers, and does not begin with its year.
func NeedsOrder(text string) bool {
	fields, _, ok := splitDate(strings.TrimSpace(text))
	return ok && fields.digits[0] != 4
}

func (f dateFields) order() (order string, open bool) {
	switch first, second := f.number[0], f.number[1]; {
	case f.digits[0] == 4:
		return "", false
	case f.separator == '-' && f.digits[2] == 2:
		return "", true // the year could be first too
	case second > 12 && first <= 12:
		return MonthFirst, false
	case first > 12 && second <= 12, f.separator == '.':
		return DayFirst, false
	default:
		return "", first != second && first <= 12
	}
}

func numericDate(text string, fields dateFields, clock, dates string, zone *time.Location) (time.Time, error) {
	year, month, day := fields.number[0], fields.number[1], fields.number[2]
	if fields.digits[0] != 4 {
		if dates != DayFirst && dates != MonthFirst {
			var open bool
			if dates, open = fields.order(); open {
				return time.Time{}, fmt.Errorf("%q could have the day or the month first: set dates to day-first or month-first", text)
			}
		}
		if year, day = day, year; dates == MonthFirst {
			month, day = day, month
		}
		if fields.digits[2] != 4 {
			year = pastYear(year)
		}
	}
	ofDay, ownZone, ok := parseClock(clock)
	wall := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	if _, m, d := wall.Date(); !ok || int(m) != month || d != day {
		return time.Time{}, notTime(text)
	}
	if wall = wall.Add(ofDay); ownZone {
		return wall, nil
	}
	hour, minute, second := wall.Clock()
	day += int(ofDay / (24 * time.Hour))
	at := time.Date(year, time.Month(month), day, hour, minute, second, wall.Nanosecond(), zone)
	if h, m, _ := at.Clock(); h != hour || m != minute {
		if clock != "" {
			return time.Time{}, fmt.Errorf("%q was skipped when the clocks of %s went forward: if the times are in another zone, set zone", text, zone)
		}
		if at.Day() != day {
			at = at.Add(time.Hour) // a day that began at one o'clock
		}
	}
	return at, nil
}

// pastYear is the latest year that ends in two digits and has begun somewhere. Readings are of the past.
func pastYear(twoDigits int) int {
	latest := time.Now().UTC().AddDate(0, 0, 1).Year()
	return latest - (latest-twoDigits)%100
}

var clockLayouts = []string{"15:04:05", "15:04", "15:04:05Z07:00", "15:04:05Z0700", "15:04:05Z07", "15:04Z07:00", "15:04Z0700", "3:04:05PM", "3:04PM", "3PM", "15.04.05"}

// parseClock gives the time since midnight, in UTC if the text has a zone of its own.
func parseClock(clock string) (ofDay time.Duration, ownZone, ok bool) {
	switch clock {
	case "":
		return 0, false, true
	case "24:00", "24:00:00": // as meters end a day
		return 24 * time.Hour, false, true
	}
	if len(clock) > len("15:04:05") || !isDigit(clock[len(clock)-1]) {
		clock = strings.ReplaceAll(strings.ReplaceAll(strings.ToUpper(clock), " ", ""), "\u202f", "")
		if rest, found := strings.CutSuffix(strings.TrimSuffix(clock, "."), ".M"); found {
			clock = rest + "M"
		} else if strings.ContainsAny(clock, "+-") {
			clock = strings.TrimRightFunc(clock, unicode.IsLetter) // Go writes "+0200 CEST"
		}
		for _, name := range []string{"UTC", "GMT"} {
			if rest, found := strings.CutSuffix(clock, name); found && !strings.ContainsAny(rest, "+-") {
				clock = rest + "Z"
			}
			clock = strings.Replace(clock, name, "", 1)
		}
	}
	for _, layout := range clockLayouts {
		if at, err := time.Parse(layout, clock); err == nil {
			return at.Sub(time.Date(0, 1, 1, 0, 0, 0, 0, time.UTC)), strings.Contains(layout, "Z"), true
		}
	}
	return 0, false, false
}

// IsClock reports whether the text is a time of day alone.
func IsClock(text string) bool {
	if !strings.Contains(text, ":") {
		return false
	}
	_, _, ok := parseClock(text)
	return ok
}

// counted reads a time that is one number.
func counted(text string, number float64, dates string, zone *time.Location) (time.Time, error) {
	for _, layout := range []string{"20060102", "20060102150405"} {
		if len(text) == len(layout) && (text[:2] == "19" || text[:2] == "20") {
			if at, err := time.ParseInLocation(layout, text, zone); err == nil {
				return at, nil
			}
		}
	}
	switch {
	case dates == Serial && number < 3e6:
		days, fraction := math.Modf(number)
		return time.Date(1899, 12, 30+int(days), 0, 0, int(math.Round(fraction*86400)), 0, zone), nil
	case dates == Years && number <= 9999:
		year, fraction := math.Modf(number)
		start := time.Date(int(year), 1, 1, 0, 0, 0, 0, zone)
		return start.Add(time.Duration(fraction * float64(start.AddDate(1, 0, 0).Sub(start))).Round(time.Second)), nil
	case dates == Months:
		if at, err := time.ParseInLocation("200601", text, zone); err == nil {
			return at, nil
		}
		return time.Time{}, notTime(text)
	case number < 1e11:
		return time.UnixMicro(int64(math.Round(number * 1e6))).UTC(), nil
	case number < 1e14:
		return time.UnixMicro(int64(math.Round(number * 1e3))).UTC(), nil
	case number < 1e17:
		return time.UnixMicro(int64(number)).UTC(), nil
	}
	if nanos, err := strconv.ParseInt(text, 10, 64); err == nil {
		return time.Unix(0, nanos).UTC(), nil
	}
	return time.Time{}, notTime(text)
}

var wordedLayouts = []string{"2 Jan 2006", "Jan 2, 2006", "2-Jan-2006", "2-Jan-06", "2 Jan 06", "Jan 2, 06", "2006-01", "2006/01", "01/2006", "Jan 2006", "January 2006", "20060102T150405", "20060102T150405Z0700"}

// What dateparse refuses, or reads wrongly.
var (
	trimmings   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Z][a-z]+day,? |(\d)(?:st|nd|rd|th)\b`) })
	shortOffset = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(` (?:GMT|UTC)([+-]\d\d?)(?::(\d\d))?$`) })
)

// cutShortOffset takes "GMT+2" off the end, whose 2 dateparse would take for the day.
func cutShortOffset(text string, zone *time.Location) (string, *time.Location) {
	found := shortOffset().FindStringSubmatch(text[max(0, len(text)-len(" GMT+05:30")):])
	if found == nil {
		return text, zone
	}
	offset, _ := time.ParseDuration(found[1] + "h0" + found[2] + "m")
	return strings.TrimSuffix(text, found[0]), time.FixedZone("", int(offset.Seconds()))
}

func worded(text string, zone *time.Location) (at time.Time, err error) {
	for _, layout := range wordedLayouts {
		if at, err := time.ParseInLocation(layout, text, zone); err == nil {
			return at, nil
		}
	}
	defer func() {
		if recover() != nil { // dateparse panics on some malformed text
			err = notTime(text)
		}
	}()
	if len(text) > 64 || strings.IndexFunc(text, func(r rune) bool { return r >= 'a' && r <= 'z' || r == '年' }) < 0 && !strings.ContainsAny(text, "JFMASOND") {
		return time.Time{}, notTime(text)
	}
	plain := text
	if strings.ContainsAny(text, "+-") {
		plain, zone = cutShortOffset(text, zone)
	}
	if at, err = dateparse.ParseIn(plain, zone); err != nil {
		plain = trimmings().ReplaceAllString(plain, "$1")
		if at, err = dateparse.ParseIn(plain, zone); err != nil {
			at, err = time.ParseInLocation("2 January 2006 15:04", strings.Replace(plain, " at ", " ", 1), zone)
		}
	}
	if err != nil || at.Year() == 0 {
		return time.Time{}, notTime(text)
	}
	// Go gives an abbreviation that it does not know the offset 0.
	if name, offset := at.Zone(); offset == 0 && at.Location() != zone && name != "" && name != "UTC" && name != "GMT" {
		return time.Time{}, fmt.Errorf("the zone %s in %q could be several: write an offset such as +01:00", name, text)
	}
	return at, nil
}

// Twin gives the other moment at which the zone's clocks showed the same, in the hour that is repeated when they go back.
func Twin(at time.Time) (time.Time, bool) {
	start, end := at.ZoneBounds()
	for _, other := range []time.Time{start.Add(-time.Second), end} {
		if at.Sub(other).Abs() <= 2*time.Hour {
			_, here := at.Zone()
			_, there := other.Zone()
			twin := at.Add(time.Duration(here-there) * time.Second)
			_, offset := twin.Zone()
			return twin, offset == there && here != there
		}
	}
	return at, false
}
