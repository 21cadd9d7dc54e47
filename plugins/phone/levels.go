package phone

import (
	"cmp"
	"context"
	"math"
	"strconv"

	"pipit/plugins/internal/kept"
	"pipit/plugins/sdk"
	ttsv1 "pipit/proto/pipit/tts/v1"
	"pipit/proto/rpc"
	"pipit/services/platform/termux"
)

// level is where to go on a scale, or how far.
type level struct {
	Change string   `json:"change"`
	Target *float64 `json:"target,omitempty"` // as a share of the full scale
	Step   float64  `json:"step,omitempty"`   // the same
	Part   float64  `json:"part,omitempty"`   // a step as a share of the present level: "by half"
	Stream string   `json:"stream,omitempty"`
	DND    bool     `json:"dnd,omitempty"`
}

const usualStep = 0.15

// share takes a number up to ten as out of ten, unless it was said in percent.
func share(number float64, percent bool) float64 {
	switch {
	case percent || number > 10:
		return number / 100
	case number < 1: // "half"
		return number
	}
	return number / 10
}

func newLevel(call *sdk.Call, change string, target, step *float64, percent bool) (level, error) {
	l := level{Change: change}
	switch {
	case target != nil:
		l.Target = new(share(*target, percent || *target == 10 && change == "down")) // the top is never down
	case step != nil && !l.hasDirection():
		return l, &sdk.Question{Param: "change", Choices: []string{"up", "down"}, Text: call.Say("which_way")}
	case step != nil && *step < 1 && !percent:
		l.Part = *step
	case step != nil:
		l.Step = share(*step, percent || *step == 10) // nobody means the whole scale by "down by ten"
	case change == "":
		return l, &sdk.Question{Param: "level", Text: call.Say("how")}
	default:
		l.Step = usualStep
	}
	return l, nil
}

func (l level) hasDirection() bool { return l.Change == "up" || l.Change == "down" }

// notches is a share of a scale in the device's own units. Only nothing is none.
func notches(share float64, most int) int {
	if share == 0 {
		return 0
	}
	return max(1, int(math.Round(share*float64(most))))
}

// from gives the notch to go to, on a scale whose top is most.
func (l level) from(current, most int) int {
	step := notches(l.Step, most) + notches(l.Part, current)
	switch {
	case l.Change == "max":
		return most
	case l.Change == "min":
		return 1
	case l.Change == "mute":
		return 0
	case l.Target != nil:
		return notches(*l.Target, most)
	case l.Change == "down":
		return max(current-step, 0)
	}
	return min(current+step, most)
}

// contradicts reports a move against the direction that was asked for: "up to 20" from 50.
func (l level) contradicts(current, wanted int) bool {
	return l.Change == "up" && wanted < current || l.Change == "down" && wanted > current
}

// noting adds to a result where a change began, so that it can be taken back and "no, by three" starts from there too.
// A level that is only assumed serves for a step alone.
func (l level) noting(percent int, known bool, result map[string]any) map[string]any {
	if known || l.hasDirection() {
		result["from_percent"] = percent
	}
	return result
}

func percentOf(steps, most int) int { return int(math.Round(100 * float64(steps) / float64(most))) }

type volumeParams struct {
	Level   *float64 `json:"level,omitempty" range:"0 100" jsonschema:"the level to go to: out of ten up to 10, else percent"`
	Step    *float64 `json:"step,omitempty" range:"0 100" jsonschema:"with up or down, by how much: out of ten below 10, else percent"`
	Percent bool     `json:"percent,omitempty" jsonschema:"the number was said in percent"`
	Change  string   `json:"change,omitempty" choices:"up down max min mute unmute"`
	Stream  string   `json:"stream,omitempty" choices:"music ring alarm notification call assistant" jsonschema:"assistant mutes only what pipit says unasked"`
	DND     bool     `json:"dnd,omitempty" jsonschema:"Do Not Disturb was asked for, of which only the ringer can be set"`
}

func resolveVolume(_ context.Context, call *sdk.Call, params volumeParams) (level, string, error) {
	l, err := newLevel(call, params.Change, params.Level, params.Step, params.Percent)
	l.Stream, l.DND = params.Stream, params.DND
	return l, "", err
}

func isSilent(ctx context.Context, stream string) bool {
	volume, err := termux.GetVolume(ctx, stream)
	return err == nil && volume.Level == 0
}

func setVolume(ctx context.Context, call *sdk.Call, l level) (sdk.Outcome, error) {
	if (l.Change == "mute" || l.Change == "unmute") && (l.Stream == "assistant" || l.Stream == "") {
		muted, err := ttsv1.NewTtsServiceClient(call.Dial(rpc.TTS)).Mute(ctx, &ttsv1.MuteRequest{Muted: new(l.Change == "mute")})
		if l.Stream == "assistant" || !termux.Has("termux-volume") {
			return sdk.Outcome{Reply: call.Say("assistant_" + l.Change), Result: map[string]bool{"muted": muted.GetMuted()}}, err
		}
	}
	if l.Stream == "" && l.Change == "unmute" && !isSilent(ctx, "music") && isSilent(ctx, "ring") {
		l.Stream = "ring"
	} else if l.Stream == "" || l.Stream == "assistant" {
		l.Stream = "music"
	}
	before, err := termux.GetVolume(ctx, l.Stream)
	if err != nil {
		return sdk.Outcome{}, err
	}
	wanted, unmuted := l.from(before.Level, before.Most), "volume-"+l.Stream
	if l.contradicts(before.Level, wanted) {
		return sdk.Outcome{}, call.Fail("other_way", l.Stream, percentOf(before.Level, before.Most), percentOf(wanted, before.Most), l.Change)
	}
	if l.Change == "unmute" {
		wanted = min(cmp.Or(before.Level, kept.Read[int](call.DataFolder(), unmuted), (before.Most+1)/2), before.Most)
	} else if wanted == 0 && before.Level > 0 {
		kept.Write(call.DataFolder(), unmuted, before.Level)
	}
	outcome := func(key string, steps int, confirmed bool) (sdk.Outcome, error) {
		percent := percentOf(steps, before.Most)
		reply := call.Say(key, l.Stream, percent)
		if l.DND {
			reply += " " + call.Say("no_dnd")
		}
		return sdk.Outcome{Reply: reply, Result: l.noting(percentOf(before.Level, before.Most), true, map[string]any{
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
	Level   *float64 `json:"level,omitempty" range:"0 100" jsonschema:"the level to go to: out of ten up to 10, else percent"`
	Step    *float64 `json:"step,omitempty" range:"0 100" jsonschema:"with up or down, by how much: out of ten below 10, else percent"`
	Percent bool     `json:"percent,omitempty" jsonschema:"the number was said in percent"`
	Change  string   `json:"change,omitempty" choices:"up down max min auto"`
}

func resolveBrightness(_ context.Context, call *sdk.Call, params brightnessParams) (level, string, error) {
	if err := termux.Need("termux-brightness"); err != nil {
		return level{}, "", err
	}
	l, err := newLevel(call, params.Change, params.Level, params.Step, params.Percent)
	return l, "", err
}

// Brightness cannot be read, so up and down go from the level that was last set here.
func setBrightness(ctx context.Context, call *sdk.Call, l level) (sdk.Outcome, error) {
	const most = 255
	if l.Change == "auto" {
		return sdk.Outcome{Reply: call.Say("auto"), Result: map[string]bool{"auto": true, "confirmed": false}}, termux.Do(ctx, "", "termux-brightness", "auto")
	}
	last := kept.Read[int](call.DataFolder(), "brightness")
	before := cmp.Or(last, most/2)
	wanted := max(1, l.from(before, most)) // some screens go dark at 0
	if err := termux.Do(ctx, "", "termux-brightness", strconv.Itoa(wanted)); err != nil {
		return sdk.Outcome{}, err
	}
	kept.Write(call.DataFolder(), "brightness", wanted)
	percent := max(1, percentOf(wanted, most))
	return sdk.Outcome{Reply: call.Say("handed", percent), Result: l.noting(percentOf(before, most), last != 0, map[string]any{"percent": percent, "confirmed": false})}, nil
}
