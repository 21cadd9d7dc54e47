package calendar

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"pipit/plugins/sdk"
	schedulev1 "pipit/proto/pipit/schedule/v1"
	"pipit/proto/rpc"
	"pipit/services/platform/wallclock"
	"pipit/services/platform/when"
)

// A reminder that comes more often than this is summed up.
const mostTimesSaid = 3

type dayParams struct {
	When string `json:"when,omitempty" slot:"when"`
}

// day joins events, reminders and alarms. The host adds the weather, if this client may ask for it.
func (s *shelf) day(ctx context.Context, call *sdk.Call, params dayParams) (sdk.Outcome, error) {
	w, said := wording{call, wallclock.Now()}, cmp.Or(params.When, call.Say("today"))
	period, err := w.stretches(said)
	if err != nil {
		return sdk.Outcome{}, err
	}
	d, err := s.load(ctx, call, current)
	if err != nil {
		return sdk.Outcome{}, err
	}
	found, sentences := d.during(period, anyEvent), []string{}
	switch {
	case len(found) > 0:
		sentences = append(sentences, call.Say("some", call.Language().Count(len(found), "event"), w.period(period), w.events(found, period)))
	case d.check(call) == nil:
		sentences = append(sentences, call.Say("none", w.period(period)))
	}
	sentences = append(sentences, d.caveats(call, w.now)...)

	reminders, alarms, err := w.scheduled(ctx, period)
	if reminders != nil {
		sentences = append(sentences, call.Say("reminders", w.some(reminders, len(reminders))))
	}
	if alarms != nil {
		sentences = append(sentences, call.Say("alarms", w.some(alarms, len(alarms))))
	}
	if err != nil {
		sentences = append(sentences, call.Say("no_schedule"))
	} else if reminders == nil && alarms == nil {
		sentences = append(sentences, call.Say("no_rings"))
	}
	outcome := d.outcome(call, w.now, found)
	outcome.Reply = strings.Join(sentences, " ")
	result := outcome.Result.(map[string]any)
	result["reminders"], result["alarms"] = reminders, alarms
	outcome.Further = []sdk.Reading{{Action: "get_weather", Params: map[string]any{"when": said}, IfFailed: call.Say("no_weather")}}
	return outcome, nil
}

func (w wording) scheduled(ctx context.Context, period []when.Stretch) (reminders, alarms []string, err error) {
	listed, err := schedulev1.NewScheduleServiceClient(w.Dial(rpc.Schedule)).List(ctx, &schedulev1.ListRequest{})
	entries := listed.GetEntries()
	return w.rings(entries, schedulev1.Kind_KIND_REMINDER, period), w.rings(entries, schedulev1.Kind_KIND_ALARM, period), err
}

// rings words the reminders or alarms that are still to come in a period, in the order of their first times.
func (w wording) rings(entries []*schedulev1.Entry, kind schedulev1.Kind, period []when.Stretch) (items []string) {
	type ring struct {
		first time.Time
		words string
	}
	say := w.Language().Clock
	if len(period) > 1 || !isOneDay(period[0]) {
		say = func(t time.Time) string { return w.Language().Moment(t, w.now) }
	}
	var all []ring
	for _, e := range entries {
		times := ringTimes(e, period, w.now)
		if e.Kind != kind || len(times) == 0 {
			continue
		}
		var each []string
		for _, t := range times {
			each = append(each, say(t))
		}
		words := w.Say("at", w.Language().List(each, "and"))
		if len(times) > mostTimesSaid {
			words = w.Say("repeating", w.Language().Repeat(when.RuleFrom(e.Rule).Repeat), each[0])
		}
		if e.Label != "" {
			words = e.Label + " " + words
		}
		all = append(all, ring{times[0], words})
	}
	slices.SortStableFunc(all, func(a, b ring) int { return a.first.Compare(b.first) })
	for _, r := range all {
		items = append(items, r.words)
	}
	return items
}

// ringTimes gives at most one more than mostTimesSaid.
func ringTimes(e *schedulev1.Entry, period []when.Stretch, now time.Time) (times []time.Time) {
	rule := when.RuleFrom(e.Rule)
	if rule.Repeat.Unit == 0 && e.Due != nil { // it may have been snoozed
		rule = when.Rule{Start: e.Due.AsTime()}
	}
	for _, s := range period {
		t := rule.After(latest(s.From.Add(-time.Second), now))
		for ; !t.IsZero() && len(times) <= mostTimesSaid && s.Meets(when.Stretch{From: t, To: t}); t = rule.After(t) {
			times = append(times, t)
		}
	}
	return times
}
