package calendar

import (
	"context"
	"time"

	"pipit/plugins/sdk"
	"pipit/services/platform/plaintext"
	"pipit/services/platform/when"
)

type moveParams struct {
	About    string `json:"about,omitempty" jsonschema:"words from the event's title"`
	Kind     string `json:"kind,omitempty" slot:"name" jsonschema:"a further word from it"`
	From     string `json:"from,omitempty" slot:"when" jsonschema:"when it is now"`
	When     string `json:"when,omitempty" slot:"when" jsonschema:"the new day or time"`
	Time     string `json:"time,omitempty" slot:"when" jsonschema:"the time of day, if when lacks it"`
	Seconds  int    `json:"seconds,omitempty" slot:"duration" jsonschema:"how far it moves, or with shift=lasts how long it is"`
	Shift    string `json:"shift,omitempty" choices:"later earlier longer lasts" jsonschema:"what the seconds mean; later if left out"`
	NewTitle string `json:"new_title,omitempty" jsonschema:"a name in place of the one that it has"`
	Choice   string `json:"choice,omitempty" jsonschema:"the answer to which one"`
}

func (s *shelf) resolveMove(ctx context.Context, call *sdk.Call, params moveParams) (c changes, readBack string, err error) {
	d, w, err := s.open(ctx, call)
	if err != nil {
		return c, "", err
	}
	e, err := d.pick(w, params.Kind+" "+params.About, params.From, params.Choice, false)
	if err != nil {
		return c, "", err
	}
	change := editOf(e)
	if change.Title = capitalised(plaintext.Line(params.NewTitle)); len(change.Title) > longestTitle {
		return c, "", call.Fail("too_long", longestTitle)
	} else if change.Title != "" {
		c = changes{Edits: []edit{change}, Said: call.Say("renaming", w.title(e), change.Title)}
		return c, w.readBack(e, "confirm_rename", c.Said), nil
	}
	to, err := w.destination(e, params)
	if err == nil && to.To.Before(w.now) {
		err = when.ErrPast
	}
	if err != nil {
		return c, "", err
	}
	change.To, change.AllDay = &to, e.Start.IsDate && isMidnight(to.From) && isMidnight(to.To)
	start := w.Language().Moment(to.From, w.now)
	if change.AllDay {
		start = w.bareDay(to.From)
	} else if !e.Start.IsDate && to.To.Sub(to.From) != e.To.Sub(e.From) {
		start = w.Say("until", start, w.Language().Clock(to.To))
	}
	c = changes{Edits: []edit{change}, Said: call.Say("moving", w.event(e), start)}
	return c, w.readBack(e, "confirm", c.Said), nil
}

func (w wording) destination(e event, params moveParams) (when.Stretch, error) {
	if params.Seconds < 0 || params.Seconds > int(longestEvent/time.Second) {
		return when.Stretch{}, w.Fail("bad_length")
	}
	if params.Seconds > 0 && params.When == "" {
		return shifted(e.Stretch, time.Duration(params.Seconds)*time.Second, params.Shift), nil
	}
	asked, isTime := w.Language().ReadEventTime(params.When + " " + params.Time)
	if !isTime || asked.Repeat.Unit != 0 {
		return when.Stretch{}, &sdk.Question{Param: "when", Text: w.Say("when")}
	}
	if asked.HasPartOfDay() && !asked.HasClock() {
		return when.Stretch{}, &sdk.Question{Param: "time", Text: w.Say("what_time")}
	}
	// An evening event that moves "to eight" stays in the evening.
	evening, ok := w.Language().ReadEventTime(params.When + " " + params.Time + " " + english.Say("in the evening"))
	if ok && asked.EitherHalf() && asked.Hour() >= eveningUnlessEarly && e.From.Hour() >= eveningBegins {
		asked = evening
	}
	return moved(e, asked, w.now)
}

const eveningBegins = 17 // o'clock

// shifted counts whole days by the calendar, so that a change to summer time does not move the hour.
func shifted(s when.Stretch, by time.Duration, shift string) when.Stretch {
	if shift == "earlier" {
		by = -by
	}
	const day = 24 * time.Hour
	add := func(t time.Time) time.Time { return t.AddDate(0, 0, int(by/day)).Add(by % day) }
	switch shift {
	case "lasts":
		return when.Stretch{From: s.From, To: add(s.From)}
	case "longer":
		return when.Stretch{From: s.From, To: add(s.To)}
	}
	return when.Stretch{From: add(s.From), To: add(s.To)}
}

// moved keeps what was not said: the event's day, its hour or its length.
func moved(e event, asked when.When, now time.Time) (to when.Stretch, err error) {
	from := now
	if !asked.HasDay() && !asked.IsExact() {
		from = e.From
	}
	all, err := asked.Stretches(from)
	if err != nil {
		return to, err
	}
	switch to = all[0]; {
	case asked.Length() > 0:
		return to, nil
	case !asked.HasClock():
		days := when.DaysBetween(e.From, to.From)
		if !isOneDay(to) { // "next week" keeps the day of the week
			days += (int(e.From.Weekday()) + 7 - int(to.From.Weekday())) % 7
		}
		return when.Stretch{From: e.From.AddDate(0, 0, days), To: e.To.AddDate(0, 0, days)}, nil
	case e.Start.IsDate:
		return when.Stretch{From: to.From, To: to.From.Add(usualLength)}, nil
	}
	return when.Stretch{From: to.From, To: to.From.Add(e.To.Sub(e.From))}, nil
}
