package agent_test

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	agentv1 "pipit/proto/pipit/agent/v1"
	"pipit/services/agent/router"
)

var earlierRequests = []string{
	"set a pasta timer for ten minutes", "set an alarm for seven", "remind me tomorrow to ring Jo", "what are my reminders",
	"add milk to my shopping list", "what's on my shopping list", "what is 2 plus 2", "what's the weather in Oslo", "read my texts",
	"call Sam", "set the brightness to 40 percent", "take a note the key is in the shed", "I took my pills", "what's on my calendar",
	"add lunch with Ana tomorrow at one", "check my email",
}

// Each has a word that could point back, or begins as a follow-up or a correction does.
var requestsWithASubject = []string{
	"what time is it", "what day is it", "what time is it in Lima", "what's it like outside", "is it muggy out", "is it plugged in",
	"what is seven plus one", "make it louder", "do three coin flips", "say out loud turn left at the church",
	"will I be occupied tomorrow at one", "the torch is still on, make it stop", "get rid of all my alarms",
	"I have 200 dollars, what's that in euros", "one more for the bakery list, rolls",
}

// sampledQuestions is how many of the patterns' own questions are tried as well.
const sampledQuestions = 60

// checkMeaningIsKept routes requests that say what they are about, alone and then after each of some others.
func checkMeaningIsKept(t *testing.T, r *router.Router) {
	route := func(text string, focus router.Focus) router.Decision {
		decisions, _ := r.Route(t.Context(), text, router.Options{Routing: agentv1.Routing_ROUTING_NO_LLM, Focus: focus})
		return decisions[0]
	}
	requests, phrases := slices.Clone(requestsWithASubject), slices.Sorted(slices.Values(r.Phrases(nil)))
	for _, i := range rand.New(rand.NewPCG(1, 1)).Perm(len(phrases)) {
		if len(requests) == len(requestsWithASubject)+sampledQuestions {
			break
		}
		if text := phrases[i]; strings.HasPrefix(text, "what ") && !strings.Contains(text, router.AnyWords) {
			if alone := route(text, nil); alone.Reason == router.Pattern && !r.Action(alone.Action).Changes() {
				requests = append(requests, text)
			}
		}
	}
	for _, earlier := range earlierRequests {
		command := route(earlier, nil)
		result := map[string]any{"reference": "#1", "uids": "1", "id": 1, "to_undo": "milk", "list": "shopping", "plain": "4"}
		for _, request := range requests {
			alone, after := route(request, nil), route(request, router.Focus{r.Ran(command, time.Now(), result)})
			if alone.Action == router.Chat || after.Action != alone.Action || after.Action != command.Action && !reflect.DeepEqual(after.Params, alone.Params) {
				t.Errorf("%q is %s alone, and %s after %q", request, described([]router.Decision{alone}), described([]router.Decision{after}), earlier)
			}
		}
	}
}
