package router

import (
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"pipit/plugins/clock"
	"pipit/plugins/lists"
	"pipit/plugins/mail"
	"pipit/plugins/math"
	"pipit/plugins/phone"
	"pipit/plugins/weather"
	agentv1 "pipit/proto/pipit/agent/v1"
	pluginv1 "pipit/proto/pipit/plugin/v1"
	"pipit/services/language/words"
)

// OfSomePlugins is a router that has no encoder.
func OfSomePlugins(t testing.TB) *Router {
	manifests := []*pluginv1.Manifest{
		clock.New().Manifest(), lists.New().Manifest(), mail.New().Manifest(), math.New().Manifest(), phone.New().Manifest(), weather.New().Manifest(),
	}
	r, _ := New(words.English(), manifests, Services{Cache: t.TempDir(), Learning: func(string) func() { return func() {} }})
	return r
}

// The first requests to arrive all need what has yet to be learnt.
func TestRequestsAtOnceAgree(t *testing.T) {
	r := OfSomePlugins(t)
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() {
			decisions, err := r.Route(t.Context(), "give me a buzz in twelve minutes", Options{Routing: agentv1.Routing_ROUTING_NO_LLM})
			if err != nil || decisions[0].Params["seconds"] != 720.0 {
				t.Errorf("got %+v, %v", decisions, err)
			}
		})
	}
	all.Wait()
}

func TestEveryRuleChangesAResult(t *testing.T) {
	content, err := os.ReadFile("testdata/rules.txt")
	if err != nil {
		t.Fatal(err)
	}
	examples := map[string][]string{}
	for line := range strings.Lines(string(content)) {
		if name, request, ok := strings.Cut(strings.TrimSpace(line), " => "); ok && name[0] != '#' {
			examples[name] = append(examples[name], request)
		}
	}
	r := OfSomePlugins(t)
	// Which requests a threshold decides shifts with any example, so the larger set supplies more.
	corpus, err := os.ReadFile("../testdata/requests.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(corpus)) {
		request, _, _ := strings.Cut(line, " => ")
		decisions, _ := r.Route(t.Context(), request, Options{Routing: agentv1.Routing_ROUTING_NO_LLM})
		examples[decisions[0].Rule] = append(examples[decisions[0].Rule], request)
	}
	outcomes := func(requests []string) (all []string) {
		for _, request := range requests {
			decisions, _ := r.Route(t.Context(), request, Options{Routing: agentv1.Routing_ROUTING_NO_LLM})
			all = append(all, decisions[0].Action+":"+string(decisions[0].Reason))
		}
		return all
	}
	tables := []*[]rule{&formRules, &actionRules, &patternRules, &kinds}
	for _, row := range slices.Concat(formRules, actionRules, kinds) {
		with := outcomes(examples[row.name])
		var whole [][]rule
		for _, table := range tables {
			whole = append(whole, *table)
			*table = slices.DeleteFunc(slices.Clone(*table), func(other rule) bool { return other.name == row.name })
		}
		if without := outcomes(examples[row.name]); slices.Equal(with, without) {
			t.Errorf("without %q its examples still give %v", row.name, with)
		}
		for i, table := range tables {
			*table = whole[i]
		}
	}
}
