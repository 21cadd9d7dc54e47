package phone

import (
	"cmp"
	"context"
	"math"
	"strconv"

	"pipit/plugins/sdk"
	ttsv1 "pipit/proto/pipit/tts/v1"
	"pipit/proto/rpc"
	"pipit/services/platform/termux"
)

// level is a share of the full scale: where to go, or with "up" and "down" how far.
type level struct {
	Change string  `json:"change"`
	Share  float64 `json:"share"`
	Stream string  `json:"stream,omitempty"`
}

const usualStep = 0.15

// newLevel takes a number up to ten as out of ten, unless it was said in percent.
func newLevel(call *sdk.Call, change string, number *float64, percent bool) (level, error) {
	switch {
	case number != nil && (percent || *number > 10):
		return level{Change: change, Share: *number / 100}, nil
	case number != nil && *number < 1: // "half"
		return level{Change: change, Share: *number}, nil
	case number != nil:
		return level{Change: change, Share: *number / 10}, nil
	case change == "":
		return level{}, &sdk.Question{Param: "level", Text: call.Say("how")}
	}
	return level{Change: change, Share: usualStep}, nil
}

// from gives the step to go to, on a scale whose top is most.
func (l level) from(current, most int) int {
	steps := int(math.Round(l.Share * float64(most)))
	if l.Share > 0 {
		steps = max(steps, 1)
	}
	switch l.Change {
	case "up":
		steps = current + steps
	case "down":
		steps = current - steps
	case "max":
		steps = most
	case "min":
		steps = 1
	case "mute":
		steps = 0
	}
	return min(max(steps, 0), most)
}

// noting adds to a result where a step up or down began, so that "no, by three" starts from there too.
func (l level) noting(percent int, result map[string]any) map[string]any {
	if l.Change == "up" || l.Change == "down" {
		result["from_percent"] = percent
	}
	return result
}

func percentOf(steps, most int) int { return int(math.Round(100 * float64(steps) / float64(most))) }

type volumeParams struct {
	Level   *float64 `json:"level,omitempty" range:"0 100" jsonschema:"out of ten up to 10, else percent; with up or down, by how much"`
	Percent bool     `json:"percent,omitempty" jsonschema:"the level was said in percent"`
	Change  string   `json:"change,omitempty" choices:"up down max min mute unmute"`
	Stream  string   `json:"stream,omitempty" choices:"music ring alarm notification call assistant" jsonschema:"assistant mutes only what pipit says unasked"`
}

func resolveVolume(_ context.Context, call *sdk.Call, params volumeParams) (level, string, error) {
	l, err := newLevel(call, params.Change, params.Level, params.Percent)
	l.Stream = params.Stream
	return l, "", err
}

func setVolume(ctx context.Context, call *sdk.Call, l level) (sdk.Outcome, error) {
	if (l.Change == "mute" || l.Change == "unmute") && (l.Stream == "assistant" || l.Stream == "") {
		muted, err := ttsv1.NewTtsServiceClient(call.Dial(rpc.TTS)).Mute(ctx, &ttsv1.MuteRequest{Muted: new(l.Change == "mute")})
		if l.Stream == "assistant" || !termux.Has("termux-volume") {
			return sdk.Outcome{Reply: call.Say("assistant_" + l.Change), Result: map[string]bool{"muted": muted.GetMuted()}}, err
		}
	}
	if l.Stream == "" || l.Stream == "assistant" {
		l.Stream = "music"
	}
	before, err := termux.GetVolume(ctx, l.Stream)
	if err != nil {
		return sdk.Outcome{}, err
	}
	wanted, unmuted := l.from(before.Level, before.Most), "volume-"+l.Stream
	if l.Change == "unmute" {
		wanted = min(cmp.Or(before.Level, recall[int](call.DataFolder(), unmuted), (before.Most+1)/2), before.Most)
	} else if wanted == 0 && before.Level > 0 {
		remember(call.DataFolder(), unmuted, before.Level)
	}
	outcome := func(key string, steps int, confirmed bool) (sdk.Outcome, error) {
		percent := percentOf(steps, before.Most)
		return sdk.Outcome{Reply: call.Say(key, l.Stream, percent), Result: l.noting(percentOf(before.Level, before.Most), map[string]any{
			"stream": l.Stream, "volume": steps, "max_volume": before.Most, "percent": percent, "confirmed": confirmed,
		})}, nil
	}
	if wanted == before.Level {
		return outcome("already", wanted, true)
	}
	if err := before.Set(ctx, wanted); err != nil {
		return sdk.Outcome{}, err
	}
	after, err := termux.GetVolume(ctx, l.Stream)
	switch {
	case err != nil:
		return outcome("unconfirmed", wanted, false)
	case after.Level == before.Level:
		return sdk.Outcome{}, call.Fail("unchanged", l.Stream, percentOf(after.Level, after.Most))
	}
	return outcome("set", after.Level, true)
}

type brightnessParams struct {
	Level   *float64 `json:"level,omitempty" range:"0 100" jsonschema:"out of ten up to 10, else percent; with up or down, by how much"`
	Percent bool     `json:"percent,omitempty" jsonschema:"the level was said in percent"`
	Change  string   `json:"change,omitempty" choices:"up down max min auto"`
}

func resolveBrightness(_ context.Context, call *sdk.Call, params brightnessParams) (level, string, error) {
	if err := termux.Need("termux-brightness"); err != nil {
		return level{}, "", err
	}
	l, err := newLevel(call, params.Change, params.Level, params.Percent)
	return l, "", err
}

// Brightness cannot be read, so up and down go from the level that was last set here.
func setBrightness(ctx context.Context, call *sdk.Call, l level) (sdk.Outcome, error) {
	const most = 255
	if l.Change == "auto" {
		return sdk.Outcome{Reply: call.Say("auto"), Result: map[string]bool{"auto": true, "confirmed": false}}, termux.Do(ctx, "", "termux-brightness", "auto")
	}
	before := cmp.Or(recall[int](call.DataFolder(), "brightness"), most/2)
	wanted := max(1, l.from(before, most)) // some screens go dark at 0
	if err := termux.Do(ctx, "", "termux-brightness", strconv.Itoa(wanted)); err != nil {
		return sdk.Outcome{}, err
	}
	remember(call.DataFolder(), "brightness", wanted)
	percent := percentOf(wanted, most)
	return sdk.Outcome{Reply: call.Say("handed", percent), Result: l.noting(percentOf(before, most), map[string]any{"percent": percent, "confirmed": false})}, nil
}
