package guard

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

func everything() []Process {
	return []Process{
		{Service: "tools", Spare: true, Age: time.Minute, Resident: 40 * MB, Shared: 20 * MB, Limit: 300 * MB},
		{Service: "tools", Helper: true, Resident: 40 * MB, Shared: 20 * MB, Limit: 300 * MB},
		{Service: "agent", Spare: true, Age: time.Millisecond, Resident: 20 * MB, Limit: 300 * MB},
		{Service: "swarm", Rank: Batch, Spare: true, Age: time.Minute, Resident: 45 * MB, Shared: 35 * MB, Limit: 500 * MB},
		{Service: "llm", Rank: Model, Resident: 650 * MB, Limit: 800 * MB},
		{Service: "stt", Rank: Listener, Resident: 170 * MB, Limit: 470 * MB},
	}
}

var (
	piper   = Process{Service: "piper", Rank: Voice, Spare: true, Age: time.Minute, Resident: 130 * MB, Limit: 500 * MB}
	whisper = Process{Service: "whisper", Rank: Dictation, Spare: true, Age: time.Minute, Resident: 150 * MB, Limit: 500 * MB}
)

func words(actions []Action) string {
	var all []string
	for _, action := range actions {
		all = append(all, fmt.Sprint(map[bool]string{true: "dismiss ", false: "kill "}[action.Reason == ""], action.Service))
	}
	return strings.Join(all, ", ")
}

func TestOneReading(t *testing.T) {
	grown := everything()
	grown[1].Resident = 301 * MB
	importing := append(everything(), Process{Service: "feeds", Rank: Batch, Spare: true, Age: time.Minute, Resident: 90 * MB, Limit: 500 * MB})
	withOptional := append(everything(), whisper, piper)
	for name, test := range map[string]struct {
		Reading
		want string
	}{
		"enough":                          {Reading{Room: 1, Processes: everything()}, ""},
		"a little short":                  {Reading{Room: -30 * MB, Processes: everything()}, "dismiss tools, dismiss swarm"},
		"more than those can give":        {Reading{Room: -60 * MB, Processes: everything()}, "dismiss tools, dismiss swarm, kill llm"},
		"batch work is large":             {Reading{Room: -100 * MB, Processes: importing}, "dismiss tools, dismiss swarm, kill feeds"},
		"enough for the optional ones":    {Reading{Room: 50 * MB, Processes: withOptional}, ""},
		"nearly short":                    {Reading{Room: 5 * MB, Processes: withOptional}, "kill piper"},
		"short once the model has loaded": {Reading{Room: 300 * MB, Promised: 350 * MB, Processes: withOptional}, "kill piper"},
		"the voice is enough":             {Reading{Room: -100 * MB, Processes: withOptional}, "kill piper"},
		"the optional ones are enough":    {Reading{Room: -270 * MB, Processes: withOptional}, "kill piper, kill whisper"},
		"they are not":                    {Reading{Room: -310 * MB, Processes: withOptional}, "kill piper, kill whisper, dismiss tools, dismiss swarm"},
		"stalled":                         {Reading{Room: MB, Stalled: true, Processes: everything()}, "dismiss tools, dismiss swarm"},
		"too many processes":              {Reading{Room: MB, Crowded: true, Processes: everything()}, "dismiss tools, dismiss swarm"},
		"short because a plugin has run":  {Reading{Room: -100 * MB, Processes: grown}, "kill tools"},
	} {
		if got := words(new(Policy).Decide(test.Reading, time.Now())); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestALastingShortageTakesTheListenerAndSmallBatchWorkLast(t *testing.T) {
	for room, want := range map[int64][]string{
		-30 * MB: {"0s dismiss tools", "40ms kill llm", "2.04s kill swarm, kill stt"},
		-MB:      {"0s dismiss tools", "2s kill llm", "4s kill swarm, kill stt"},
	} {
		var policy Policy
		var steps []string
		start, running := time.Now(), everything()
		running[3].Spare = false // the swarm is at work throughout
		for at := time.Duration(0); at < 5*time.Second; at += modelGrace {
			if actions := policy.Decide(Reading{Room: room, Processes: running}, start.Add(at)); len(actions) > 0 {
				steps = append(steps, fmt.Sprint(at, " ", words(actions)))
				for _, action := range actions {
					running = slices.DeleteFunc(running, func(p Process) bool { return p.Service == action.Service })
				}
			}
		}
		if !slices.Equal(steps, want) {
			t.Errorf("with %d MB: got %q", room/MB, steps)
		}
	}
}

func TestNothingIsLostWhileAnOptionalServiceCanGoInstead(t *testing.T) {
	for room := -(piper.Resident + whisper.Resident); room < 100*MB; room += MB {
		for _, action := range new(Policy).Decide(Reading{Room: room, Processes: append(everything(), whisper, piper)}, time.Now()) {
			if !action.Rank.Optional() {
				t.Fatalf("with %d MB: %s", room/MB, words([]Action{action}))
			}
		}
	}
}

func TestSpikesLeaveTheListenerAlone(t *testing.T) {
	var policy Policy
	for second := range 20 {
		reading := Reading{Room: int64(second%2*2-1) * MB, Processes: everything()[5:]}
		if actions := policy.Decide(reading, time.Unix(int64(second), 0)); len(actions) > 0 {
			t.Fatalf("at %d s: %s", second, words(actions))
		}
	}
}
