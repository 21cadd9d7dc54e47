package when

import (
	"cmp"
	"slices"
	"time"
)

// A repetition "in the morning" does not begin at midnight.
const morningBegins = 8 * time.Hour

// hours are the two ends of "from nine to five".
type hours struct {
	said          bool
	opens, closes clock
}

// window gives them as times after a midnight. The second may be on the next day.
func (h hours) window(p part) (from, to time.Duration) {
	opens, closes := h.opens.readings(p), h.closes.readings(anyPart)
	from = usualReading(opens)
	if len(closes) == 1 { // "from 5 to 7 am"
		for _, reading := range opens {
			if reading < closes[0] {
				from = reading
			}
		}
	}
	for _, reading := range append(closes, closes[0]+day) {
		if to = reading; to > from {
			break
		}
	}
	return from, to
}

// Length is how long "from two to four" lasts, and is zero if no such hours were said.
func (w When) Length() time.Duration {
	if !w.hours.said {
		return 0
	}
	from, to := w.hours.window(w.part)
	return to - from
}

// Beginning is the time at which "from two to four" starts.
func (w When) Beginning() When {
	if w.hours.said {
		from, _ := w.hours.window(w.part)
		w.clocks, w.hours = []clock{{past: from, settled: true}}, hours{}
		w.part = anyPart
	}
	return w
}

// Rules gives what to set, soonest first: a rule for each time that was named.
// A day without a time means 9:00, or the usual hour of its morning, afternoon, evening or night.
func (w When) Rules(now time.Time, lean Lean) ([]Rule, error) {
	w, err := w.onWeekdayOfMonth()
	if err != nil {
		return nil, err
	}
	w, length := w.withoutLength()
	if w.ends && w.Repeat.Unit != 0 || w.lasts && w.namesDay() && w.shift.said || w.hours.said && w.Repeat.Unit != Second {
		return nil, ErrEnds
	}
	var rules []Rule
	if w.Repeat.Unit == Second {
		rules, err = w.frequentRules(now, lean)
	} else {
		rules, err = w.endlessRules(now, lean)
	}
	if err != nil {
		return nil, err
	}
	for i, rule := range rules {
		last, err := w.last(rule.First(now.Location()), length, now)
		if err != nil {
			return nil, err
		}
		if !last.IsZero() && (rule.Until.IsZero() || rule.reading(last).Before(rule.Until)) {
			rules[i].Until = rule.reading(last)
		}
	}
	rules = slices.DeleteFunc(rules, func(rule Rule) bool { return !rule.Until.IsZero() && rule.Until.Before(rule.Start) })
	if len(rules) == 0 {
		return nil, ErrEndsFirst
	}
	return rules, nil
}

// onWeekdayOfMonth brings the ways of saying "the third Friday of each month" to one.
func (w When) onWeekdayOfMonth() (When, error) {
	ofTheMonth := w.period == period{unit: Month} && w.Repeat.Unit == Week
	switch {
	case w.nthWeekday && ofTheMonth:
		w.nth, w.Repeat = w.Repeat.Every, Repeat{Every: 1, Unit: Month}
	case w.skip < 0 && ofTheMonth:
		w.nth, w.Repeat = -1, Repeat{Every: 1, Unit: Month}
	case w.nthWeekday && (w.Repeat.Every != 2 || w.period.unit != 0):
		return w, ErrNthWeekday
	}
	if w.days == 0 || w.Repeat.Unit < Month {
		return w, nil
	}
	if w.nth == 0 || w.Repeat.Unit != Month {
		return w, ErrNthWeekday
	}
	w.Repeat.Days, w.Repeat.Nth = w.days, w.nth
	w.days, w.nth, w.skip = 0, 0, 0
	if ofTheMonth {
		w.period = period{}
	}
	return w, nil
}

// withoutLength takes out "for seven days". "At seven for the next three days" repeats daily.
func (w When) withoutLength() (When, shift) {
	var length shift
	switch {
	case w.lasts && w.period.unit == Day:
		length, w.period = shift{said: true, days: w.period.ahead}, period{}
		w.Repeat = cmp.Or(w.Repeat, Repeat{Every: 1, Unit: Day})
	case w.lasts && w.shift.said && w.Repeat.Unit != 0:
		length, w.shift = w.shift, shift{}
	}
	return w, length
}

// last is the latest that a repetition which begins at first may come; the zero time if it has no end.
func (w When) last(first time.Time, length shift, now time.Time) (time.Time, error) {
	withinPeriod := w.period.unit != 0 && !w.starts && (w.Repeat.Unit < Month || w.period.unit != Month)
	switch {
	case w.Repeat.Unit == 0:
		return time.Time{}, nil
	case length.said:
		return addMonths(first, length.months).AddDate(0, 0, length.days).Add(length.exact - time.Second), nil
	case w.until != nil:
		return w.until.asEnd(first, now)
	case withinPeriod: // "every weekday in April"
		_, end := w.period.run(wall(now).Truncate(day))
		return inZone(end, now.Location()).Add(-time.Second), nil
	}
	return time.Time{}, nil
}

// asEnd takes in a day or a time that follows "until", and leaves out a week or a month.
func (w When) asEnd(first, now time.Time) (time.Time, error) {
	from := now
	if w.date.kind != fromToday && w.period.unit == 0 { // "starting next Monday, until Friday"
		from = first.Add(-time.Second)
	}
	if w.HasClock() {
		rules, err := w.endlessRules(from, Soonest)
		if err != nil {
			return time.Time{}, err
		}
		return rules[0].First(now.Location()), nil
	}
	begins, ends, err := w.Span(from.Add(time.Second))
	if w.period.unit != 0 && w.date.kind == noDate && w.days == 0 {
		ends = begins
	}
	return ends.Add(-time.Second), err
}

// frequentRules is for what comes every so many hours or minutes.
func (w When) frequentRules(now time.Time, lean Lean) ([]Rule, error) {
	repeat, zone := w.Repeat, now.Location()
	onlySomeDays := !w.starts && (w.HasDay() || w.daily)
	switch {
	case w.hours.said && len(w.clocks) == 0:
		repeat.From, repeat.To = w.hours.window(w.part)
	case w.hours.said || len(w.clocks) > 0 && onlySomeDays:
		return nil, ErrHours
	case w.part != anyPart && len(w.clocks) == 0 && !w.starts:
		repeat.From, repeat.To = max(partHours[w.part].from*time.Hour, morningBegins), min(partHours[w.part].to*time.Hour, day-time.Second)
	case onlySomeDays && w.date == date{kind: fromToday}: // "every hour today"
		start := now.Add(time.Duration(repeat.Every) * time.Second)
		return []Rule{{Start: start, Repeat: repeat, Until: inZone(wall(now).Truncate(day).Add(day-time.Second), zone)}}, nil
	case onlySomeDays:
		return nil, ErrHours
	default:
		return w.endlessRules(now, lean)
	}
	first, end, err := w.run(wall(now).Truncate(day))
	if err != nil {
		return nil, err
	}
	if w.daily || !w.starts {
		repeat.Days = w.days
	}
	from := now
	if begins := inZone(first.Add(repeat.From), zone); w.HasDay() && begins.After(now) {
		from = begins.Add(-time.Second)
	}
	rule := Rule{Start: wall(repeat.withinHoursAfter(from)), Floating: true, Repeat: repeat}
	if onlySomeDays && !w.daily { // "every hour from nine to five tomorrow"
		if _, to, err := w.Span(now); err == nil {
			end = wall(to).Truncate(day)
		}
		rule.Until = end.Add(repeat.To - day)
	}
	return []Rule{rule}, nil
}
