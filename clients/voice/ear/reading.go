package ear

import (
	"context"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/structpb"

	"pipit/clients/session"
	agentv1 "pipit/proto/pipit/agent/v1"
	sttv1 "pipit/proto/pipit/stt/v1"
)

// Conversation is the agent's name for everything that is said aloud.
const Conversation = "voice"

// Reading is what an utterance is taken to say.
type Reading struct {
	Text string
	// Alternatives are free recognition's other guesses, the likeliest first.
	Alternatives []string
	// Doubtful says that the text agrees to something, but may not be what was said.
	Doubtful bool
	// CutOff says that the speaker was still talking when a request's time ran out.
	CutOff bool
	// Interrupted says that pipit's own voice covered a part of the request, so the text may be a fragment.
	Interrupted bool

	route *agentv1.RouteResponse
}

func (r Reading) action() string { return r.route.GetStep().GetAction() }

func (r Reading) params() map[string]*structpb.Value {
	return r.route.GetStep().GetParams().GetFields()
}

func (r Reading) isCommand() bool { return r.action() != "" && r.action() != "chat" }

// IsAnswer holds for a whole reading that is no command, such as a plain yes.
func (r Reading) IsAnswer() bool { return r.route.GetWhole() && !r.isCommand() }

// IsYes holds for an answer that agrees.
func (r Reading) IsYes() bool { return r.IsAnswer() && agrees(strings.Fields(r.Text)) }

func (r Reading) isWholeCommand() bool { return r.isCommand() && r.route.GetWhole() }

// reader chooses among what the two recognisers made of an utterance.
type reader struct {
	session      *session.Session
	conversation string
	names        []string
}

// routed asks only the patterns. With the agent away, nothing is a command.
func (r reader) routed(ctx context.Context, text, conversation string) Reading {
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	route, _ := r.session.Agent().Route(ctx, &agentv1.RouteRequest{Text: text, Routing: agentv1.Routing_ROUTING_TEMPLATE_ONLY, Conversation: conversation})
	return Reading{Text: text, route: route}
}

// read is free recognition's reading. Mere noises read as nothing.
func (r reader) read(ctx context.Context, free []*sttv1.Hypothesis) (reading Reading) {
	for _, hypothesis := range free {
		joinDigits(hypothesis)
		spellHours(hypothesis)
	}
	words := wordsOf(free[0])
	if !slices.ContainsFunc(words, func(word string) bool { return !language().Noises.has(word) }) {
		return reading
	}
	reading = r.routed(ctx, textOf(free[0]), r.conversation)
	for _, other := range free[1:] {
		if len(other.Words) > 0 {
			reading.Alternatives = append(reading.Alternatives, textOf(other))
		}
		reading.Doubtful = reading.Doubtful || (agrees(words) && !agrees(wordsOf(other)))
	}
	return reading
}

// settled is a reading that no recovery could improve on. One that stops on "and" must not be tidied into an ending.
func (r Reading) settled() bool {
	if r.route.GetWhole() {
		return !r.route.GetEndsInFreeText() || !r.isCommand()
	}
	return strings.HasSuffix(r.Text, " and")
}

func agrees(words []string) bool {
	return slices.ContainsFunc(words, language().Yes.has) && !slices.ContainsFunc(words, language().No.has)
}

func lastWord(text string) string { return text[strings.LastIndexByte(text, ' ')+1:] }

func contains(text, words string) bool { return strings.Contains(" "+text+" ", " "+words+" ") }

// pause is how many frames of quiet end a request that reads like this.
func (r reader) pause(reading Reading) int {
	last, whole := lastWord(reading.Text), reading.route.GetWhole()
	switch {
	case language().LeadOn.has(last) && (!whole || reading.route.GetEndsInFreeText()):
		return 2 * second
	case whole && reading.route.GetEndsInFreeText() && (reading.route.GetEndsInShortName() || r.endsInItsName(reading)):
		return second / 2
	case reading.route.GetEndsInFreeText(), !whole && reading.isCommand():
		return second * 6 / 5
	case !whole:
		return second * 7 / 10
	case language().Extensible.has(last):
		return second * 2 / 5
	case language().SeldomExtended.has(last):
		return second / 4
	}
	return shortestPause
}

// endsInItsName tells "call Sam" from a message that happens to end in a name.
func (r reader) endsInItsName(reading Reading) bool {
	return len(reading.params()) == 1 &&
		slices.ContainsFunc(r.names, func(name string) bool { return strings.HasSuffix(reading.Text, " "+name) })
}
