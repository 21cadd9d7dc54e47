package when

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Builder gathers the facts of one time. A copy is independent, so a reader can go back to it.
type Builder struct {
	w When
	// before is what was said ahead of "until", while the end is being read.
	before *When

	clock  clock // the one being read
	count  int   // of the unit that comes next
	length shift // the one being read
	times  int   // the 2 of "every other week"

	lastWeekday int
	excepting   bool
	except      Days

	sure     bool
	lone     bool // only a number, with no word or mark to show that it is an hour
	anchored bool // the shift counts from the day that is named
}

// A Fact records one thing that the words say. It fails if that contradicts or repeats an earlier one.
type Fact func(b *Builder, value int) bool

// Facts gives each Fact by the name that a language's grammar uses.
func Facts() map[string]Fact {
	return map[string]Fact{
		"sure": always(func(b *Builder, _ int) { b.sure = true }), // the words can only be a time
		"follows": func(b *Builder, _ int) bool {
			return b.w.HasDay() || b.w.HasClock() || b.w.HasPartOfDay() || b.w.Repeat.Unit != 0
		},
		"starts": always(func(b *Builder, _ int) { b.w.starts = true }),
		"ends":   always(func(b *Builder, _ int) { b.w.ends = true }),
		"lasts":  always(func(b *Builder, _ int) { b.w.lasts = true }),

		// The end of a repetition is a time of its own, which is read between these two.
		"until":    (*Builder).beginEnd,
		"untilEnd": always(func(b *Builder, _ int) { b.finishEnd() }),
		"frequent": func(b *Builder, _ int) bool { return b.before != nil && b.before.Repeat.Unit == Second },
		"opens":    func(b *Builder, _ int) bool { return b.takeHour(&b.w.hours.opens) },
		"closes":   (*Builder).closeHours,
		"brief":    func(b *Builder, _ int) bool { return b.w.Length() <= longestBrief },

		// A time of day is built up, then added by "clock".
		"noClockYet": func(b *Builder, _ int) bool { return len(b.w.clocks) == 0 },
		"hour":       always((*Builder).setHour),
		"past":       always(func(b *Builder, minutes int) { b.clock.past += time.Duration(minutes) * time.Minute }),
		"to":         (*Builder).setMinutesTo,
		"settled":    always(func(b *Builder, _ int) { b.clock.settled = true }),
		"half":       (*Builder).setHalf,
		"lone":       always(func(b *Builder, is int) { b.lone = is == 1 }),
		"clock":      always(func(b *Builder, _ int) { b.addClock() }),
		"bound":      func(b *Builder, side int) bool { return once(&b.w.bound, side) },
		"part":       func(b *Builder, p int) bool { return b.setPart(part(p)) }, // 1 is the morning, and 4 the night
		"usual":      func(b *Builder, hour int) bool { return once(&b.w.usual, time.Duration(hour)*time.Hour) },

		"ahead":     func(b *Builder, days int) bool { return same(&b.w.date, date{kind: fromToday, day: days}) },
		"easter":    func(b *Builder, days int) bool { return once(&b.w.date, date{kind: fromEaster, day: days}) },
		"date":      func(b *Builder, _ int) bool { return once(&b.w.date, date{kind: onCalendar}) }, // comes before the next five
		"day":       always(func(b *Builder, day int) { b.w.date.day = day }),                        // -1 for the last
		"month":     always(func(b *Builder, month int) { b.w.date.month = month }),
		"year":      always(func(b *Builder, year int) { b.w.date.year = year }),
		"alsoOn":    always(func(b *Builder, day int) { b.w.alsoOn = day }),
		"onWeekday": always(func(b *Builder, d int) { b.w.date.kind, b.w.date.weekday = onWeekday, time.Weekday(d) }),
		"beside":    func(b *Builder, side int) bool { return once(&b.w.beside, side) },
		"skip":      func(b *Builder, side int) bool { return once(&b.w.skip, side) },

		"noWeekdayYet": func(b *Builder, _ int) bool { return b.w.days == 0 },
		"weekday":      always((*Builder).addWeekday), // 0 is Sunday
		"through":      always((*Builder).addWeekdaysThrough),
		"excepting":    always(func(b *Builder, on int) { b.excepting = on == 1 }),
		"nth":          always(func(b *Builder, nth int) { b.w.nth = nth }),

		"period":       func(b *Builder, unit int) bool { return once(&b.w.period.unit, Unit(unit)) }, // a Unit, or -1 for a weekend
		"periodsAhead": always(func(b *Builder, ahead int) { b.w.period.ahead = ahead }),
		"inMonth":      always(func(b *Builder, month int) { b.w.period.month = month }),
		"inYear":       always(func(b *Builder, year int) { b.w.period.year = year }),

		// A length is built up, then used by "shift", "coming" or "every".
		"count":    always(func(b *Builder, count int) { b.count = count }),
		"days":     always(func(b *Builder, each int) { b.length.days += b.takeCount() * each }),
		"months":   always(func(b *Builder, each int) { b.length.months += b.takeCount() * each }),
		"minutes":  always(func(b *Builder, minutes int) { b.length.exact += time.Duration(minutes) * time.Minute }),
		"seconds":  always(func(b *Builder, seconds int) { b.length.exact += time.Duration(seconds) * time.Second }),
		"shift":    (*Builder).setShift, // 1 for later, -1 for earlier
		"anchored": always(func(b *Builder, _ int) { b.anchored = true }),
		"coming":   (*Builder).setComing,

		"times":      always(func(b *Builder, times int) { b.times = times }),
		"every":      (*Builder).setRepeat,
		"weekly":     always((*Builder).repeatWeekly),
		"nthWeekday": always(func(b *Builder, _ int) { b.w.nthWeekday = true }),
	}
}

func always(record func(*Builder, int)) Fact {
	return func(b *Builder, value int) bool {
		record(b, value)
		return true
	}
}

// once sets a field that was not set.
func once[T comparable](field *T, value T) bool {
	var unset T
	if *field != unset {
		return false
	}
	*field = value
	return true
}

// same is once, but lets the same thing be said again.
func same[T comparable](field *T, value T) bool { return *field == value || once(field, value) }

func (b *Builder) beginEnd(int) bool {
	before := b.w
	b.w, b.before = When{}, &before
	return before.Repeat.Unit != 0 && before.until == nil
}

func (b *Builder) finishEnd() {
	end := b.w
	b.w, b.before, b.lone = *b.before, nil, false
	b.w.until = &end
}

func (b *Builder) takeHour(into *clock) bool {
	*into, b.clock, b.lone = b.clock, clock{}, false
	return true
}

// Two figures that would make a longer event are minutes to an hour, as in "10 to 9".
const longestBrief = 4 * time.Hour

// closeHours fails for "one to one".
func (b *Builder) closeHours(int) bool {
	return b.takeHour(&b.w.hours.closes) && b.w.hours.closes != b.w.hours.opens && once(&b.w.hours.said, true)
}

func (b *Builder) setHour(hour int) {
	b.clock.hour, b.clock.settled = hour, b.clock.settled || hour == 0 || hour > 12
}

// setMinutesTo fails for "from ten to five", which is a stretch of time.
func (b *Builder) setMinutesTo(minutes int) bool {
	b.clock.past -= time.Duration(minutes) * time.Minute
	return !b.w.starts || b.w.HasDay()
}

// setHalf takes the hour at which the half of the day starts: 0 or 12.
func (b *Builder) setHalf(start int) bool {
	b.clock.settled, b.sure, b.lone = true, true, false
	if b.clock.hour > 12 {
		return start == 12 || b.clock.hour == 24
	}
	b.clock.hour = b.clock.hour%12 + start
	return true
}

// addClock also settles those before it: "8 and 9 am", "11 and 1 pm".
func (b *Builder) addClock() {
	last := b.clock
	b.w.clocks, b.clock = slices.Concat(b.w.clocks, []clock{last}), clock{}
	for i, earlier := range b.w.clocks {
		if !earlier.settled && last.settled {
			hour := earlier.hour%12 + last.hour%24/12*12
			if hour > last.hour {
				hour = (hour + 12) % 24
			}
			b.w.clocks[i] = clock{hour, earlier.past, true}
		}
	}
}

// setPart lets "tonight after dinner" name two parts that overlap.
func (b *Builder) setPart(p part) bool {
	if b.w.part >= evening && p >= evening {
		b.w.part = max(p, b.w.part)
		return true
	}
	return same(&b.w.part, p)
}

func (b *Builder) addWeekday(weekday int) {
	if b.lastWeekday = weekday; b.excepting {
		b.except |= 1 << weekday
	} else {
		b.w.days |= 1 << weekday
	}
}

func (b *Builder) addWeekdaysThrough(last int) {
	for b.lastWeekday != last {
		b.addWeekday((b.lastWeekday + 1) % 7)
	}
	b.w.ends = b.w.ends || b.w.skip != 0 // "next Monday to Friday" is one week
}

func (b *Builder) takeCount() int {
	count := max(b.count, 1)
	b.count = 0
	return count
}

func (b *Builder) takeLength() shift {
	length := b.length
	b.length = shift{}
	return length
}

func (b *Builder) setShift(sign int) bool {
	length := b.takeLength()
	return once(&b.w.shift, shift{true, time.Duration(sign) * length.exact, sign * length.days, sign * length.months})
}

func (b *Builder) setComing(int) bool {
	length := b.takeLength()
	return once(&b.w.period, period{unit: Day, ahead: length.days + 31*length.months})
}

var weekly = Repeat{Every: 1, Unit: Week}

func (b *Builder) repeatWeekly(int) {
	if !b.excepting {
		once(&b.w.Repeat, weekly)
		b.w.daily = true
	}
}

// setRepeat takes a second repetition only where one of them picks the days: "Mondays every other week", "hourly every day".
func (b *Builder) setRepeat(int) bool {
	earlier := b.w.Repeat
	if !b.readRepeat() {
		return false
	}
	picksDays := func(r Repeat) bool { return r == weekly || r == Repeat{Every: 1, Unit: Day} }
	switch {
	case earlier.Unit == Second && picksDays(b.w.Repeat):
		b.w.Repeat, b.w.daily = earlier, true
	case b.w.Repeat.Unit == Second && picksDays(earlier):
		b.w.daily = true
	case earlier.Unit != 0 && earlier != weekly:
		return false
	}
	return true
}

func (b *Builder) readRepeat() bool {
	length, times := b.takeLength(), max(b.times, 1)
	switch {
	case length.months > 0 && length.days > 0:
		return false
	case length.months > 0 && length.months%12 == 0:
		b.w.Repeat = Repeat{Every: times * length.months / 12, Unit: Year}
	case length.months > 0:
		b.w.Repeat = Repeat{Every: times * length.months, Unit: Month}
	case length.days > 0 && length.days%7 == 0:
		b.w.Repeat = Repeat{Every: times * length.days / 7, Unit: Week}
	case length.days > 0:
		b.w.Repeat = Repeat{Every: times * length.days, Unit: Day}
	default:
		b.w.Repeat = Repeat{Every: times * int(length.exact/time.Second), Unit: Second}
	}
	return true
}

// Done gives the time, unless its facts do not make one together.
func (b *Builder) Done() (When, bool) {
	w := b.w
	w.Bare = !b.sure
	if b.except != 0 {
		w.days, w.daily = cmp.Or(w.days, EveryDay)&^b.except, true
	}
	contradictsPart := func(c clock) bool { return c.contradicts(w.part) }
	switch {
	case b.except != 0 && (w.days == 0 || w.repeat().Unit != Week && w.Repeat.Unit != Second):
	case w.nth != 0 && w.period.unit != Month && w.Repeat.Unit != Month:
	case w.date.kind == fromToday && w.period.unit != 0 && w.period != period{unit: Week}: // "tomorrow next week"
	case w.date.moves() && w.Repeat.Unit != 0: // a repetition keeps its date
	case b.lone && w.date.kind == onCalendar && w.part == anyPart: // the 15 of "14 April 15" may be a year
	case slices.ContainsFunc(w.clocks, contradictsPart):
	case w.shift.said && !b.shiftFits():
	default:
		return w, true
	}
	return When{}, false
}

// shiftFits is true of "today in an hour" and "a week on Friday", but not of "in ten minutes at five" or "Friday in two days".
func (b *Builder) shiftFits() bool {
	w := b.w
	if w.lasts && w.Repeat.Unit != 0 {
		return true
	}
	if w.exact() {
		onlyToday := !w.namesDay() || w.date == date{kind: fromToday} && w.days == 0 && w.period.unit == 0
		return onlyToday && len(w.clocks) == 0 && w.part == anyPart
	}
	if b.anchored || w.lasts || !w.namesDay() {
		return true
	}
	inWeeks := w.shift.days%7 == 0 && w.shift.months == 0
	return w.period.unit == 0 && (w.date.kind == fromToday && w.days == 0 || w.date.kind == noDate && inWeeks)
}

// numerals reads fields that are all digits.
func numerals(fields []string) (values [3]int, ok bool) {
	for i, field := range fields {
		value, err := strconv.ParseUint(field, 10, 16)
		if err != nil || i == len(values) {
			return values, false
		}
		values[i] = int(value)
	}
	return values, true
}

// ClockInFigures reads "7:30", "7.30", "19:30:15", "235" and "0700".
func (b *Builder) ClockInFigures(word string) bool {
	fields := strings.Split(strings.Replace(word, ".", ":", 1), ":")
	if len(fields) == 1 && (len(word) == 3 || len(word) == 4) {
		fields = []string{word[:len(word)-2], word[len(word)-2:]}
	}
	n, ok := numerals(fields)
	if !ok || len(fields) < 2 || len(fields[0]) > 2 || slices.ContainsFunc(fields[1:], func(field string) bool { return len(field) != 2 }) {
		return false
	}
	b.clock.settled, b.sure = word[0] == '0', b.sure || strings.Contains(word, ":")
	b.setHour(n[0])
	b.clock.past += time.Duration(n[1])*time.Minute + time.Duration(n[2])*time.Second
	return n[0] < 24 && n[1] < 60 && n[2] < 60
}

// DateInFigures reads "2027-01-03", "12/25" and "25.12.2027".
func (b *Builder) DateInFigures(word string) bool {
	fields := strings.FieldsFunc(word, func(r rune) bool { return r == '/' || r == '-' || r == '.' })
	n, ok := numerals(fields)
	if !ok || len(fields) != 3 && (len(fields) != 2 || !strings.Contains(word, "/")) {
		return false
	}
	d := date{kind: onCalendar, year: n[2], month: n[0], day: n[1]}
	switch {
	case len(fields[0]) == 4:
		d.year, d.month, d.day = n[0], n[1], n[2]
	case n[0] > 12:
		d.month, d.day = n[1], n[0]
	case n[1] <= 12 && n[0] != n[1]:
		d.kind = twoWays
	}
	if len(fields) == 3 && d.year < 100 {
		d.year += 2000
	}
	return d.month >= 1 && d.month <= 12 && d.day >= 1 && d.day <= 31 && once(&b.w.date, d)
}
