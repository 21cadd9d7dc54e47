package clean

import (
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"
)

// What a file says of a time in other cells is written after it in brackets,
// as RFC 9557 writes a zone: "2025-03-13[hour 24][Europe/Madrid][#2]".
const (
	hourTag  = "hour "
	placeTag = "#"
)

// WithZone gives a time the zone that its row names.
func WithZone(text, zone string) string { return text + "[" + zone + "]" }

// WithHour gives the start of a date's nth hour, counted from 1. The days on which clocks change have 23 and 25.
func WithHour(date string, n int) string { return date + "[" + hourTag + strconv.Itoa(n) + "]" }

// WithPlace puts a row after so many others of the same time, by a microsecond for each.
func WithPlace(text string, others int) string {
	if others == 0 {
		return text
	}
	return text + "[" + placeTag + strconv.Itoa(others+1) + "]"
}

// taggedTime is Time with the tags. counted is whether the hour was counted from midnight rather than read off a clock.
func taggedTime(text, dates string, zone *time.Location) (at time.Time, counted bool, err error) {
	hour, place, plain := 0, 1, text
	for strings.HasSuffix(plain, "]") && strings.Contains(plain, "[") {
		start := strings.LastIndexByte(plain, '[')
		tag := plain[start+1 : len(plain)-1]
		plain = plain[:start]
		if number, found := strings.CutPrefix(tag, hourTag); found {
			hour, err = strconv.Atoi(number)
		} else if number, found := strings.CutPrefix(tag, placeTag); found {
			place, err = strconv.Atoi(number)
		} else {
			zone, err = Zone(tag)
		}
		if err != nil {
			return time.Time{}, false, notTime(text)
		}
	}
	if at, err = Time(plain, dates, zone); err != nil {
		return time.Time{}, false, err
	}
	if len(plain) == len(text) {
		return at, false, nil
	}
	if hour > 0 {
		day := at.Day()
		if at = at.Add(time.Duration(hour-1) * time.Hour); at.Day() != day {
			return time.Time{}, false, fmt.Errorf("%s has no hour %d in %s: if the times are in another zone, set zone", plain, hour, zone)
		}
	}
	return at.Add(time.Duration(place-1) * time.Microsecond), hour > 0, nil
}

var zones sync.Map

// Zone gives the zone of an IANA name, or of an offset such as +01:00.
func Zone(name string) (*time.Location, error) {
	if zone, known := zones.Load(name); known {
		return zone.(*time.Location), nil
	}
	zone, err := time.LoadLocation(name)
	if at, notOffset := time.Parse("-07:00", name); notOffset == nil {
		_, offset := at.Zone()
		zone, err = time.FixedZone(name, offset), nil
	}
	if err == nil {
		zones.Store(name, zone)
	}
	return zone, err
}
