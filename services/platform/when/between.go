package when

import "time"

// dayStarts settles an hour without AM or PM: 9 is in the morning, and 5 in the afternoon.
const dayStarts = 7 * time.Hour

// Between gives the two ends of a stretch of time, which may be past. An end that comes round again, as "5 pm"
// and "April 10" do, is its first coming after the start.
func Between(start, end When, now time.Time) (from, to time.Time, err error) {
	countFrom := now
	if start.date.kind == onCalendar && start.date.yearly() && start.period.unit == 0 { // March 3 is this year's, though it has gone
		countFrom = now.AddDate(0, 0, 1-now.YearDay())
	}
	if from, err = start.nextFrom(countFrom, now, dayStarts); err != nil {
		return from, to, err
	}
	if end.date.kind == fromToday || end.period.unit != 0 || end.shift.said { // these count from now
		to, err = end.nextFrom(now, now, dayStarts)
		return from, to, err
	}
	to, err = end.nextFrom(from, now, sinceMidnight(from)+1)
	if !to.After(from) && !end.HasDay() && len(end.clocks) > 0 {
		to, err = end.nextFrom(from.AddDate(0, 0, 1), now, 0)
	}
	return from, to, err
}

// nextFrom gives the time on the first day meant, counting from a day. Of an hour's two readings it prefers the first from earliest on.
func (w When) nextFrom(today, now time.Time, earliest time.Duration) (time.Time, error) {
	if w.exact() {
		return w.moment(now), nil
	}
	on, err := w.Day(today)
	if len(w.clocks) == 0 {
		return on, err
	}
	readings := w.clocks[0].readings(w.part)
	if len(readings) > 1 && readings[0] < earliest {
		readings = readings[1:]
	}
	return inZone(wall(on).Truncate(day).Add(readings[0]), now.Location()), err
}
