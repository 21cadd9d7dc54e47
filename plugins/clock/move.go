package clock

import (
	"context"
	"time"

	"pipit/plugins/sdk"
	"pipit/services/platform/occasion"
	"pipit/services/platform/spoken"
	"pipit/services/platform/wallclock"
	"pipit/services/platform/when"
)

// moveParams are for "change my alarm to seven".
type moveParams struct {
	Move bool   `json:"move,omitempty" jsonschema:"it takes the place of one that is set"`
	From string `json:"from,omitempty" slot:"when" jsonschema:"with move, when that one is set for"`
}

// resolveMove keeps whatever the new time does not say: the day or the repetition, the time of day, morning or afternoon.
func resolveMove(ctx context.Context, call *sdk.Call, f filter, to string) (setting, string, error) {
	now := wallclock.Now()
	found, all, err := f.find(ctx, call, now)
	if err == nil {
		err = f.one(call, found, all, now)
	}
	if err != nil {
		return setting{}, "", err
	}
	said, ok := occasion.Parse(to)
	if !ok {
		return setting{}, "", &sdk.Question{Param: "when", Text: call.Say("unclear")}
	}
	old := found[0]
	rule := when.RuleFrom(old.Rule)
	was := rule.First(now.Location())
	var kept []string
	if !said.HasClock() {
		kept = append(kept, "at "+spoken.Clock(was))
	} else if !saysHalfOfDay(to) {
		kept = append(kept, was.Format("PM"))
	}
	if !said.HasDay() && said.Repeat.Unit == 0 {
		if rule.Repeat.Unit == 0 {
			kept = append(kept, was.Format(time.DateOnly))
		} else {
			kept = append(kept, spoken.Repeat(rule.Repeat))
		}
	}
	for _, part := range kept {
		if fuller, ok := occasion.Parse(to + " " + part); ok {
			to, said = to+" "+part, fuller
		}
	}
	moved, err := rules(call, said, now, when.Daytime)
	return setting{Kind: f.kind, Label: old.Label, Rules: moved, Replaces: old.Id}, "", err
}

// saysHalfOfDay tells "7 pm", "19:00" and "in an hour" from "7": only that can be read both ways.
func saysHalfOfDay(said string) bool {
	now := wallclock.Now()
	morning, inMorning := occasion.Parse(said + " am")
	evening, inEvening := occasion.Parse(said + " pm")
	early, _ := morning.Resolve(now)
	late, _ := evening.Resolve(now)
	return !inMorning || !inEvening || early.Equal(late)
}
