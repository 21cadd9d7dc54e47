package when

import (
	"errors"
	"time"
)

// ErrFuture is worded for the user.
var ErrFuture = errors.New("that time is still to come")

// Stretch is the time from one moment until another. They are equal for a single moment.
type Stretch struct{ From, To time.Time }

// IsMoment is true of "at three", but not of "this afternoon".
func (s Stretch) IsMoment() bool { return s.From.Equal(s.To) }

// Meets reports whether two stretches have any time in common. One that ends as the other begins has none.
func (s Stretch) Meets(other Stretch) bool {
	return s.From.Equal(other.From) || s.From.Before(other.To) && other.From.Before(s.To)
}

// Stretches gives the time meant on a calendar: "Friday afternoon", "next week", "at three", "after two tomorrow".
// There is one for each day if the words name several and also narrow them.
func (w When) Stretches(now time.Time) ([]Stretch, error) {
	if w.exact() {
		return []Stretch{{w.moment(now), w.moment(now)}}, nil
	}
	var all []Stretch
	for _, single := range w.eachDay() {
		from, to, err := single.Span(now)
		if err != nil {
			return nil, err
		}
		wholeDays := len(w.clocks) == 0 && !w.hours.said && w.part == anyPart && (w.days == 0 || w.Repeat.Unit == 0)
		if wholeDays {
			all = append(all, Stretch{from, to})
			continue
		}
		if w.Repeat.Unit != 0 && w.period.unit == 0 { // "on Mondays", "in the evenings"
			to = from.AddDate(0, 0, 7)
		}
		for on := wall(from).Truncate(day); on.Before(wall(to).Truncate(day)); on = on.Add(day) {
			if w.days == 0 || w.Repeat.Unit == 0 || w.days.Has(on.Weekday()) {
				all = append(all, w.within(on, now.Location(), usualReading))
			}
		}
	}
	return all, nil
}

// usualReading takes "three" for the afternoon and "nine" for the morning.
func usualReading(readings []time.Duration) time.Duration {
	if len(readings) > 1 && readings[0] < 7*time.Hour {
		return readings[1]
	}
	return readings[0]
}

// within narrows a day, given as a midnight in UTC, to the hour or the part that was named.
func (w When) within(on time.Time, zone *time.Location, pick func([]time.Duration) time.Duration) Stretch {
	from, to := partHours[w.part].from*time.Hour, partHours[w.part].to*time.Hour
	if w.hours.said {
		from, to = w.hours.window(w.part)
	} else if len(w.clocks) > 0 {
		switch at := pick(w.clocks[0].readings(w.part)); {
		case w.bound < 0:
			from, to = min(from, at), at
		case w.bound > 0:
			from, to = at, max(to, at)
		default:
			from, to = at, at
		}
	}
	return Stretch{inZone(on.Add(from), zone), inZone(on.Add(to), zone)}
}

// Past gives the time meant by someone who is looking back: "Monday" is the last one, "at eight" the latest eight
// o'clock, and "this week" began on Monday. It ends by now.
func (w When) Past(now time.Time) (Stretch, error) {
	past, err := w.lookingBack(now)
	if err == nil && past.From.After(now) {
		err = ErrFuture
	}
	if past.To.After(now) {
		past.To = now
	}
	return past, err
}

func (w When) lookingBack(now time.Time) (Stretch, error) {
	today, zone := wall(now).Truncate(day), now.Location()
	if w.exact() {
		return Stretch{w.moment(now), w.moment(now)}, nil
	}
	first, end, err := w.pastRun(today)
	if err != nil || end.Sub(first) > day {
		return Stretch{inZone(first, zone), inZone(end, zone)}, err
	}
	latest := func(readings []time.Duration) time.Duration {
		if !first.Equal(today) {
			return usualReading(readings)
		}
		if last := readings[len(readings)-1]; last <= sinceMidnight(now) {
			return last
		}
		return readings[0]
	}
	past := w.within(first, zone, latest)
	if past.From.After(now) && !w.HasDay() { // "at eleven", said at one in the morning
		past = w.within(first.Add(-day), zone, func(readings []time.Duration) time.Duration { return readings[len(readings)-1] })
	}
	return past, nil
}

// pastRun is run, for days that have been.
func (w When) pastRun(today time.Time) (first, end time.Time, err error) {
	onlyPeriod := w.period.unit != 0 && w.date.kind == noDate && w.days == 0
	comesRound := w.period.unit == 0 && w.skip == 0 && !w.shift.said && w.date.year == 0
	switch first, end, err = w.run(today); {
	case err != nil:
	case onlyPeriod && w.period.unit == weekend && w.period.ahead == 0 && first.After(today):
		first, end = first.AddDate(0, 0, -7), end.AddDate(0, 0, -7)
	case onlyPeriod && w.period.month != 0 && w.period.year == 0 && first.After(today):
		first, end = first.AddDate(-1, 0, 0), end.AddDate(-1, 0, 0)
	case onlyPeriod && first.Equal(today) && w.period.unit != Day:
		length := map[Unit][3]int{weekend: {0, 0, 2}, Week: {0, 0, 7}, Month: {0, 1, 0}, Year: {1, 0, 0}}[w.period.unit]
		first = end.AddDate(-length[0], -length[1], -length[2])
	case !first.After(today):
	case comesRound && (w.date.yearly() || w.date.kind == noDate && w.days != 0):
		w.skip = -1
		return w.run(today)
	case comesRound && w.date.kind == onCalendar: // "on the 20th"
		return w.run(today.AddDate(0, -1, 1))
	case w.period == period{unit: Week} && w.days != 0: // "Monday this week"
		return w.run(today.AddDate(0, 0, -sinceMonday(today.Weekday())))
	}
	return first, end, err
}
