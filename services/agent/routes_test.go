package agent_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"pipit/clients/testbed"
	agentv1 "pipit/proto/pipit/agent/v1"
	pluginv1 "pipit/proto/pipit/plugin/v1"
	toolsv1 "pipit/proto/pipit/tools/v1"
	"pipit/proto/rpc"
	"pipit/services/agent/router"
)

// lights stands for somebody's own plugin: a few examples that mark nothing, on a subject that the agent's own examples call unsupported.
var lights = &pluginv1.Manifest{Name: "lights", Actions: []*pluginv1.Action{{
	Name: "set_lights", Description: "Switch the lights", Effect: pluginv1.Effect_EFFECT_LOCAL,
	ParamsSchema: `{"type":"object","properties":{"on":{"type":"boolean"}},"required":["on"]}`,
	Examples:     []string{"turn the lights on", "switch off the lights", "lights on in the hall", "put the lamp off", "I want the kitchen lights on"},
}}}

func TestRouting(t *testing.T) {
	p := testbed.New(t, "")
	p.Must("up")
	listed, err := toolsv1.NewToolsServiceClient(p.Session.Conn(rpc.Tools)).List(t.Context(), &toolsv1.ListRequest{})
	if err != nil {
		t.Fatal(err)
	}
	var learnt []string
	services := router.Services{Cache: t.TempDir(), Learning: func(what string) func() { learnt = append(learnt, what); return func() {} }}
	r, problems := router.New(listed.Manifests, services)
	for _, problem := range append(problems, r.Check()...) {
		t.Error(problem)
	}
	route := func(r *router.Router, text string) []router.Decision {
		decisions, _ := r.Route(t.Context(), text, router.Options{Routing: agentv1.Routing_ROUTING_NO_LLM})
		return decisions
	}

	if route(r, "add salt and pepper to my shopping list and set a timer for an hour"); learnt != nil {
		t.Errorf("a templated request had the router learn %v", learnt)
	}
	t.Run("routes.txt", func(t *testing.T) {
		content, err := os.ReadFile("testdata/routes.txt")
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(content)) {
			if text, want, ok := strings.Cut(strings.TrimSpace(line), " => "); ok && text[0] != '#' {
				if got := route(r, text); !slices.EqualFunc(got, strings.Split(want, " ; "), fits) {
					t.Errorf("%s: got %+v, want %s", text, got, want)
				}
			}
		}
	})
	t.Run("a change with a limit that no parameter holds", func(t *testing.T) {
		for text, want := range map[string]string{
			"turn off the wifi in ten minutes": "at once", "tomorrow turn on the torch": "at once", "turn on the torch when I get home": "at once",
			"cancel all timers except the egg one": "exception", "delete all my reminders apart from the dentist one": "exception",
			"set an alarm for 7 am London time": "this clock", strings.Repeat("turn on the torch and ", 12) + "mute": "60 words",
			"set a timer for minus 5 minutes": `"minus`, "set three timers for 5 minutes": `"three"`, "set an alarm for 6 or 7": "7", "turn off the wifi for an hour": "change it back",
			"if it rains set an alarm for 6": "depend", "set an alarm for 6 if it rains": "depend", "text Sam at 5pm that I am leaving": "at once",
			"remind me to leave at 8 tomorrow, not today": "as one time", "how many days from March 3 to April 10": "into account",
			"cancel the timer in 2 minutes": "at once", "wake me at 6, I have a flight at 9": "",
			"I have a train at nine so set an alarm for seven": "", "set a timer for ten minutes if you can": "", "ask Sam if he is free at 6": "",
			"kill the wifi right now": "", "give me a buzz in twelve minutes": "", "let Marta know all except Al come at five": "", "put laundry on the chore list for tomorrow": "",
		} {
			if got := route(r, text)[0]; got.Action == router.Chat || !strings.Contains(got.Refusal, want) || want == "" && got.Refusal != "" {
				t.Errorf("%s: got %+v", text, got)
			}
		}
	})
	t.Run("what you can say", func(t *testing.T) {
		checkWhatYouCanSay(t, listed.Manifests, func(request string) string { return route(r, request)[0].Action })
	})
	t.Run("what is learnt is kept until the plugins change", func(t *testing.T) {
		learnt = nil
		again, _ := router.New(listed.Manifests, services)
		if got := route(again, "lose the wifi for now")[0]; !fits(got, "toggle_wifi on=false") || learnt != nil {
			t.Errorf("got %+v, having learnt %v", got, learnt)
		}
		const request = "turn on the living room lights"
		withLights, _ := router.New(append(listed.Manifests, lights), services)
		if without, with := route(r, request)[0], route(withLights, request)[0]; !fits(without, "chat") || !fits(with, "set_lights on=true") {
			t.Errorf("without the plugin %+v, and with it %+v", without, with)
		}
	})
}

func fits(got router.Decision, want string) bool {
	action, values, _ := strings.Cut(want, " ")
	for pair := range strings.SplitSeq(values, ", ") {
		if name, value, ok := strings.Cut(pair, "="); ok && fmt.Sprint(got.Params[name]) != value {
			return false
		}
	}
	return got.Action == action
}
