package clock

import (
	"context"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	"pipit/plugins/sdk"
	schedulev1 "pipit/proto/pipit/schedule/v1"
	"pipit/services/platform/wallclock"
)

func inSeconds(seconds int) *durationpb.Duration {
	return &durationpb.Duration{Seconds: int64(seconds)}
}

type timerParams struct {
	Seconds int    `json:"seconds" slot:"duration"`
	Label   string `json:"label,omitempty" slot:"name"`
}

func setTimer(ctx context.Context, call *sdk.Call, params timerParams) (sdk.Outcome, error) {
	if english.Means("no label", strings.ToLower(params.Label)) {
		params.Label = ""
	}
	added, err := schedule(call).AddTimer(ctx, &schedulev1.AddTimerRequest{Length: inSeconds(params.Seconds), Label: params.Label})
	if err != nil {
		return sdk.Outcome{}, err
	}
	length := call.Language().Duration(added.Entry.Length.AsDuration())
	reply := call.Say("set", length)
	if params.Label != "" {
		reply = call.Say("set_named", params.Label, length)
	}
	return sdk.Outcome{Reply: reply, Result: newlySet(wallclock.Now(), added.Entry)}, nil
}

type whichTimerParams struct {
	Label   string `json:"label,omitempty" slot:"name"`
	Seconds int    `json:"seconds,omitempty" slot:"duration" jsonschema:"what it was set for"`
	Which   string `json:"which,omitempty" choices:"all next last"`
}

func (p whichTimerParams) filter() filter {
	return filter{kind: timer, param: "label", label: p.Label, seconds: p.Seconds, which: p.Which}
}

type timerQuestion struct {
	whichTimerParams
	Ends bool `json:"ends,omitempty" jsonschema:"the question is at what time it ends"`
}

func getTimer(ctx context.Context, call *sdk.Call, params timerQuestion) (sdk.Outcome, error) {
	now, f := wallclock.Now(), params.filter()
	found, all, err := f.find(ctx, call, now)
	if err != nil {
		return sdk.Outcome{}, err
	}
	var sentences []string
	result := map[string]any{"timers": factsOf(now, found...)}
	if len(found) == 0 {
		sentences, found = []string{call.Say(f.noneKey(all))}, all
	}
	for _, e := range found[:min(len(found), mostSaid)] {
		sentences = append(sentences, timerStatus(call, e, now))
		if params.Ends && state(e) == "running" {
			sentences = append(sentences, call.Say("ends", call.Language().Clock(e.Due.AsTime().In(now.Location()))))
		}
	}
	if len(found) > mostSaid {
		sentences = append(sentences, call.Say("more", len(found)))
	}
	return sdk.Outcome{Reply: strings.Join(sentences, " "), Result: result}, nil
}

func timerStatus(call *sdk.Call, e *entry, now time.Time) string {
	if e.Ringing {
		return call.Language().Sentence(call.Say("ringing", name(e, now)))
	}
	return call.Language().Sentence(call.Say(state(e), name(e, now), call.Language().Duration(left(e, now))))
}

type updateParams struct {
	Change  string `json:"change,omitempty" choices:"pause resume add subtract restart stop again" jsonschema:"stop silences one that is ringing, and otherwise pauses; again resumes one that is paused, and otherwise restarts"`
	Seconds int    `json:"seconds,omitempty" slot:"duration" jsonschema:"to add, to subtract or to restart from"`
	Label   string `json:"label,omitempty" slot:"name"`
	Which   string `json:"which,omitempty" choices:"all next last"`
}

type update struct {
	Change  string  `json:"change"`
	Seconds int     `json:"seconds"`
	IDs     []int64 `json:"ids"`
	// PausedFor is how many seconds a pause was meant to last. It does not end by itself, and the reply says so.
	PausedFor int `json:"paused_for,omitempty"`
}

const silence = "silence"

func resolveUpdate(ctx context.Context, call *sdk.Call, params updateParams) (update, string, error) {
	now, f := wallclock.Now(), filter{kind: timer, param: "label", label: params.Label, which: params.Which}
	u := update{Change: params.Change, Seconds: params.Seconds}
	if u.Change == "" && u.Seconds != 0 {
		u.Change = "add"
	}
	pausing := u.Change == "pause" || u.Change == "stop"
	if pausing || u.Change == "resume" {
		f.seconds = u.Seconds // "pause the ten minute timer"
	}
	found, all, err := f.find(ctx, call, now)
	if pausing && f.seconds != 0 && len(found) == 0 && err == nil { // "pause the timer for ten minutes"
		f.seconds, u.PausedFor = 0, u.Seconds
		found, all, err = f.find(ctx, call, now)
	}
	if u.Change == "again" && len(keep(found, func(e *entry) bool { return e.PausedWith != nil })) > 0 {
		u.Change = "resume"
	} else if u.Change == "again" {
		u.Change = "restart"
	}
	ringing := keep(found, func(e *entry) bool { return e.Ringing })
	switch {
	case err != nil:
		return u, "", err
	case len(found) == 0:
		return u, "", call.Fail(f.noneKey(all))
	case u.Change == "":
		return u, "", &sdk.Question{Param: "change", Text: call.Say("how"), Choices: []string{"pause", "resume", "restart", "add", "subtract"}}
	case u.Seconds == 0 && (u.Change == "add" || u.Change == "subtract"):
		return u, "", &sdk.Question{Param: "seconds", Text: call.Say("how_much")}
	case pausing && len(ringing) > 0:
		return update{Change: silence}, "", nil
	case len(ringing) > 0 && u.Change != "resume" && !f.several():
		found = ringing
	case pausing || u.Change == "resume":
		if changing := keep(found, func(e *entry) bool { return (e.PausedWith == nil) == pausing && !e.Ringing }); len(changing) > 0 {
			found = changing
		}
	}
	if u.IDs = ids(found); f.several() {
		return u, "", nil
	}
	return u, "", f.one(call, found, all, now)
}

func ids(entries []*entry) (all []int64) {
	for _, e := range entries {
		all = append(all, e.Id)
	}
	return all
}

func updateTimer(ctx context.Context, call *sdk.Call, u update) (sdk.Outcome, error) {
	now := wallclock.Now()
	request := &schedulev1.UpdateTimerRequest{Change: schedulev1.Change_CHANGE_EXTEND, Length: inSeconds(u.Seconds)}
	switch u.Change {
	case silence:
		stopped, err := schedule(call).Stop(ctx, &schedulev1.StopRequest{Kind: timer})
		return sdk.Outcome{Reply: call.Say("stopped"), Result: map[string]any{"stopped": factsOf(now, stopped.GetEntries()...)}}, err
	case "pause", "stop":
		request.Change = schedulev1.Change_CHANGE_PAUSE
	case "resume":
		request.Change = schedulev1.Change_CHANGE_RESUME
	case "restart":
		request.Change = schedulev1.Change_CHANGE_RESTART
	case "subtract":
		request.Length = inSeconds(-u.Seconds)
	}
	request.Id, request.FurtherIds = u.IDs[0], u.IDs[1:]
	updated, err := schedule(call).UpdateTimer(ctx, request)
	if err != nil {
		return sdk.Outcome{}, err
	}
	changed := append([]*entry{updated.Entry}, updated.FurtherEntries...)
	var sentences []string
	for _, e := range changed[:min(len(changed), mostSaid)] {
		sentences = append(sentences, timerStatus(call, e, now))
	}
	if u.PausedFor != 0 {
		sentences = append(sentences, call.Say("resume_yourself", call.Language().Duration(inSeconds(u.PausedFor).AsDuration())))
	}
	return sdk.Outcome{Reply: strings.Join(sentences, " "), Result: map[string]any{
		"timers": factsOf(now, changed...), "reference": reference(changed...), "opposite": opposites[u.Change], "by": u.Seconds,
	}}, nil
}

// A restart has no opposite, and needs none to be corrected.
var opposites = map[string]string{"add": "subtract", "subtract": "add", "pause": "resume", "stop": "resume", "resume": "pause"}
