package clock

import (
	"context"
	"errors"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"pipit/plugins/sdk"
	schedulev1 "pipit/proto/pipit/schedule/v1"
	"pipit/services/platform/explain"
	"pipit/services/platform/wallclock"
	"pipit/services/platform/when"
)

// An alarm at least this far off is put on a whole minute, which is all that Android's clock app takes.
const roundFrom = 10 * time.Minute

// setting is alarms or reminders that are ready to be set.
type setting struct {
	Kind  schedulev1.Kind `json:"kind"`
	Label string          `json:"label"`
	Rules []when.Rule     `json:"rules"`
	// Replaces is the ID of an entry that is being moved.
	Replaces int64 `json:"replaces,omitempty"`
}

// readWhen joins the answer to "At what time?" to the day that was said first. If the two disagree, the answer holds.
func readWhen(call *sdk.Call, said, timeOfDay string) (when.When, error) {
	if w, ok := call.Language().ReadTime(said + " " + timeOfDay); ok {
		return w, nil
	}
	w, isTime := call.Language().ReadTime(timeOfDay)
	if _, dayIsRead := call.Language().ReadTime(said); !dayIsRead && strings.TrimSpace(said) != "" {
		return w, askAgain(call, "when", said)
	}
	if !isTime {
		return w, askAgain(call, "time", timeOfDay)
	}
	return w, nil
}

// askAgain names the word that could not be read, if one is to blame.
func askAgain(call *sdk.Call, param, said string) error {
	if word := call.Language().UnreadInTime(said); word != "" {
		return &sdk.Question{Param: param, Text: call.Say("unread", word)}
	}
	return &sdk.Question{Param: param, Text: call.Say("unclear")}
}

func rules(call *sdk.Call, w when.When, now time.Time, lean when.Lean) ([]when.Rule, error) {
	all, err := w.Rules(now, lean)
	if errors.Is(err, when.ErrPast) && !w.HasClock() {
		if _, to, _ := w.Span(now); to.After(now) { // "today", when its usual hour has gone
			return nil, &sdk.Question{Param: "time", Text: call.Say("what_time")}
		}
	}
	return all, err
}

type alarmParams struct {
	When   string `json:"when" slot:"when"`
	Time   string `json:"time,omitempty" slot:"when" jsonschema:"the time of day, if when lacks it"`
	Label  string `json:"label,omitempty" slot:"name"`
	Waking bool   `json:"waking,omitempty" jsonschema:"it is for waking up, so a bare hour is in the morning"`
	moveParams
}

func resolveAlarm(ctx context.Context, call *sdk.Call, params alarmParams) (setting, string, error) {
	if params.Move {
		return resolveMove(ctx, call, filter{kind: alarm, param: "label", label: params.Label, when: params.From}, params.When+" "+params.Time, params.Shift)
	}
	w, err := readWhen(call, params.When, params.Time)
	if err != nil {
		return setting{}, "", err
	}
	if !w.HasClock() {
		return setting{}, "", &sdk.Question{Param: "time", Text: call.Say("what_time")}
	}
	now, lean := wallclock.Now(), when.Soonest
	if params.Waking {
		lean = when.Waking
	}
	all, err := rules(call, w, now, lean)
	for i, rule := range all {
		if !rule.Floating && rule.Start.Sub(now) >= roundFrom {
			all[i].Start = rule.Start.Round(time.Minute)
		}
	}
	return setting{Kind: alarm, Label: params.Label, Rules: all}, "", err
}

type reminderParams struct {
	Text string `json:"text" jsonschema:"what to be reminded of"`
	When string `json:"when,omitempty" slot:"when"`
	Time string `json:"time,omitempty" slot:"when" jsonschema:"the time of day, if when lacks it"`
	moveParams
}

func resolveReminder(ctx context.Context, call *sdk.Call, params reminderParams) (setting, string, error) {
	if params.Move {
		return resolveMove(ctx, call, filter{kind: reminder, param: "text", label: params.Text, when: params.From}, params.When+" "+params.Time, params.Shift)
	}
	// Free text takes all that it can, so some of the time may be in it. In "at five, about Monday's meeting" none is.
	if rest, said := call.Language().CutTime(params.Text); call.Language().SaysWhen(params.When, said) && (params.When == "" || strings.HasPrefix(params.Text, rest)) {
		params.Text, params.When = rest, params.When+" "+said
	}
	if params.When+params.Time == "" {
		return setting{}, "", &sdk.Question{Param: "when", Text: call.Say("when")}
	}
	w, err := readWhen(call, params.When, params.Time)
	if err != nil {
		return setting{}, "", err
	}
	all, err := rules(call, w, wallclock.Now(), when.Daytime)
	return setting{Kind: reminder, Label: strings.TrimRight(strings.TrimPrefix(strings.TrimSpace(params.Text), english.Say("before a task")+" "), "."), Rules: all}, "", err
}

func add(ctx context.Context, call *sdk.Call, s setting) (sdk.Outcome, error) {
	var added []*entry
	var timings []string
	var worst schedulev1.Handover
	var failure error
	now := wallclock.Now()
	for _, rule := range s.Rules {
		response, err := schedule(call).Add(ctx, &schedulev1.AddRequest{Kind: s.Kind, Label: s.Label, Rule: rule.Message()})
		if failure = err; err != nil {
			break
		}
		added, timings, worst = append(added, response.Entry), append(timings, timing(response.Entry, now)), max(worst, response.Handover)
	}
	if added == nil {
		return sdk.Outcome{}, failure
	}
	times, until := call.Language().List(timings, english.Say("and")), call.Language().Roughly(left(added[0], now))
	onPhone := len(keep(added, func(e *entry) bool { return e.OnPhone }))
	var reply string
	switch {
	case s.Kind == reminder:
		reply = call.Say("set", times, s.Label)
		if !startIsObvious(s.Rules[0].Repeat, left(added[0], now)) {
			reply += " " + call.Say("first", call.Language().Moment(s.Rules[0].First(now.Location()), now))
		}
	case onPhone == len(added):
		reply = call.Say("handed", times, until)
	case worst == schedulev1.Handover_HANDOVER_REFUSED:
		reply = call.Say("set", times, until) + " " + call.Say("refused")
	case worst == schedulev1.Handover_HANDOVER_UNANSWERED:
		reply = call.Say("set", times, until) + " " + call.Say("unanswered")
	default:
		reply = call.Say("set", times, until)
	}
	if failure != nil {
		reply += " " + call.Say("partly", explain.Error(failure))
	}
	result := newlySet(now, added...)
	if s.Replaces != 0 {
		// The new one is set first, so that a kill in between loses nothing. NOT_FOUND: it was just the same, and is gone already.
		gone, err := cancel(ctx, call, cancellation{IDs: []int64{s.Replaces}})
		if err != nil && status.Code(err) != codes.NotFound {
			gone.Reply = call.Say("not_moved", explain.Error(err))
		}
		reply, result.Reference = strings.TrimSpace(reply+" "+gone.Reply), "" // an undo would leave neither
	}
	return sdk.Outcome{Reply: reply, Result: result}, nil
}

// startIsObvious is false of "every other week", and of a repetition that does not begin at its first chance.
func startIsObvious(repeat when.Repeat, until time.Duration) bool {
	const day = 24 * time.Hour
	startsLate := repeat.Unit == when.Day && until > day || repeat.Unit == when.Week && until > 7*day
	return repeat.Every <= 1 && !startsLate && repeat.Nth == 0
}
