package clock

import (
	"context"

	"pipit/plugins/sdk"
	"pipit/services/platform/wallclock"
)

type whichAlarmParams struct {
	When  string `json:"when,omitempty" slot:"when"`
	Label string `json:"label,omitempty" slot:"name"`
	Which string `json:"which,omitempty" choices:"all next last"`
}

func (p whichAlarmParams) filter() filter {
	return filter{kind: alarm, param: "label", label: p.Label, when: p.When, which: p.Which}
}

type whichReminderParams struct {
	Text  string `json:"text,omitempty" jsonschema:"words from the reminder"`
	When  string `json:"when,omitempty" slot:"when"`
	Which string `json:"which,omitempty" choices:"all next last"`
}

func (p whichReminderParams) filter() filter {
	return filter{kind: reminder, param: "text", label: p.Text, when: p.When, which: p.Which}
}

func listAlarms(ctx context.Context, call *sdk.Call, params whichAlarmParams) (sdk.Outcome, error) {
	return list(ctx, call, params.filter(), "alarm")
}

func listReminders(ctx context.Context, call *sdk.Call, params whichReminderParams) (sdk.Outcome, error) {
	return list(ctx, call, params.filter(), "reminder")
}

func list(ctx context.Context, call *sdk.Call, f filter, noun string) (sdk.Outcome, error) {
	now := wallclock.Now()
	found, all, err := f.find(ctx, call, now)
	if err != nil {
		return sdk.Outcome{}, err
	}
	var items []string
	for _, e := range found {
		if e.Label == "" {
			items = append(items, timing(e, now))
		} else {
			items = append(items, call.Say("labelled", timing(e, now), e.Label))
		}
	}
	reply := call.Say(f.noneKey(all))
	if len(found) > 0 {
		reply = call.Say("some", call.Language().Count(len(found), english.Say(noun)), some(items, "and"))
		if found[0].Due != nil {
			reply += " " + call.Say("next", call.Language().Roughly(left(found[0], now)))
		}
	}
	if f.kind == alarm && hasClockApp() {
		reply += " " + call.Say("only_mine")
	}
	return sdk.Outcome{Reply: reply, Result: map[string]any{noun + "s": factsOf(now, found...)}}, nil
}
