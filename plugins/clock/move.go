package clock

import (
	"context"
	"strings"
	"time"

	"pipit/plugins/sdk"
	schedulev1 "pipit/proto/pipit/schedule/v1"
	"pipit/services/platform/wallclock"
	"pipit/services/platform/when"
)

// moveParams are for "change my alarm to seven".
type moveParams struct {
	Move bool   `json:"move,omitempty" jsonschema:"it takes the place of one that is set"`
	From string `json:"from,omitempty" slot:"when" jsonschema:"with move, when that one is set for"`
	// With Shift, the new time is only a length.
	Shift string `json:"shift,omitempty" choices:"later earlier" jsonschema:"with move, when is a length to move it by"`
}

// resolveMove keeps whatever the new time does not say: the day or the repetition, the time of day, morning or afternoon.
func resolveMove(ctx context.Context, call *sdk.Call, f filter, to, shift string) (setting, string, error) {
	now := wallclock.Now()
	found, all, err := f.find(ctx, call, now)
	if err == nil {
		err = f.one(call, found, all, now)
	}
	if err != nil {
		return setting{}, "", err
	}
	old := found[0]
	rule := when.RuleFrom(old.Rule)
	was := rule.First(now.Location())
	if old.Due != nil && rule.Repeat.Unit != 0 {
		was = rule.After(now)
	}
	if seconds, isLength := call.Language().ReadDuration(strings.Fields(strings.TrimPrefix(strings.ToLower(to), english.Say("by")+" "))); isLength {
		return shifted(call, old, was, shift, time.Duration(seconds)*time.Second)
	}
	said, ok := call.Language().ReadTime(to)
	if !ok {
		return setting{}, "", askAgain(call, "when", to)
	}
	var kept []string
	if !said.HasClock() {
		kept = append(kept, english.Say("at a time", call.Language().Clock(was)))
	} else if said.EitherHalf() {
		kept = append(kept, halfOfDay(said, was, f.kind))
	}
	if !said.HasDay() && said.Repeat.Unit == 0 {
		kept = append(kept, call.Language().Repeat(rule.Repeat))
		switch repeat := rule.Repeat; {
		case repeat.Nth != 0 && repeat.Every == 1:
		case repeat.Unit == when.Month && rule.Start.Day() == 31 && repeat.Nth == 0:
			kept = append(kept, english.Say("from the end of a month", was.Month()))
		case repeat.Unit == 0 || repeat.Unit >= when.Month || repeat.Every > 1 && repeat.Unit != when.Second:
			kept = append(kept, was.Format(time.DateOnly))
		}
	}
	for _, part := range kept {
		if fuller, ok := call.Language().ReadTime(to + " " + part); ok {
			to, said = to+" "+part, fuller
		}
	}
	moved, err := rules(call, said, now, when.Daytime)
	for i, next := range moved {
		if next.Repeat.Unit != 0 && next.Until.IsZero() {
			moved[i] = next.EndingAs(rule, now)
		}
	}
	return setting{Kind: f.kind, Label: old.Label, Rules: moved, Replaces: old.Id}, "", err
}

// The hours in which a reminder is not put unless it was there already.
const nightFrom, nightTo = 22, 7

// halfOfDay keeps AM or PM for an hour that was said without, unless that moves it from the day into the night:
// a reminder for 10 AM that is moved "to 3" is at 3 PM. Alarms are often early, so for them only 12 counts as night.
func halfOfDay(said when.When, was time.Time, kind schedulev1.Kind) string {
	isNight := func(hour int) bool { return hour == 0 || kind == reminder && (hour < nightTo || hour >= nightFrom) }
	if isNight(said.Hour()%12+was.Hour()/12*12) && !isNight(was.Hour()) {
		was = was.Add(12 * time.Hour)
	}
	return was.Format("PM")
}

// shifted moves an entry by a length, from its next ring.
func shifted(call *sdk.Call, old *entry, next time.Time, shift string, by time.Duration) (setting, string, error) {
	switch shift {
	case "":
		return setting{}, "", &sdk.Question{Param: "shift", Text: call.Say("which_way"), Choices: []string{"earlier", "later"}}
	case "earlier":
		by = -by
	}
	rule, moved := when.RuleFrom(old.Rule), next.Add(by)
	if rule.Repeat.KeepsHours() || rule.Repeat.Unit > when.Day && (moved.YearDay() != next.YearDay() || rule.Repeat.Unit == when.Month && rule.Repeat.Nth == 0 && next.Day() != rule.Start.Day()) {
		return setting{}, "", &sdk.Question{Param: "when", Text: call.Say("unclear")}
	}
	if rule.Start = moved; rule.Floating {
		rule.Start = time.Date(moved.Year(), moved.Month(), moved.Day(), moved.Hour(), moved.Minute(), moved.Second(), 0, time.UTC)
	}
	return setting{Kind: old.Kind, Label: old.Label, Rules: []when.Rule{rule}, Replaces: old.Id}, "", nil
}
