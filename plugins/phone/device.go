package phone

import (
	"cmp"
	"context"
	"errors"
	"math"
	"strings"
	"time"

	"pipit/plugins/sdk"
	"pipit/services/platform/termux"
)

type speakParams struct {
	Text string `json:"text"`
}

func speak(ctx context.Context, call *sdk.Call, params speakParams) (sdk.Outcome, error) {
	return sdk.Outcome{Reply: call.Say("handed"), Result: params}, termux.Do(ctx, params.Text, "termux-tts-speak")
}

type torchParams struct {
	On bool `json:"on"`
}

func setTorch(ctx context.Context, call *sdk.Call, params torchParams) (sdk.Outcome, error) {
	state := map[bool]string{true: "on", false: "off"}[params.On]
	return sdk.Outcome{Reply: call.Say(state), Result: map[string]bool{"on": params.On, "confirmed": false}}, termux.Do(ctx, "", "termux-torch", state)
}

type mediaParams struct {
	Command string `json:"command" choices:"play pause stop next previous"`
}

// Termux:API has no media keys, and its own player is not the one that people mean.
func controlMedia(ctx context.Context, call *sdk.Call, params mediaParams) (sdk.Outcome, error) {
	err := termux.Do(ctx, "", "cmd", "media_session", "dispatch", params.Command)
	opposite := map[string]string{"play": "pause", "pause": "play"}[params.Command]
	return sdk.Outcome{Reply: call.Say("handed", params.Command), Result: map[string]any{"command": params.Command, "opposite": opposite, "confirmed": false}}, err
}

type battery struct {
	Percentage  *int    `json:"percentage"`
	Level       int     `json:"level,omitempty"`
	Scale       int     `json:"scale,omitempty"`
	Status      string  `json:"status,omitempty"`
	Plugged     string  `json:"plugged,omitempty"`
	Health      string  `json:"health,omitempty"`
	Temperature float64 `json:"temperature,omitempty"`
}

type batteryParams struct {
	Charging bool `json:"charging,omitempty" jsonschema:"the question is whether it is charging"`
}

func getBattery(ctx context.Context, call *sdk.Call, params batteryParams) (sdk.Outcome, error) {
	b, err := termux.Read[battery](ctx, "termux-battery-status")
	if err != nil {
		return sdk.Outcome{}, err
	}
	if b.Percentage == nil && b.Scale > 0 {
		b.Percentage = new(percentOf(b.Level, b.Scale))
	}
	if b.Percentage == nil || *b.Percentage < 0 || *b.Percentage > 100 {
		return sdk.Outcome{}, call.Fail("unknown")
	}
	key := "level"
	if b.Status == "CHARGING" {
		key = "charging"
	} else if b.Status != "FULL" && strings.HasPrefix(b.Plugged, "PLUGGED") {
		key = "plugged"
	} else if b.Status == "DISCHARGING" && params.Charging {
		key = "not_charging"
	}
	return sdk.Outcome{Reply: call.Say(key, *b.Percentage), Result: b}, nil
}

// An older fix is given only if no new one comes.
const recentFix = 2 * time.Minute

type fix struct {
	Latitude  *float64 `json:"latitude"`
	Longitude *float64 `json:"longitude"`
	Accuracy  float64  `json:"accuracy"`
	AgeMillis int64    `json:"elapsedMs"`
	Provider  string   `json:"provider"`
}

func (f fix) age() time.Duration { return time.Duration(f.AgeMillis) * time.Millisecond }

// A new fix may never come indoors, so each way of asking gets its share of the time that is left.
func getLocation(ctx context.Context, call *sdk.Call, _ struct{}) (sdk.Outcome, error) {
	if err := termux.Need("termux-location"); err != nil {
		return sdk.Outcome{}, err
	}
	var best *fix
	var failure error
	ways := [][2]string{{"network", "last"}, {"gps", "last"}, {"network", "once"}, {"gps", "once"}}
	for i, way := range ways {
		deadline, _ := ctx.Deadline()
		limited, cancel := context.WithTimeout(ctx, time.Until(deadline)/time.Duration(len(ways)-i))
		found, err := termux.Read[fix](limited, "termux-location", "-p", way[0], "-r", way[1])
		cancel()
		if errors.Is(err, termux.ErrPermission) { // each try would raise the prompt again
			return sdk.Outcome{}, err
		}
		if failure = cmp.Or(failure, err); err == nil && found.Latitude != nil && found.Longitude != nil && (best == nil || found.age() < best.age()) {
			if best = &found; best.age() < recentFix {
				break
			}
		}
	}
	if best == nil {
		return sdk.Outcome{}, call.Fail("no_fix", cmp.Or(failure, call.Fail("empty")))
	}
	degrees := func(angle float64, positive, negative string) string {
		return call.Say(map[bool]string{true: positive, false: negative}[angle >= 0], math.Abs(angle))
	}
	reply := call.Say("at", degrees(*best.Latitude, "north", "south"), degrees(*best.Longitude, "east", "west"))
	if best.Accuracy > 0 {
		reply += " " + call.Say("within", math.Ceil(best.Accuracy))
	}
	if best.age() >= recentFix {
		reply += " " + call.Say("old", call.Language().Roughly(best.age()))
	}
	return sdk.Outcome{Reply: reply, Result: best}, nil
}
