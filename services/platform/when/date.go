package when

import "time"

type dateKind int

const (
	noDate     dateKind = iota
	fromToday           // day counts from today
	onCalendar          // the year or the month may be left out
	onWeekday           // the first such weekday on or after the month and day
	fromEaster          // day counts from Easter Sunday
	twoWays             // 3/4
)

// lastDay stands for the day that ends a month, whichever that is.
const lastDay = -1

type date struct {
	kind             dateKind
	year, month, day int
	weekday          time.Weekday
}

// moves is true of a holiday whose date differs from year to year.
func (d date) moves() bool { return d.kind == onWeekday || d.kind == fromEaster }

// yearly is true of a date that comes once a year.
func (d date) yearly() bool { return d.month != 0 || d.moves() }

// from gives the first such date on or after a day.
func (d date) from(first time.Time) (time.Time, error) {
	switch {
	case d.kind == fromToday:
		return first.AddDate(0, 0, d.day), nil
	case d.kind == twoWays:
		return first, ErrTwoWays
	case d.kind == onCalendar && d.day == lastDay:
		return first.AddDate(0, 0, 1-first.Day()).AddDate(0, 1, -1), nil
	}
	for n := range 9 { // February 29 can be eight years off
		year, month := first.Year()+n, time.Month(d.month)
		if !d.yearly() {
			year, month = first.Year(), first.Month()+time.Month(n)
		}
		if d.year != 0 {
			year = d.year
		}
		if on, exists := d.in(year, month); exists && (d.year != 0 || !on.Before(first)) {
			return on, nil
		}
	}
	return first, ErrNoSuchDate
}

// before gives the last such date before a day. The date is a yearly one.
func (d date) before(today time.Time) (time.Time, error) {
	for year := today.Year(); year > today.Year()-9; year-- {
		if on, exists := d.in(year, time.Month(d.month)); exists && on.Before(today) {
			return on, nil
		}
	}
	return today, ErrNoSuchDate
}

func (d date) in(year int, month time.Month) (on time.Time, exists bool) {
	on = time.Date(year, month, d.day, 0, 0, 0, 0, time.UTC)
	switch d.kind {
	case fromEaster:
		return easter(year).AddDate(0, 0, d.day), true
	case onWeekday:
		return on.AddDate(0, 0, int(d.weekday+7-on.Weekday())%7), true
	}
	return on, on.Day() == d.day
}

// easter is the Western churches' Easter Sunday: the first Sunday after the full moon of the Gregorian tables.
func easter(year int) time.Time {
	golden, century := year%19, year/100
	afterEquinox := (19*golden + 15 + century - century/4 - (8*century+13)/25) % 30
	if afterEquinox == 29 || afterEquinox == 28 && golden > 10 {
		afterEquinox--
	}
	fullMoon := time.Date(year, time.March, 21+afterEquinox, 0, 0, 0, 0, time.UTC)
	return fullMoon.AddDate(0, 0, 7-int(fullMoon.Weekday()))
}

// period is a run of days: a calendar week, month or year, a weekend, or the next so many days.
type period struct {
	unit  Unit
	ahead int // 0 for this one, 1 for the next; with Day, how many days
	month int // by name
	year  int // of that month, if it was said
}

// weekend is a unit of periods only.
const weekend Unit = -1

func (p period) run(today time.Time) (first, end time.Time) {
	monday := today.AddDate(0, 0, 7*p.ahead-sinceMonday(today.Weekday()))
	switch p.unit {
	case Day:
		return today, today.AddDate(0, 0, p.ahead+1)
	case Week:
		first, end = monday, monday.AddDate(0, 0, 7)
	case weekend:
		first, end = monday.AddDate(0, 0, 5), monday.AddDate(0, 0, 7)
	case Month:
		ahead := p.ahead
		if p.month != 0 {
			ahead = (p.month + 12 - int(today.Month())) % 12
		}
		if p.year != 0 {
			ahead = 12*(p.year-today.Year()) + p.month - int(today.Month())
		}
		first = today.AddDate(0, ahead, 1-today.Day())
		end = first.AddDate(0, 1, 0)
	case Year:
		first = time.Date(today.Year()+p.ahead, 1, 1, 0, 0, 0, 0, time.UTC)
		end = first.AddDate(1, 0, 0)
	default:
		return today, today.Add(day)
	}
	if p.ahead == 0 && first.Before(today) && end.After(today) {
		first = today
	}
	return first, end
}
