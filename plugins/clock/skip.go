package clock

import (
	"context"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"pipit/plugins/sdk"
	schedulev1 "pipit/proto/pipit/schedule/v1"
	"pipit/services/language"
	"pipit/services/platform/explain"
	"pipit/services/platform/wallclock"
	"pipit/services/platform/when"
)

// skip is some times of one repeating entry.
type skip struct {
	ID int64 `json:"id"`
	when.Stretch
}

// resolveSkip takes entries with one label together, since "at 8 and at 20" sets two. What does not repeat is just cancelled.
func resolveSkip(ctx context.Context, call *sdk.Call, f filter) (c cancellation, readBack string, err error) {
	now := wallclock.Now()
	if rest, said := call.Language().CutTime(f.label); f.when == "" && said != "" {
		f.label, f.when = rest, said
	}
	found, all, err := f.find(ctx, call, now)
	if err != nil {
		return c, "", err
	}
	said, _ := call.Language().ReadTime(f.when)
	differs := func(e *entry) bool { return e.Label == "" || e.Label != found[0].Label }
	if len(found) == 0 || !f.several() && slices.ContainsFunc(found[1:], differs) {
		return c, "", f.one(call, found, all, now)
	}
	if !said.HasDay() && !f.several() {
		found = found[:1]
	}
	for _, e := range found {
		rule := when.RuleFrom(e.Rule)
		if rule.Repeat.Unit == 0 {
			c.IDs = append(c.IDs, e.Id)
			continue
		}
		stretches, err := skipped(rule, said, now)
		if err != nil {
			return c, "", err
		}
		for _, s := range stretches {
			if first := rule.After(s.From.Add(-time.Nanosecond)); s.Meets(when.Stretch{From: first, To: first}) {
				c.Skips = append(c.Skips, skip{e.Id, s})
			}
		}
	}
	if c.IDs == nil && c.Skips == nil {
		return c, "", call.Fail("none_like")
	}
	if len(c.IDs) > 1 {
		readBack = call.Say("confirm", some(names(keep(found, func(e *entry) bool { return slices.Contains(c.IDs, e.Id) }), now), english.Say("and")))
	}
	return c, readBack, nil
}

// skipped is the next ring, unless a day was named.
func skipped(rule when.Rule, said when.When, now time.Time) ([]when.Stretch, error) {
	switch frequent := rule.Repeat.Unit == when.Second; {
	case said.HasDay() && said.HasClock() && !frequent: // the hour has only picked the entry
		from, to, err := said.Span(now)
		return []when.Stretch{{From: from, To: to}}, err
	case said.HasDay() || frequent && (said.HasClock() || said.HasPartOfDay()):
		return said.Stretches(now)
	}
	next := rule.After(now)
	return []when.Stretch{{From: next, To: next}}, nil
}

func skipRings(ctx context.Context, call *sdk.Call, c cancellation) (sdk.Outcome, error) {
	now := wallclock.Now()
	var changed []*entry
	var sentences []string
	for _, s := range c.Skips {
		response, err := schedule(call).Skip(ctx, &schedulev1.SkipRequest{Id: s.ID, From: timestamppb.New(s.From), To: timestamppb.New(s.To)})
		if err != nil && changed == nil {
			return sdk.Outcome{}, err
		} else if err != nil {
			sentences = append(sentences, call.Say("not_skipped", explain.Error(err)))
			break
		}
		changed = append(changed, response.Entry)
		sentence := call.Say("skipped", name(response.Entry, now))
		if due := response.Entry.Due; due != nil {
			sentence += " " + call.Say("next_ring", call.Language().Moment(due.AsTime(), now))
		}
		if len(changed) <= mostSaid {
			sentences = append(sentences, call.Language().Sentence(sentence))
		}
	}
	if c.IDs != nil {
		cancelled, err := cancel(ctx, call, cancellation{IDs: c.IDs})
		if err != nil {
			cancelled.Reply = call.Say("not_skipped", explain.Error(err))
		}
		sentences = append(sentences, cancelled.Reply)
	}
	return sdk.Outcome{Reply: strings.Join(sentences, " "), Result: map[string]any{"skipped": factsOf(now, changed...)}}, nil
}

// limits words a rule's end, and what it skips from now on.
func limits(rule when.Rule, now time.Time) (said string) {
	words, zone := language.English(), now.Location()
	if last := rule.Final(zone); !last.IsZero() {
		said = english.Say("with an end", words.Moment(last, now))
	}
	var skips []string
	for _, s := range rule.Skipped(zone) {
		switch lastDay := s.To.Add(-time.Second); {
		case s.To.Before(now):
		case s.IsMoment():
			skips = append(skips, english.Say("at a time", words.Moment(s.From, now)))
		case s.From.Equal(s.To.AddDate(0, 0, -1)):
			skips = append(skips, words.Day(s.From, now))
		case when.DaysBetween(s.From, lastDay) > 1:
			skips = append(skips, english.Say("a stretch", s.From.Format(english.Say("short date")), lastDay.Format(english.Say("short date"))))
		default:
			skips = append(skips, english.Say("a stretch", words.Moment(s.From, now), words.Moment(s.To, now)))
		}
	}
	if skips != nil {
		said += english.Say("with skips", some(skips, english.Say("or")))
	}
	return said
}
