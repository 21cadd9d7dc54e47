package when

import (
	"slices"
	"strings"
	"time"
)

const (
	day     = 24 * time.Hour
	halfDay = 12 * time.Hour
)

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

func partNamed(word string) part {
	return part(slices.Index([]string{"morning", "afternoon", "evening", "night"}, word) + 1)
}

func readPart(said words, w *When) (words, bool) {
	if w.part != anyPart {
		return nil, false
	}
	if said[0] == "tonight" {
		said = append(words{"this", "night"}, said[1:]...)
	}
	rest, marked := said.take("in the", "this", "last")
	if w.part = partNamed(rest.at(0)); w.part == anyPart {
		return nil, false
	}
	if marked && said[0] != "in" && w.date.kind == noDate {
		w.date = date{kind: fromToday}
		if said[0] == "last" {
			w.date.day = -1
		}
	}
	w.Bare = w.Bare && !marked
	return rest[1:], true
}

// readClocks reads one time of day, or several: "6am and 615am", "8 and 9 am".
func readClocks(said words, w *When) (words, bool) {
	if len(w.clocks) > 0 {
		return nil, false
	}
	for {
		c, rest, sure, ok := readClock(said)
		if !ok {
			return nil, false
		}
		w.clocks, w.Bare = append(w.clocks, c), w.Bare && !sure
		more, joined := rest.take("and again at", "and at", "and for", "and")
		if _, _, _, another := readClock(more); joined && another {
			said = more
			continue
		}
		for i, earlier := range w.clocks {
			if !earlier.settled && c.settled {
				w.clocks[i] = clock{earlier.hour%12 + c.hour%24/12*12, earlier.past, true}
				if w.clocks[i].hour > c.hour { // 11 and 1 pm
					w.clocks[i].hour = (w.clocks[i].hour + 12) % 24
				}
			}
		}
		return rest, true
	}
}

func readClock(said words) (c clock, rest words, sure, ok bool) {
	if past, afterPast, isOffset := readMinutesPast(said); isOffset {
		if c, rest, ok = readHour(afterPast); ok {
			c.past, sure = past, true
		}
	}
	if !ok {
		if c, rest, ok = readFigures(said); ok {
			sure = strings.Contains(said[0], ":")
		} else if c, rest, ok = readHour(said); !ok {
			return c, nil, false, false
		} else if sure = said[0] == "noon" || said[0] == "midnight"; !sure {
			c, rest = readMinutes(c, rest)
		}
	}
	rest, oclock := rest.take("oclock")
	if half := rest.at(0); half == "am" || half == "pm" {
		if c.hour > 12 && half == "am" && c.hour != 24 {
			return c, nil, false, false
		}
		if c.hour <= 12 {
			c.hour %= 12
			if half == "pm" {
				c.hour += 12
			}
		}
		c.settled, sure, rest = true, true, rest[1:]
	}
	return c, rest.skip("sharp"), sure || oclock, true
}

// readHours reads "from 9 to 5" and "between 9 and 5", which only a repetition can have.
func readHours(said words, w *When) (words, bool) {
	link := slices.IndexFunc(said, func(word string) bool { return word == "to" || word == "and" })
	if said[0] != "from" && said[0] != "between" || link < 2 || w.Repeat.Unit == 0 {
		return nil, false
	}
	_, unread, _, opens := readClock(said[1:link])
	_, rest, _, closes := readClock(said[link+1:])
	w.ends = true
	return rest, opens && len(unread) == 0 && closes
}

// readMinutesPast reads "quarter to", "ten minutes past", and the "half" of "half seven".
func readMinutesPast(said words) (time.Duration, words, bool) {
	minutes, rest, ok := said.number()
	if afterQuarter, is := said.take("a quarter", "quarter"); is {
		if hour, before := afterQuarter.take("of"); before {
			return -15 * time.Minute, hour, true
		}
		minutes, rest, ok = 15, afterQuarter, true
	}
	if afterHalf, is := said.take("half past", "half"); is {
		return 30 * time.Minute, afterHalf, true
	}
	if !ok || minutes < 1 || minutes > 59 {
		return 0, nil, false
	}
	rest, counted := rest.take("minutes", "minute")
	if rest, ok := rest.take("past", "after"); ok {
		return time.Duration(minutes) * time.Minute, rest, true
	}
	rest, ok = rest.take("to", "till", "before")
	return -time.Duration(minutes) * time.Minute, rest, ok && (counted || minutes%5 == 0) // "two to four" is a stretch of time
}

func readHour(said words) (clock, words, bool) {
	if rest, ok := said.take("noon", "twelve noon", "12 noon"); ok {
		return clock{hour: 12, settled: true}, rest, true
	}
	if rest, ok := said.take("midnight", "twelve midnight", "12 midnight"); ok {
		return clock{hour: 24, settled: true}, rest, true
	}
	afterZero, padded := said.take("oh", "zero")
	if padded = padded && afterZero.startsWithNumber(); padded {
		said = afterZero
	}
	hour, rest, ok := said.number()
	if !ok || hour > 23 || isDigit(said[0][0]) && len(said[0]) > 2 {
		return clock{}, nil, false
	}
	return clock{hour: hour, settled: padded || hour == 0 || hour > 12 || said[0][0] == '0'}, rest, true
}

// readMinutes reads what may follow an hour: "thirty five", "oh five", "hundred hours".
func readMinutes(c clock, said words) (clock, words) {
	if rest, ok := said.take("hundred hours", "hundred"); ok {
		c.settled = true
		return c, rest
	}
	afterZero, padded := said.take("oh", "o", "zero")
	minutes, rest, ok := afterZero.number()
	if !ok || minutes > 59 || (minutes < 10) != padded && len(said[0]) != 2 {
		return c, said
	}
	c.past = time.Duration(minutes) * time.Minute
	return c, rest
}

// readFigures reads "7:30", "7.30", "19:30:15", "235" and "0700".
func readFigures(said words) (clock, words, bool) {
	word := said.at(0)
	if word == "" || !isDigit(word[0]) {
		return clock{}, nil, false
	}
	fields := strings.Split(strings.Replace(word, ".", ":", 1), ":")
	if len(fields) == 1 && (len(word) == 3 || len(word) == 4) {
		fields = []string{word[:len(word)-2], word[len(word)-2:]}
	}
	if len(fields) < 2 || len(fields) > 3 {
		return clock{}, nil, false
	}
	c, _, ok := readHour(fields[:1])
	for i, field := range fields[1:] {
		n, isNumber := digits(field)
		ok = ok && isNumber && len(field) == 2 && n < 60
		c.past += time.Duration(n) * []time.Duration{time.Minute, time.Second}[i]
	}
	return c, said[1:].skip("hours", "hrs", "h"), ok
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
