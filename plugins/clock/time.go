package clock

import (
	"context"
	_ "embed"
	"strings"
	"sync"
	"time"

	"pipit/plugins/sdk"
	"pipit/services/platform/alike"
	"pipit/services/platform/spoken"
	"pipit/services/platform/wallclock"
	"pipit/services/platform/when"
)

type timeParams struct {
	Of    string `json:"of,omitempty" choices:"time date zone week countdown"`
	Event string `json:"event,omitempty" slot:"name" jsonschema:"a holiday whose date is wanted"`
	Place string `json:"place,omitempty" slot:"place"`
	When  string `json:"when,omitempty" slot:"when"`
}

type timeQuery struct {
	timeParams
	Zone string `json:"zone,omitempty"`
}

func resolveTime(_ context.Context, call *sdk.Call, params timeParams) (timeQuery, string, error) {
	query := timeQuery{timeParams: params}
	if _, isTime := when.Parse(params.Event); isTime {
		query.When = params.Event
	} else if date, known := findOccasion(params.Event, wallclock.Now()); known {
		query.When = date
	} else if params.Event != "" && params.When == "" {
		return query, "", &sdk.Question{Param: "when", Text: call.Say("unknown_event", params.Event)}
	}
	if query.Of == "countdown" && query.When == "" {
		return query, "", &sdk.Question{Param: "when", Text: call.Say("until_when")}
	}
	switch strings.ToLower(params.Place) {
	case "", "here":
		return query, "", nil
	}
	var known bool
	if query.Zone, query.Place, known = findZone(params.Place); !known {
		return query, "", call.Fail("unknown_place", params.Place)
	}
	if query.Zone == severalZones {
		return query, "", &sdk.Question{Param: "place", Text: call.Say("several_zones", query.Place)}
	}
	return query, "", nil
}

func getTime(_ context.Context, call *sdk.Call, query timeQuery) (sdk.Outcome, error) {
	here := wallclock.Now()
	now, place := here, ""
	if query.Zone != "" {
		zone, err := time.LoadLocation(query.Zone)
		if err != nil {
			return sdk.Outcome{}, err
		}
		now, place = here.In(zone), call.Say("in", query.Place)
	}
	said, isTime := when.Parse(query.When)
	if !isTime && query.When != "" {
		return sdk.Outcome{}, call.Fail("unclear", query.When)
	}
	t := now
	var reply string
	var err error
	switch {
	case query.Of == "zone":
		reply = call.Say("zone", place, zoneName(now), now.Format("-07:00"))
	case query.Of == "week":
		year, week := now.ISOWeek()
		reply = call.Say("week", week, year)
	case query.Of == "countdown":
		t, reply, err = countdown(call, said, now)
	case said.HasClock() && query.Of != "date":
		if t, err = said.Resolve(here); t.Sub(here) < time.Second {
			t, reply = now, call.Say("time", spoken.Clock(now), place)
		} else {
			reply = call.Say("then", spoken.Moment(t, now), place)
			t = t.In(now.Location())
		}
	case query.Of == "date" || said.HasDay():
		t, err = said.Day(now)
		reply = dateReply(call, t, now, place)
		if spoken.DaysBetween(now, t) == 0 {
			t = now
		}
	default:
		reply = call.Say("time", spoken.Clock(now), place+difference(call, here, now))
	}
	return sdk.Outcome{Reply: reply, Result: map[string]any{
		"time": t.Format(time.RFC3339), "date": t.Format(time.DateOnly), "weekday": t.Weekday().String(), "zone": zoneName(t),
	}}, err
}

// countdown tells how far off a time or a day is. For a run of days that has begun, such as this month, that is its end.
func countdown(call *sdk.Call, said when.When, now time.Time) (time.Time, string, error) {
	if said.HasClock() {
		t, err := said.Resolve(now)
		return t, call.Say("time_to_go", spoken.Roughly(t.Sub(now)), spoken.Moment(t, now)), err
	}
	day, end, err := said.Span(now)
	if spoken.DaysBetween(now, day) == 0 && spoken.DaysBetween(day, end) > 1 {
		day = end.AddDate(0, 0, -1)
	}
	days := spoken.DaysBetween(now, day)
	if days < 1 {
		return day, dateReply(call, day, now, ""), err
	}
	return day, call.Say("days_to_go", spoken.Count(days, "day"), day.Format(longDate)), err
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
	switch days := spoken.DaysBetween(now, day); {
	case days == 0:
		return call.Say("date", date, place)
	case days == 1:
		return call.Say("tomorrow", date, place)
	case days > 0:
		return call.Say("ahead", date, spoken.Count(days, "day"))
	default:
		return call.Say("ago", date, spoken.Count(-days, "day"))
	}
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
	if spoken.DaysBetween(here, there) != 0 {
		return call.Say("on_day", there.Weekday()) + call.Say(key, spoken.Duration(ahead))
	}
	return call.Say(key, spoken.Duration(ahead))
}

//go:embed places.txt
var placeList string

const severalZones = "?"

type place struct{ name, zone string }

var places = sync.OnceValue(func() map[string]place {
	byWords := map[string]place{}
	for line := range strings.Lines(placeList) {
		if zone, names, ok := strings.Cut(strings.TrimSpace(line), ": "); ok && line[0] != '#' {
			for name := range strings.SplitSeq(names, ", ") {
				byWords[strings.Join(alike.Words(name), " ")] = place{name, zone}
			}
		}
	}
	return byWords
})

// findZone takes a city, a state or a country, or the name of a zone. Of "Portland, Maine" the last part decides, unless it has several zones.
func findZone(said string) (zone, name string, known bool) {
	if _, err := time.LoadLocation(said); err == nil && strings.Contains(said, "/") {
		return said, said, true
	}
	words := alike.Words(said)
	for len(words) > 1 && (words[0] == "the" || words[0] == "in") {
		words = words[1:]
	}
	for len(words) > 1 && strings.Contains(" time zone timezone standard daylight now today ", " "+words[len(words)-1]+" ") {
		words = words[:len(words)-1]
	}
	if found, ok := lookUp(words); ok {
		return found.zone, found.name, true
	}
	for i := 1; i < min(len(words), 6); i++ {
		if region, ok := lookUp(words[i:]); ok {
			city, isCity := lookUp(words[:i])
			if isCity && (region.zone == severalZones || city.zone == region.zone) {
				return city.zone, city.name, true
			}
			return region.zone, region.name, true
		}
	}
	return "", "", false
}

// lookUp falls back on the cities that zones are named after.
func lookUp(words []string) (place, bool) {
	if found, ok := places()[strings.Join(words, " ")]; ok {
		return found, true
	}
	var capitalised []string
	for _, word := range words {
		capitalised = append(capitalised, strings.ToUpper(word[:1])+word[1:])
	}
	for area := range strings.FieldsSeq("Europe America Asia Africa Australia Pacific Atlantic Indian") {
		zone := area + "/" + strings.Join(capitalised, "_")
		if _, err := time.LoadLocation(zone); err == nil {
			return place{strings.Join(capitalised, " "), zone}, true
		}
	}
	return place{}, false
}
