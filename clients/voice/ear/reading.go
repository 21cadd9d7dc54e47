package ear

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	agentv1 "pipit/proto/pipit/agent/v1"
)

// Conversation is the agent's name for everything that is said aloud.
const Conversation = "voice"

// Reading is what an utterance is taken to say.
type Reading struct {
	Text string
	// Alternatives are free recognition's other guesses, the likeliest first. There are none once Whisper has chosen.
	Alternatives []string
	// Doubtful says that another action or value fits the sound about as well, so a change must be read back.
	Doubtful bool
	// UnclearYes says that the user may have agreed to something, or may not.
	UnclearYes bool
	// CutOff says that the speaker was still talking when a request's time ran out.
	CutOff bool
	// Interrupted says that pipit's own voice covered a part of the request, so the text may be a fragment.
	Interrupted bool

	route *agentv1.RouteResponse
}

func (r Reading) action() string { return r.route.GetStep().GetAction() }

func (r Reading) steps() []*agentv1.Step {
	return append([]*agentv1.Step{r.route.GetStep()}, r.route.GetFurtherSteps()...)
}

func (r Reading) isCommand() bool { return r.action() != "" && r.action() != "chat" }

func (r Reading) isWholeCommand() bool { return r.isCommand() && r.route.GetWhole() }

// isHinted holds for a command that is only guessed from the shape of a sentence, which misheard words may have by chance.
func (r Reading) isHinted() bool { return r.route.GetStep().GetReason() == "hint" }

// certainty is the classifier's, from 0 to 1, that this is a command.
func (r Reading) certainty() float64 {
	if !r.isCommand() {
		return 0
	}
	return float64(r.route.GetStep().GetConfidence())
}

// isAnswer holds for a whole reading that is no command, such as a plain yes.
func (r Reading) isAnswer() bool { return r.route.GetWhole() && !r.isCommand() }

// IsYes holds for an answer that agrees.
func (r Reading) IsYes() bool { return r.isAnswer() && agrees(r.Text) }

func agrees(text string) bool {
	return slices.ContainsFunc(plainWords(text), language().Yes.has) && !slices.ContainsFunc(plainWords(text), language().No.has)
}

// negates reports whether a text has a word that turns a command into its opposite.
func negates(text string) bool {
	return slices.ContainsFunc(plainWords(text), language().Negations.has)
}

// reader chooses among what the recognisers made of an utterance.
type reader struct {
	services     services
	conversation string
	Vocabulary
	// patternsOnly is set once a pattern covers the request, which then need not wait for the classifier.
	patternsOnly bool
}

// inConversation also finds whether the text answers the open question.
func (r reader) inConversation(ctx context.Context, text string) Reading {
	return Reading{Text: text, route: r.services.route(ctx, text, r.conversation, agentv1.Routing_ROUTING_TEMPLATE_ONLY)}
}

// guess asks the patterns, outside the conversation, so that no guess can answer a read-back.
func (r reader) guess(ctx context.Context, text string) Reading {
	text = strings.Join(strings.Fields(text), " ")
	return Reading{Text: text, route: r.services.route(ctx, text, "", agentv1.Routing_ROUTING_TEMPLATE_ONLY)}
}

// understand asks the classifier too, which takes milliseconds once it is loaded.
func (r reader) understand(ctx context.Context, text string) Reading {
	if r.patternsOnly {
		return r.guess(ctx, text)
	}
	return Reading{Text: text, route: r.services.route(ctx, text, "", agentv1.Routing_ROUTING_NO_LLM)}
}

// openValue is a parameter that may hold any words, so that its being there proves little.
type openValue struct{ kind, text string }

// openValues leaves out those that a pattern sets without words.
func (r reader) openValues(reading Reading) (values []openValue) {
	for _, step := range reading.steps() {
		params := step.GetParams().GetFields()
		for _, param := range slices.Sorted(maps.Keys(params)) {
			value := openValue{r.kindOf(step, param), plain(params[param].GetStringValue())}
			if isOpen(value.kind) && (value.kind == textSlot || contains(plain(reading.Text), value.text)) {
				values = append(values, value)
			}
		}
	}
	return values
}

// isClosed holds if every value is one that pipit could list: a choice, a number, a time or one of the user's names.
func (r reader) isClosed(reading Reading) bool {
	return reading.isCommand() && !slices.ContainsFunc(r.openValues(reading), func(value openValue) bool { return !r.knows(value) })
}

func (r reader) isWholeAndClosed(reading Reading) bool {
	return reading.route.GetWhole() && r.isClosed(reading)
}

func (r reader) knownNames(reading Reading) (count int) {
	for _, value := range r.openValues(reading) {
		if r.knows(value) {
			count++
		}
	}
	return count
}

// meaning is the same for readings that would do the same, free text aside.
func (r reader) meaning(reading Reading) string {
	var parts []string
	for _, step := range reading.steps() {
		parts = append(parts, step.GetAction())
		params := step.GetParams().AsMap()
		for _, param := range slices.Sorted(maps.Keys(params)) {
			value := openValue{r.kindOf(step, param), plain(fmt.Sprint(params[param]))}
			if !isOpen(value.kind) || r.knows(value) {
				// A time comes as it was said: "at seven a m", "7 AM".
				telling := slices.DeleteFunc(tokensOf(fmt.Sprint(params[param])), func(t token) bool { return language().BeforeValues.has(t.key) })
				parts = append(parts, param+"="+joinedKeys(telling))
			}
		}
	}
	return strings.Join(parts, " ")
}

// pause is how many frames of quiet end a request that reads like this.
func (r reader) pause(reading Reading) int {
	last, whole := lastWord(reading.Text), reading.route.GetWhole()
	switch {
	case language().LeadOn.has(last) && (!whole || reading.route.GetEndsInFreeText()):
		return 2 * second
	case whole && reading.route.GetEndsInFreeText() && (reading.route.GetEndsInShortName() || r.endsInItsName(reading)):
		return second / 2
	case reading.route.GetEndsInFreeText(), !whole && reading.isCommand():
		return second * 11 / 10
	case !whole, slices.Contains(r.actions[reading.action()].GetOpenEndings(), last):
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
	return r.isClosed(reading) && len(reading.route.GetStep().GetParams().GetFields()) == 1
}
