package calendar

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"pipit/plugins/sdk"
	"pipit/services/platform/wallclock"
	"pipit/services/platform/when"
)

const (
	// Free time is offered within these hours, if it is at least shortestGap long.
	dayBegins, dayEnds = 8, 22
	shortestGap        = 30 * time.Minute
	usualLength        = time.Hour
)

type listParams struct {
	When  string `json:"when,omitempty" slot:"when"`
	About string `json:"about,omitempty" jsonschema:"words from the event's title"`
	Kind  string `json:"kind,omitempty" slot:"name" jsonschema:"a further word from it"`
	Which string `json:"which,omitempty" choices:"next first last"`
	// With no calendar named, the question may be about anything.
	Question  string `json:"question,omitempty" jsonschema:"the rest of a question that may be about an event"`
	Reminders bool   `json:"reminders,omitempty" jsonschema:"tell the reminders too"`
}

func (s *shelf) open(ctx context.Context, call *sdk.Call) (diary, wording, error) {
	d, err := s.load(ctx, call, current)
	if err == nil {
		err = d.check(call)
	}
	return d, wording{call, wallclock.Now()}, err
}

func (s *shelf) list(ctx context.Context, call *sdk.Call, params listParams) (sdk.Outcome, error) {
	d, w, err := s.open(ctx, call)
	if err != nil {
		return sdk.Outcome{}, err
	}
	if params.Question != "" {
		return d.answer(w, params.Question, params.When), nil
	}
	params.About, params.When = withoutTime(call, params.About, params.When)
	wanted, narrows := about(call, params.Kind+" "+params.About)
	none := "none"
	if narrows {
		none = "none_like"
	}
	// "My next meeting" is neither the one that I am in nor somebody's birthday.
	isNext := func(e event) bool { return narrows && e.Start.IsDate || !e.Start.IsDate && !e.From.Before(w.now) }
	switch {
	case params.When != "":
	case params.Which == "last" && narrows:
		before := d.during([]when.Stretch{{From: w.now.AddDate(-2, 0, 0), To: w.now}}, wanted)
		return d.single(w, before[max(len(before)-1, 0):], "last", call.Say("none_before")), nil
	case params.Which == "next" || narrows:
		return d.single(w, d.coming(w.now, wanted, isNext), "next", call.Say(none, call.Say("coming_up"))), nil
	case params.Which != "":
		params.When = call.Say("today")
	default:
		params.When = call.Say("coming_week")
	}
	period, err := w.stretches(params.When)
	if err != nil {
		return sdk.Outcome{}, err
	}
	found := d.during(period, wanted)
	if params.Which != "" {
		found = slices.DeleteFunc(found, func(e event) bool { return e.Start.IsDate && !narrows || params.Which == "next" && !isNext(e) })
		if params.Which == "last" {
			slices.Reverse(found)
		}
		return d.single(w, found, params.Which, call.Say(none, w.period(period))), nil
	}
	sentences := []string{call.Say(none, w.period(period))}
	if len(found) > 0 {
		sentences[0] = call.Say("some", call.Language().Count(len(found), "event"), w.period(period), w.events(found, period))
	}
	if params.Reminders && !narrows {
		if reminders, _, err := w.scheduled(ctx, period); err != nil {
			sentences = append(sentences, call.Say("no_schedule"))
		} else if reminders != nil {
			sentences = append(sentences, call.Say("reminders", w.some(reminders, len(reminders))))
		}
	}
	return d.outcome(call, w.now, found, sentences...), nil
}

// answer gives the next event that has all the telling words of a question.
func (d diary) answer(w wording, question, said string) sdk.Outcome {
	question, said = withoutTime(w.Call, question, said)
	wanted, narrows := about(w.Call, question, "words_for_asking")
	period, err := w.stretches(said)
	var found []event
	if narrows && err == nil {
		found = d.during(period, wanted)
	} else if narrows {
		found = d.coming(w.now, wanted, func(event) bool { return true })
	}
	outcome := d.single(w, found, "next", w.Say("no_such"))
	outcome.Unanswered = len(found) == 0
	return outcome
}

func (d diary) single(w wording, found []event, key, none string) sdk.Outcome {
	if len(found) == 0 {
		return d.outcome(w.Call, w.now, nil, none)
	}
	return d.outcome(w.Call, w.now, found[:1], w.Say(key, w.event(found[0])))
}

// withoutTime takes out a time that free text has kept.
func withoutTime(call *sdk.Call, text, said string) (string, string) {
	if rest, last := call.Language().CutTime(text); call.Language().SaysWhen(said, last) {
		return rest, strings.TrimSpace(said + " " + last)
	}
	return text, said
}

type freeParams struct {
	When string `json:"when,omitempty" slot:"when"`
}

// checkFree answers with no yes or no, since the question may have been "am I busy".
func (s *shelf) checkFree(ctx context.Context, call *sdk.Call, params freeParams) (sdk.Outcome, error) {
	d, w, err := s.open(ctx, call)
	if err != nil {
		return sdk.Outcome{}, err
	}
	if params.When == "" {
		params.When = call.Say("today")
	}
	period, err := w.stretches(params.When)
	if err != nil {
		return sdk.Outcome{}, err
	}
	said, _ := call.Language().ReadEventTime(params.When)
	for i, asked := range period {
		if asked.IsMoment() {
			asked.To = asked.From.Add(usualLength)
		}
		if !said.HasDay() && !said.IsExact() && asked.To.Before(w.now) { // "at three", asked in the evening
			asked = when.Stretch{From: asked.From.AddDate(0, 0, 1), To: asked.To.AddDate(0, 0, 1)}
		}
		period[i] = asked
	}
	found := d.during(period, anyEvent)
	if lastMoment(period[len(period)-1]).After(w.now) { // what is over takes no more of the day
		found = slices.DeleteFunc(found, func(e event) bool { return e.To.Before(w.now) })
	}
	busy := slices.DeleteFunc(slices.Clone(found), func(e event) bool { return e.Free })
	sure := d.caveats(call, w.now) == nil
	var sentences []string
	switch {
	case len(busy) > 0:
		sentences = append(sentences, call.Say("busy", call.Language().Count(len(found), "event"), w.period(period), w.events(found, period)))
		if free := w.gaps(period, busy); free != nil && sure {
			sentences = append(sentences, call.Say("gaps", call.Language().List(free, "and")))
		}
	case sure:
		sentences = append(sentences, call.Say("free", w.period(period)))
	default:
		sentences = append(sentences, call.Say("seems_free", w.period(period)))
	}
	if len(busy) == 0 && len(found) > 0 {
		sentences = append(sentences, call.Say("not_blocking", w.events(found, period)))
	}
	outcome := d.outcome(call, w.now, found, sentences...)
	result := outcome.Result.(map[string]any)
	result["free"] = len(busy) == 0 && sure
	if !said.HasClock() {
		delete(result, "start") // "then" is still the day that was asked about
	} else {
		result["start"] = period[0].From.Format(time.RFC3339)
	}
	return outcome, nil
}

// gaps words the free time that is left in one day. The events are in order.
func (w wording) gaps(period []when.Stretch, busy []event) (free []string) {
	asked := period[0]
	if len(period) > 1 || !isOneDay(asked) {
		return nil
	}
	hour := func(hour int) time.Time {
		return time.Date(asked.From.Year(), asked.From.Month(), asked.From.Day(), hour, 0, 0, 0, w.now.Location())
	}
	from, end := latest(latest(asked.From, hour(dayBegins)), w.now), earliest(asked.To, hour(dayEnds))
	offer := func(to time.Time) {
		if to = earliest(to, end); to.Sub(from) >= shortestGap {
			free = append(free, w.Say("from_to", w.Language().Clock(from), w.Language().Clock(to)))
		}
	}
	for _, e := range busy {
		offer(e.From)
		from = latest(from, e.To)
	}
	offer(end)
	return free
}

// things offers what is left of today, and tomorrow.
func (s *shelf) things(ctx context.Context, call *sdk.Call) ([]sdk.Group, error) {
	d, err := s.load(ctx, call, savedCopy)
	if err != nil {
		return nil, err
	}
	w, group := wording{call, wallclock.Now()}, sdk.Group{Title: call.Say("heading")}
	end := time.Date(w.now.Year(), w.now.Month(), w.now.Day()+2, 0, 0, 0, 0, w.now.Location())
	for _, e := range d.during([]when.Stretch{{From: w.now, To: end}}, anyEvent) {
		thing := sdk.Thing{ID: fmt.Sprint(e.UID, " ", e.From.Unix()), Title: w.title(e), Detail: w.stretch(e.Stretch), Due: e.To}
		if source, _ := d.source(e.file.Source); isRemote(source.config) {
			thing.Detail += call.Say("as_of", call.Language().Moment(source.checked, w.now))
		}
		if e.writable {
			cancellation := w.cancellation(e, false)
			thing.Removal = sdk.Removal{Action: "cancel_event", Resolved: cancellation, Label: call.Say("cancel"), ReadBack: w.readBack(e, "confirm_cancel", cancellation.Said)}
		}
		group.Things = append(group.Things, thing)
	}
	return []sdk.Group{group}, nil
}

// calendars reads every source afresh, so it is also the test of their settings.
func (s *shelf) calendars(ctx context.Context, call *sdk.Call, _ struct{}) (sdk.Outcome, error) {
	d, err := s.load(ctx, call, fromScratch)
	if err != nil {
		return sdk.Outcome{}, err
	}
	if d.isUnset() {
		return sdk.Outcome{Reply: call.Say("none"), Result: map[string]any{"calendars": []string{}}}, nil
	}
	var names []string
	problems := map[string]string{}
	for _, h := range d.sources {
		if h.problem != nil {
			problems[h.name] = h.problem.Error()
		}
		for _, c := range h.collections() {
			events := 0
			for _, file := range c.Objects {
				events += len(file.Events)
			}
			if h.name != "" || events > 0 {
				names = append(names, call.Say("counted", h.nameOf(call, c), call.Language().Count(events, "event")))
			}
		}
	}
	w := wording{call, wallclock.Now()}
	sentences := d.caveats(call, w.now)
	if names != nil {
		sentences = slices.Insert(sentences, 0, call.Say("some", w.some(names, len(names))))
	}
	if source, target, err := d.target(call); err == nil {
		sentences = append(sentences, call.Say("target", source.nameOf(call, target)))
	}
	return sdk.Outcome{Reply: strings.Join(sentences, " "), Result: map[string]any{"calendars": names, "problems": problems}}, nil
}

func (h held) nameOf(call *sdk.Call, c collection) string {
	if c.Name == "" {
		return h.title(call)
	}
	return call.Say("named", c.Name)
}
