package when

import "time"

// clock is a time of day.
type clock struct {
	hour    int           // 24 is the midnight that ends the day
	past    time.Duration // negative for "ten to"
	settled bool          // which half of the day it is in
}

// part is a part of the day.
type part int

const (
	anyPart part = iota
	morning
	afternoon
	evening
	night
)

// The hours that each part runs from and to, and the one that stands for it.
var partHours = [...]struct{ from, to, usual time.Duration }{
	anyPart: {0, 24, 9}, morning: {0, 12, 8}, afternoon: {12, 18, 15}, evening: {17, 24, 18}, night: {18, 29, 20},
}

// contradicts is true of "5 pm" in the morning.
func (c clock) contradicts(p part) bool {
	switch {
	case !c.settled || p == anyPart:
		return false
	case p == morning:
		return c.hour > 12 && c.hour < 24
	case p == afternoon:
		return c.hour < 12
	}
	return c.hour >= 6 && c.hour < 12
}

// readings gives the times after midnight that a clock may mean, earliest first.
// Late at night they run past 24 hours, since "tonight at one" is tomorrow.
func (c clock) readings(p part) []time.Duration {
	hour := time.Duration(c.hour) * time.Hour
	early := hour%halfDay + c.past
	switch {
	case p == night && hour%day < 5*time.Hour, p >= evening && !c.settled && c.hour == 12:
		return []time.Duration{day + early}
	case c.settled:
		return []time.Duration{hour + c.past}
	case p == morning && early < 0:
		return []time.Duration{halfDay + early}
	case p == morning:
		return []time.Duration{early}
	case p != anyPart:
		return []time.Duration{halfDay + early}
	}
	early = (early + halfDay) % halfDay
	return []time.Duration{early, halfDay + early}
}
