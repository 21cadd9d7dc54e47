package when

import "time"

// Unit is what a repetition counts.
type Unit int

// Second counts time as it passes; the others count on the calendar.
const (
	Second Unit = iota + 1
	Day
	Week
	Month
	Year
)

// Days is a set of days of the week: bit 0 is Sunday.
type Days uint8

// The sets that have names.
const (
	Weekdays Days = 0b0111110
	Weekends Days = 0b1000001
	EveryDay      = Weekdays | Weekends
)

// Has reports whether the day is in the set.
func (d Days) Has(day time.Weekday) bool { return d&(1<<day) != 0 }

// Repeat is how often something recurs. The zero value is never.
type Repeat struct {
	Every int
	Unit  Unit
	Days  Days // with Week, Nth or hours
	// Nth, with Month, is 1 for the first of Days in the month and -1 for the last.
	Nth int `json:",omitempty"`
	// From and To, with Second, are the hours that it keeps, as times after midnight. To may be past 24 hours.
	From time.Duration `json:",omitempty"`
	To   time.Duration `json:",omitempty"`
}

// KeepsHours is true of "every hour from nine to five".
func (r Repeat) KeepsHours() bool { return r.Unit == Second && r.To > r.From }
