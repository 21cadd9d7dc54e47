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
		{Service: "tools", Spare: true, Age: time.Minute, Resident: 20 * MB, Limit: 300 * MB},
		{Service: "tools", Helper: true, Resident: 20 * MB, Limit: 300 * MB},
		{Service: "agent", Spare: true, Age: time.Millisecond, Resident: 20 * MB, Limit: 300 * MB},
		{Service: "swarm", Rank: Batch, Spare: true, Age: time.Minute, Resident: 30 * MB, Limit: 500 * MB},
		{Service: "llm", Rank: Model, Resident: 650 * MB, Limit: 800 * MB},
		{Service: "stt", Rank: Listener, Resident: 170 * MB, Limit: 470 * MB},
	}
}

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
	withVoice := append(everything(), Process{Service: "piper", Rank: Optional, Spare: true, Age: time.Minute, Resident: 130 * MB, Limit: 500 * MB})
	for name, test := range map[string]struct {
		Reading
		want string
	}{
		"enough":                         {Reading{Room: 1, Processes: everything()}, ""},
		"a little short":                 {Reading{Room: -10 * MB, Processes: everything()}, "dismiss tools, kill swarm"},
		"more than those can give":       {Reading{Room: -100 * MB, Processes: everything()}, "dismiss tools, kill swarm, kill llm"},
		"the voice is enough":            {Reading{Room: -100 * MB, Processes: withVoice}, "kill piper"},
		"the voice is not enough":        {Reading{Room: -150 * MB, Processes: withVoice}, "dismiss tools, kill swarm, kill piper"},
		"stalled":                        {Reading{Room: MB, Stalled: true, Processes: everything()}, "dismiss tools, dismiss swarm"},
		"too many processes":             {Reading{Room: MB, Crowded: true, Processes: everything()}, "dismiss tools, dismiss swarm"},
		"short because a plugin has run": {Reading{Room: -100 * MB, Processes: grown}, "kill tools"},
	} {
		if got := words(new(Policy).Decide(test.Reading, time.Now())); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestALastingShortageTakesTheListenerLast(t *testing.T) {
	var policy Policy
	var steps []string
	start, running := time.Now(), everything()
	for at := time.Duration(0); at < 5*time.Second; at += modelGrace {
		if actions := policy.Decide(Reading{Room: -MB, Processes: running}, start.Add(at)); len(actions) > 0 {
			steps = append(steps, fmt.Sprint(at, " ", words(actions)))
			for _, action := range actions {
				running = slices.DeleteFunc(running, func(p Process) bool { return p.Service == action.Service })
			}
		}
	}
	if want := []string{"0s dismiss tools, kill swarm", "40ms kill llm", "2.04s kill stt"}; !slices.Equal(steps, want) {
		t.Errorf("got %q", steps)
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
