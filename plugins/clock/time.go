package clock

import (
	"context"
	"strings"
	"time"

	"pipit/plugins/sdk"
	"pipit/services/platform/wallclock"
	"pipit/services/platform/when"
)

type timeParams struct {
	Of        string `json:"of,omitempty" choices:"time date zone week countdown between leap_year next_leap_year age"`
	Event     string `json:"event,omitempty" slot:"name" jsonschema:"a holiday whose date is wanted; for leap_year and age, a year or a month"`
	Place     string `json:"place,omitempty" slot:"place"`
	Source    string `json:"source,omitempty" slot:"place" jsonschema:"whose clock when is by, if not this one"`
	When      string `json:"when,omitempty" slot:"when"`
	Weeks     bool   `json:"weeks,omitempty" jsonschema:"with countdown, count in weeks"`
	Overnight bool   `json:"overnight,omitempty" jsonschema:"with between, the times are a bedtime and a morning"`
	Until     string `json:"until,omitempty" slot:"when" jsonschema:"with between, the later time"`
}

// timeQuery has the names of zones, which are empty for here.
type timeQuery struct {
	timeParams
	Zone       string `json:"zone,omitempty"`
	SourceZone string `json:"source_zone,omitempty"`
}

func resolveTime(_ context.Context, call *sdk.Call, params timeParams) (query timeQuery, _ string, err error) {
	query.timeParams = params
	if query.Of == "between" && query.Until == "" {
		return query, "", &sdk.Question{Param: "until", Text: call.Say("until_when")}
	}
	if query.Overnight {
		query.When, query.Until = inPartOfDay(call, query.When, "at night"), inPartOfDay(call, query.Until, "in the morning")
	}
	if calendarQuestions[query.Of] != nil {
		return query, "", nil
	}
	if _, known := call.Language().ReadTime(params.Event); known {
		query.When = params.Event
		if _, both := call.Language().ReadTime(params.Event + " " + params.When); both { // "Easter next year"
			query.When += " " + params.When
		}
	} else if params.Event != "" && params.When == "" {
		return query, "", &sdk.Question{Param: "when", Text: call.Say("unknown_event", params.Event)}
	}
	if query.Of == "countdown" && query.When == "" {
		return query, "", &sdk.Question{Param: "when", Text: call.Say("until_when")}
	}
	if query.SourceZone, query.Source, err = resolveZone(call, "source", params.Source); err == nil {
		query.Zone, query.Place, err = resolveZone(call, "place", params.Place)
	}
	return query, "", err
}

// inPartOfDay settles an hour that was said without AM or PM.
func inPartOfDay(call *sdk.Call, said, part string) string {
	if moment, _ := call.Language().ReadTime(said); moment.EitherHalf() {
		return said + " " + english.Say(part)
	}
	return said
}

func resolveZone(call *sdk.Call, param, said string) (zone, name string, err error) {
	if said == "" || english.Means("here", strings.ToLower(said)) {
		return "", "", nil
	}
	found, known := findPlace(said)
	switch {
	case !known:
		return "", "", call.Fail("unknown_place", said)
	case found.zones[0] == severalZones:
		return "", "", &sdk.Question{Param: param, Text: call.Say("several_zones", found.name)}
	case len(found.zones) > 1:
		found.name = call.Say("most_of", found.name)
	}
	return found.zones[0], found.name, nil
}

// inZone takes a zone that findPlace gave, and leaves the time as it is for none.
func inZone(t time.Time, name string) time.Time {
	if offset, err := time.Parse(offsetLayout, name); err == nil {
		_, seconds := offset.Zone()
		return t.In(time.FixedZone(name, seconds))
	}
	if zone, err := time.LoadLocation(name); name != "" && err == nil {
		return t.In(zone)
	}
	return t
}

func getTime(_ context.Context, call *sdk.Call, query timeQuery) (sdk.Outcome, error) {
	here := wallclock.Now()
	if answer := calendarQuestions[query.Of]; answer != nil {
		return answer(call, query.timeParams, here)
	}
	now, place := inZone(here, query.Zone), ""
	if query.Zone != "" {
		place = call.Say("in", query.Place)
	}
	said, isTime := call.Language().ReadTime(query.When)
	if !isTime && query.When != "" {
		return sdk.Outcome{}, unreadTime(call, query.When)
	}
	t := now
	past, isPast := said.Ago(now)
	var reply string
	var err error
	switch {
	case query.Of == "zone" && query.Zone != "" && query.SourceZone != "":
		reply = gap(call, query.Source, inZone(here, query.SourceZone), query.Place, now)
	case query.Of == "zone":
		reply = call.Say("zone", place, zoneName(now), now.Format("-07:00"))
	case query.Of == "week":
		key := "week"
		if said.HasDay() {
			t, err = said.Day(now)
			key = "that_week"
		}
		year, week := t.ISOWeek()
		reply = call.Say(key, week, year)
	case query.Of == "countdown":
		t, reply, err = countdown(call, said, now, query.Weeks)
	case isPast && query.Of != "date":
		t, reply = past, call.Say("was", call.Language().Moment(past, now), place)
	case said.HasClock() && query.Of != "date":
		if t, err = said.Resolve(inZone(here, query.SourceZone)); t.Sub(here) < time.Second {
			t, reply = now, call.Say("time", call.Language().Clock(now), place)
		} else {
			reply = call.Say("then", call.Language().Moment(t, now), place)
			t = t.In(now.Location())
		}
	case query.Of == "date" || said.HasDay() && !english.Means("today", strings.ToLower(query.When)):
		t, err = said.Day(now)
		reply = dateReply(call, t, now, place)
		if when.DaysBetween(now, t) == 0 {
			t = now
		}
	default:
		reply = call.Say("time", call.Language().Clock(now), place+difference(call, here, now))
	}
	return sdk.Outcome{Reply: reply, Result: map[string]any{
		"time": t.Format(time.RFC3339), "date": t.Format(time.DateOnly), "weekday": t.Weekday().String(), "zone": zoneName(t),
	}}, err
}

// countdown tells how far off a time or a day is. For a run of days that has begun, such as this month, that is its end.
func countdown(call *sdk.Call, said when.When, now time.Time, inWeeks bool) (time.Time, string, error) {
	if said.HasClock() {
		t, err := said.Resolve(now)
		return t, call.Say("time_to_go", call.Language().Roughly(t.Sub(now)), call.Language().Moment(t, now)), err
	}
	day, end, err := said.Span(now)
	if when.DaysBetween(now, day) == 0 && when.DaysBetween(day, end) > 1 {
		day = end.AddDate(0, 0, -1)
	}
	days := when.DaysBetween(now, day)
	if days < 1 {
		return day, dateReply(call, day, now, ""), err
	}
	distance := inDays(call, days)
	if inWeeks && days >= 7 {
		distance = call.Language().Count(days/7, english.Say("week"))
	}
	if inWeeks && days > 7 && days%7 != 0 {
		distance += spacedAnd() + inDays(call, days%7)
	}
	return day, call.Say("days_to_go", distance, longDate(day)), err
}

func unreadTime(call *sdk.Call, said string) error {
	if word := call.Language().UnreadInTime(said); word != "" {
		return call.Fail("unread", word)
	}
	return call.Fail("unclear", said)
}

func longDate(day time.Time) string { return day.Format(english.Say("long date")) }

func inDays(call *sdk.Call, days int) string { return call.Language().Count(days, english.Say("day")) }

func zoneName(t time.Time) string {
	if name := t.Location().String(); name != "Local" {
		return name
	}
	return t.Format("MST")
}

func dateReply(call *sdk.Call, day, now time.Time, place string) string {
	date := longDate(day)
	switch days := when.DaysBetween(now, day); {
	case days == 0:
		return call.Say("date", date, place)
	case days == 1:
		return call.Say("tomorrow", date, place)
	case days > 0:
		return call.Say("ahead", date, inDays(call, days))
	default:
		return call.Say("ago", date, inDays(call, -days))
	}
}

// gap tells how far apart the clocks of two places are.
func gap(call *sdk.Call, one string, inOne time.Time, other string, inOther time.Time) string {
	_, oneOffset := inOne.Zone()
	_, otherOffset := inOther.Zone()
	switch {
	case oneOffset == otherOffset:
		return call.Say("zones_alike", one, other)
	case oneOffset < otherOffset:
		return gap(call, other, inOther, one, inOne)
	}
	return call.Say("zones_ahead", one, call.Language().Duration(time.Duration(oneOffset-otherOffset)*time.Second), other)
}

func difference(call *sdk.Call, here, there time.Time) string {
	_, hereOffset := here.Zone()
	_, thereOffset := there.Zone()
	ahead, key := time.Duration(thereOffset-hereOffset)*time.Second, "hours_ahead"
	if ahead == 0 {
		return ""
	}
	if ahead < 0 {
		ahead, key = -ahead, "hours_behind"
	}
	if when.DaysBetween(here, there) != 0 {
		return call.Say("on_day", there.Weekday()) + call.Say(key, call.Language().Duration(ahead))
	}
	return call.Say(key, call.Language().Duration(ahead))
}
