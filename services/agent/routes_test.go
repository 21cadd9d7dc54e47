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
	"pipit/services/language/words"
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
	r, problems := router.New(words.English(), listed.Manifests, services)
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
					t.Errorf("%s: got %s, want %s", text, described(got), want)
				}
			}
		}
	})
	t.Run("what you can say", func(t *testing.T) {
		checkWhatYouCanSay(t, listed.Manifests, func(request string) string { return route(r, request)[0].Action })
	})
	t.Run("a request with its own subject means the same after any other", func(t *testing.T) { checkMeaningIsKept(t, r) })
	t.Run("what is learnt is kept until the plugins change", func(t *testing.T) {
		learnt = nil
		again, _ := router.New(words.English(), listed.Manifests, services)
		if got := route(again, "kill the wifi for now")[0]; !fits(got, "toggle_wifi on=false") || learnt != nil {
			t.Errorf("got %+v, having learnt %v", got, learnt)
		}
		const request = "turn on the living room lights"
		withLights, _ := router.New(words.English(), append(listed.Manifests, lights), services)
		if without, with := route(r, request)[0], route(withLights, request)[0]; !fits(without, "chat") || with.Action != "set_lights" || with.Params["on"] != true {
			t.Errorf("without the plugin %+v, and with it %+v", without, with)
		}
	})
}

func described(decisions []router.Decision) string {
	var all []string
	for _, d := range decisions {
		all = append(all, fmt.Sprintf("%s:%s %v %s %q", d.Action, d.Reason, d.Params, d.Rule, d.Unread))
	}
	return strings.Join(all, " ; ")
}

func fits(got router.Decision, want string) bool {
	action, values, _ := strings.Cut(want, " ")
	for pair := range strings.SplitSeq(values, ", ") {
		if name, value, ok := strings.Cut(pair, "="); ok && fmt.Sprint(got.Params[name]) != value {
			return false
		}
	}
	action, reason, hasReason := strings.Cut(action, ":")
	if hasReason {
		return got.Action == action && string(got.Reason) == reason
	}
	return got.Action == action && (action == router.Chat || got.Understood())
}
