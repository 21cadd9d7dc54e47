package clean

import (
	"slices"
	"time"
)

// Raw is a reading as its source wrote it.
type Raw struct {
	Line        int
	Time, Value string
	Fault       string // why it is already known to be unusable
}

// Reading is a Raw that has been read, as far as it could be.
type Reading struct {
	Raw
	At     time.Time // zero if the time could not be read
	Number float64
}

// When gives a Raw's time, or the zero time if that cannot be read.
func When(text string, format Format, zone *time.Location) time.Time {
	at, _, _ := taggedTime(text, format.Dates, format.zoneOr(zone))
	return at
}

func (f Format) zoneOr(zone *time.Location) *time.Location {
	if f.Zone == "" {
		return zone
	}
	if named, err := Zone(f.Zone); err == nil {
		return named
	}
	return zone
}

// Read never fails: what cannot be read has its reason in Fault.
func Read(rows []Raw, format Format, zone *time.Location) []Reading {
	readings := make([]Reading, len(rows))
	var repeated []int // those in an hour that the clocks showed twice
	zone = format.zoneOr(zone)
	for i, raw := range rows {
		r := Reading{Raw: raw}
		var timeErr, valueErr error
		var counted bool
		r.At, counted, timeErr = taggedTime(raw.Time, format.Dates, zone)
		r.Number, valueErr = Number(raw.Value, format.Decimal)
		switch {
		case r.Fault != "":
		case timeErr != nil:
			r.Fault = timeErr.Error()
		case valueErr != nil:
			r.Fault = valueErr.Error()
		}
		if timeErr == nil && !counted && r.At.Location() != time.UTC {
			if _, twice := Twin(r.At); twice {
				repeated = append(repeated, i)
			}
		}
		readings[i] = r
	}
	unfold(readings, repeated)
	return readings
}

// unfold places the repeated hour by the order of the rows: where their times step back, the clocks did.
func unfold(readings []Reading, repeated []int) {
	if len(repeated) == 0 {
		return
	}
	if readings[0].At.Sub(readings[len(readings)-1].At) > time.Hour {
		slices.Reverse(repeated) // newest first
	}
	var before time.Time
	for _, i := range repeated {
		early := readings[i].At
		late, _ := Twin(early)
		if late.Before(early) {
			early, late = late, early
		}
		if readings[i].At = early; !early.After(before) && before.Sub(early) <= 2*time.Hour {
			readings[i].At = late
		}
		before = readings[i].At
	}
}
