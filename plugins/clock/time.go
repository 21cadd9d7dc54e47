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
	Of     string `json:"of,omitempty" choices:"time date zone week countdown"`
	Event  string `json:"event,omitempty" slot:"name" jsonschema:"a holiday whose date is wanted"`
	Place  string `json:"place,omitempty" slot:"place"`
	Source string `json:"source,omitempty" slot:"place" jsonschema:"whose clock when is by, if not this one"`
	When   string `json:"when,omitempty" slot:"when"`
}

// timeQuery has the names of zones, which are empty for here.
type timeQuery struct {
	timeParams
	Zone       string `json:"zone,omitempty"`
	SourceZone string `json:"source_zone,omitempty"`
}

func resolveTime(_ context.Context, call *sdk.Call, params timeParams) (query timeQuery, _ string, err error) {
	query.timeParams = params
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

func resolveZone(call *sdk.Call, param, said string) (zone, name string, err error) {
	if said == "" || strings.EqualFold(said, "here") {
		return "", "", nil
	}
	zone, name, known := findZone(said)
	switch {
	case !known:
		err = call.Fail("unknown_place", said)
	case zone == severalZones:
		err = &sdk.Question{Param: param, Text: call.Say("several_zones", name)}
	}
	return zone, name, err
}

// inZone takes a zone that findZone gave, and leaves the time as it is for none.
func inZone(t time.Time, name string) time.Time {
	if zone, err := time.LoadLocation(name); name != "" && err == nil {
		return t.In(zone)
	}
	return t
}

func getTime(_ context.Context, call *sdk.Call, query timeQuery) (sdk.Outcome, error) {
	here := wallclock.Now()
	now, place := inZone(here, query.Zone), ""
	if query.Zone != "" {
		place = call.Say("in", query.Place)
	}
	said, isTime := call.Language().ReadTime(query.When)
	if !isTime && query.When != "" {
		return sdk.Outcome{}, call.Fail("unclear", query.When)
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
		t, reply, err = countdown(call, said, now)
	case isPast && query.Of != "date":
		t, reply = past, call.Say("was", call.Language().Moment(past, now), place)
	case said.HasClock() && query.Of != "date":
		if t, err = said.Resolve(inZone(here, query.SourceZone)); t.Sub(here) < time.Second {
			t, reply = now, call.Say("time", call.Language().Clock(now), place)
		} else {
			reply = call.Say("then", call.Language().Moment(t, now), place)
			t = t.In(now.Location())
		}
	case query.Of == "date" || said.HasDay() && !strings.EqualFold(query.When, "today"):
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
func countdown(call *sdk.Call, said when.When, now time.Time) (time.Time, string, error) {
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
	return day, call.Say("days_to_go", call.Language().Count(days, "day"), day.Format(longDate)), err
}

const longDate = "Monday, January 2, 2006"

func zoneName(t time.Time) string {
	if name := t.Location().String(); name != "Local" {
		return name
	}
	return t.Format("MST")
}

func dateReply(call *sdk.Call, day, now time.Time, place string) string {
	date := day.Format(longDate)
	switch days := when.DaysBetween(now, day); {
	case days == 0:
		return call.Say("date", date, place)
	case days == 1:
		return call.Say("tomorrow", date, place)
	case days > 0:
		return call.Say("ahead", date, call.Language().Count(days, "day"))
	default:
		return call.Say("ago", date, call.Language().Count(-days, "day"))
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
