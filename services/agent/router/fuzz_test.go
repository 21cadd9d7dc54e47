package router_test

import (
	"strings"
	"testing"
	"time"

	agentv1 "pipit/proto/pipit/agent/v1"
	"pipit/proto/rpc"
	"pipit/services/agent/router"
	"pipit/services/language/words"
)

// FuzzRoute takes a request and then an answer to it through the patterns, the n-grams and the tagger.
func FuzzRoute(f *testing.F) {
	r := router.OfSomePlugins(f)
	options := router.Options{Routing: agentv1.Routing_ROUTING_NO_LLM}
	_, _ = r.Route(f.Context(), "nudge me at five to eat", options) // learning takes longer than the fuzzer allows one input
	// The longest requests would only slow the fuzzer as seeds.
	for _, long := range [][2]string{{"let ", "Al and "}, {"what is ", "( 1 + "}, {"remind me ", "at 5 to "}, {"text ", "Al to "}} {
		if decisions, err := r.Route(f.Context(), long[0]+strings.Repeat(long[1], 8000/len(long[1])), options); err != nil || len(decisions) != 1 {
			f.Errorf("%v gives %d commands: %v", long, len(decisions), err)
		}
	}
	for _, seed := range [][2]string{
		{"text Sam's mum and ask if she's home", "no, make it to Al"}, {`tell "Jo" that, well - don't`, "and her"}, {"set a timer for 5 minutes and another for 10", "pause it"},
		{"is jam on my list? if not, add it", "also tea"}, {"rain in New York, NY tomorrow", "what about"}, {"email jo at x dot org about it saying hi", "sorry,"},
	} {
		f.Add(seed[0], seed[1])
	}
	f.Fuzz(func(t *testing.T, request, next string) {
		if rpc.CheckRequest(request) != nil || rpc.CheckRequest(next) != nil {
			return
		}
		decisions, _ := r.Route(t.Context(), request, options)
		for _, decision := range decisions {
			if body, ok := decision.Params["body"].(string); ok && len(decisions) == 1 && !strings.Contains(request, body) {
				t.Errorf("the body %q was not said", body)
			}
			if action := r.Action(decision.Action); action != nil {
				r.Wording(decision)
				r.Answered(t.Context(), router.Question{Decision: decision, Param: action.Missing(decision.Params)}, words.English().Split(next), options)
				focused := options
				focused.Focus = router.Focus{{Decision: decision, At: time.Now(), Ran: true}}
				_, _ = r.Route(t.Context(), next, focused)
			}
		}
	})
}
