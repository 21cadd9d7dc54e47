package clock

import (
	"context"
	"strings"
	"time"

	"pipit/plugins/sdk"
	schedulev1 "pipit/proto/pipit/schedule/v1"
	ttsv1 "pipit/proto/pipit/tts/v1"
	"pipit/proto/rpc"
	"pipit/services/language"
	"pipit/services/platform/termux"
	"pipit/services/platform/wallclock"
)

func hasClockApp() bool { return termux.Has("am") }

// cancellation is the entries to remove, or else what to do about whatever is ringing.
type cancellation struct {
	IDs     []int64 `json:"ids,omitempty"`
	Ringing string  `json:"ringing,omitempty"`
	Seconds int     `json:"seconds,omitempty"`
	Skips   []skip  `json:"skips,omitempty"`
}

func resolveCancelTimer(ctx context.Context, call *sdk.Call, params whichTimerParams) (cancellation, string, error) {
	return resolveCancel(ctx, call, params.filter())
}

type cancelReminderParams struct {
	whichReminderParams
	Skip bool `json:"skip,omitempty" jsonschema:"leave out the next ring, or those of a day, and keep the rest"`
}

func resolveCancelReminder(ctx context.Context, call *sdk.Call, params cancelReminderParams) (cancellation, string, error) {
	if params.Skip {
		return resolveSkip(ctx, call, params.filter())
	}
	return resolveCancel(ctx, call, params.filter())
}

type cancelAlarmParams struct {
	whichAlarmParams
	Ringing string `json:"ringing,omitempty" choices:"stop snooze" jsonschema:"for whatever is ringing, a timer or reminder too; it cancels nothing"`
	Seconds int    `json:"seconds,omitempty" slot:"duration" jsonschema:"how long to snooze"`
	Skip    bool   `json:"skip,omitempty" jsonschema:"leave out the next ring, or those of a day, and keep the rest"`
}

func resolveCancelAlarm(ctx context.Context, call *sdk.Call, params cancelAlarmParams) (cancellation, string, error) {
	if params.Ringing != "" {
		return cancellation{Ringing: params.Ringing, Seconds: params.Seconds}, "", nil
	}
	if params.Skip {
		return resolveSkip(ctx, call, params.filter())
	}
	return resolveCancel(ctx, call, params.filter())
}

// resolveCancel has the user confirm the loss of several alarms or reminders at once.
func resolveCancel(ctx context.Context, call *sdk.Call, f filter) (cancellation, string, error) {
	now := wallclock.Now()
	found, all, err := f.find(ctx, call, now)
	if err != nil {
		return cancellation{}, "", err
	}
	if ringing := keep(found, func(e *entry) bool { return e.Ringing }); len(ringing) > 0 && !f.narrows() && f.which == "" {
		if f.kind == alarm { // tomorrow's ring is still wanted
			return cancellation{Ringing: "stop"}, "", nil
		}
		return cancellation{IDs: ids(ringing)}, "", nil
	}
	if len(found) < 2 || !f.several() && f.when == "" {
		return cancellation{IDs: ids(found)}, confirmRepeating(call, f, found, now), f.one(call, found, all, now)
	}
	if f.kind == timer || f.which == "these" {
		return cancellation{IDs: ids(found)}, "", nil
	}
	return cancellation{IDs: ids(found)}, call.Say("confirm", some(names(found, now), "and")), nil
}

// confirmRepeating asks first where "tomorrow's alarm" turns out to be one that repeats.
func confirmRepeating(call *sdk.Call, f filter, found []*entry, now time.Time) string {
	if len(found) == 1 && found[0].Rule.GetUnit() != 0 && (f.which == "next" || namesOneDay(f.when) || namesOneDay(f.label)) {
		return call.Say("confirm_repeating", name(found[0], now))
	}
	return ""
}

func namesOneDay(said string) bool {
	w, ok := language.English().ReadTime(said)
	return ok && w.HasDay() && w.Repeat.Unit == 0
}

func cancel(ctx context.Context, call *sdk.Call, c cancellation) (sdk.Outcome, error) {
	if c.Skips != nil {
		return skipRings(ctx, call, c)
	}
	now := wallclock.Now()
	switch c.Ringing {
	case "stop":
		return stop(ctx, call, now)
	case "snooze":
		return snooze(ctx, call, c.Seconds, now)
	}
	cancelled, err := schedule(call).Cancel(ctx, &schedulev1.CancelRequest{Ids: c.IDs})
	if err != nil {
		return sdk.Outcome{}, err
	}
	var reply string
	if own := keep(cancelled.Entries, func(e *entry) bool { return !e.OnPhone }); len(own) > 0 {
		reply = call.Say("cancelled", some(names(own, now), "and")) + " "
	}
	if held := keep(cancelled.Entries, func(e *entry) bool { return e.OnPhone }); len(held) > 0 {
		key := "dismissed"
		if cancelled.Handover != schedulev1.Handover_HANDOVER_TAKEN {
			key = "not_dismissed"
		} else if len(keep(held, func(e *entry) bool { return e.Rule.GetUnit() != 0 })) > 0 {
			key = "dismissed_repeating"
		}
		reply += call.Say(key, some(names(held, now), "and"))
	}
	return sdk.Outcome{Reply: strings.TrimSpace(reply), Result: map[string]any{
		"cancelled": factsOf(now, cancelled.Entries...), "confirmed": cancelled.Handover == schedulev1.Handover_HANDOVER_UNSPECIFIED,
	}}, nil
}

func stop(ctx context.Context, call *sdk.Call, now time.Time) (sdk.Outcome, error) {
	stopped, err := schedule(call).Stop(ctx, &schedulev1.StopRequest{})
	if err != nil {
		return sdk.Outcome{}, err
	}
	key := "stopped"
	if len(stopped.Entries) == 0 {
		key = "not_ringing"
		_, _ = ttsv1.NewTtsServiceClient(call.Dial(rpc.TTS)).Stop(ctx, &ttsv1.StopRequest{}) // then it may mean "stop talking"
	} else if stopped.Entries[0].OnPhone {
		key, stopped.Entries = "stop_there", nil
	}
	return sdk.Outcome{Reply: call.Say(key), Result: map[string]any{"stopped": factsOf(now, stopped.Entries...)}}, nil
}

func snooze(ctx context.Context, call *sdk.Call, seconds int, now time.Time) (sdk.Outcome, error) {
	snoozed, err := schedule(call).Snooze(ctx, &schedulev1.SnoozeRequest{Length: inSeconds(seconds)})
	switch {
	case err != nil:
		return sdk.Outcome{}, err
	case len(snoozed.Entries) == 0:
		return sdk.Outcome{}, call.Fail("nothing_to_snooze")
	case !snoozed.Entries[0].OnPhone:
		return sdk.Outcome{Reply: call.Say("snoozed", call.Language().Duration(snoozed.Length.AsDuration())), Result: map[string]any{"snoozed": factsOf(now, snoozed.Entries...)}}, nil
	case snoozed.Handover == schedulev1.Handover_HANDOVER_TAKEN:
		return sdk.Outcome{Reply: call.Say("snooze_handed"), Result: map[string]any{"confirmed": false}}, nil
	}
	return sdk.Outcome{}, call.Fail("snooze_there")
}
