package clock

import (
	"cmp"
	"strings"
	"time"

	"pipit/plugins/sdk"
	"pipit/services/platform/when"
)

// calendarQuestions are those of get_time that are about no one moment, by the value of its "of".
var calendarQuestions = map[string]func(*sdk.Call, timeParams, time.Time) (sdk.Outcome, error){
	"between": timeBetween, "leap_year": leapYear, "next_leap_year": leapYear, "age": age,
}

// timeBetween counts from one time or day to the first coming of another: from 10 pm to 6 am is 8 hours.
func timeBetween(call *sdk.Call, params timeParams, now time.Time) (sdk.Outcome, error) {
	first, ok := call.Language().ReadTime(params.When)
	if !ok {
		return sdk.Outcome{}, unreadTime(call, params.When)
	}
	second, ok := call.Language().ReadTime(params.Until)
	if !ok {
		return sdk.Outcome{}, unreadTime(call, params.Until)
	}
	from, to, err := when.Between(first, second, now)
	if err != nil {
		return sdk.Outcome{}, err
	}
	if to.Before(from) {
		return sdk.Outcome{}, call.Fail("backwards")
	}
	lang := call.Language()
	reply := call.Say("between", lang.Moment(from, now), lang.Moment(to, now), lang.Duration(to.Sub(from)))
	switch {
	case !first.HasClock() && !second.HasClock():
		reply = call.Say("between", longDate(from), longDate(to), inDays(call, when.DaysBetween(from, to)))
	case !first.HasDay() && !second.HasDay():
		reply = call.Say("between", lang.Clock(from), lang.Clock(to), lang.Duration(to.Sub(from)))
	}
	return sdk.Outcome{Reply: reply, Result: map[string]any{"seconds": to.Unix() - from.Unix(), "days": when.DaysBetween(from, to)}}, nil
}

func isLeap(year int) bool {
	return time.Date(year, time.February, 29, 0, 0, 0, 0, time.UTC).Day() == 29
}

func leapYear(call *sdk.Call, params timeParams, now time.Time) (sdk.Outcome, error) {
	said := cmp.Or(params.Event, params.When)
	year, isYear := call.Language().ReadYear(said)
	if said == "" {
		year = now.Year()
	} else if !isYear { // "next year"
		moment, ok := call.Language().ReadTime(said)
		day, err := moment.Day(now)
		if !ok || !moment.HasDay() || err != nil {
			return sdk.Outcome{}, call.Fail("not_a_year", said)
		}
		year = day.Year()
	}
	next := year + 1
	if params.Of == "next_leap_year" && said == "" && now.Month() <= time.February { // this year's leap day is still to come
		next = year
	}
	for !isLeap(next) {
		next++
	}
	reply := call.Say("not_leap", year, next)
	if params.Of == "next_leap_year" {
		reply = call.Say("next_leap", next)
	} else if isLeap(year) {
		reply = call.Say("leap", year)
	}
	return sdk.Outcome{Reply: reply, Result: map[string]any{"year": year, "leap": isLeap(year), "next": next}}, nil
}

// age gives both ages where a year or a month of birth leaves it open.
func age(call *sdk.Call, params timeParams, now time.Time) (sdk.Outcome, error) {
	first, end, err := daysOfBirth(call, cmp.Or(params.Event, params.When), now)
	if err != nil {
		return sdk.Outcome{}, err
	}
	if first.After(now) {
		return sdk.Outcome{}, call.Fail("unborn")
	}
	most, least := yearsSince(first, now), max(0, yearsSince(end.AddDate(0, 0, -1), now))
	reply := call.Say("age", most)
	if least != most {
		reply = call.Say("age_either", least, most, now.Year())
	}
	return sdk.Outcome{Reply: reply, Result: map[string]any{"least": least, "most": most}}, nil
}

// daysOfBirth reads a year, a month of a year, or a date.
func daysOfBirth(call *sdk.Call, said string, now time.Time) (first, end time.Time, err error) {
	if year, ok := call.Language().ReadYear(strings.TrimPrefix(said, english.Say("in a month", ""))); ok {
		first = time.Date(year, time.January, 1, 0, 0, 0, 0, now.Location())
		return first, first.AddDate(1, 0, 0), nil
	}
	for _, text := range []string{english.Say("in a month", said), said} {
		if born, ok := call.Language().ReadTime(text); ok && born.HasDay() {
			return born.Span(now)
		}
	}
	return first, end, unreadTime(call, said)
}

func yearsSince(birth, now time.Time) int {
	years := now.Year() - birth.Year()
	if birth.AddDate(years, 0, 0).After(now) {
		return years - 1
	}
	return years
}
