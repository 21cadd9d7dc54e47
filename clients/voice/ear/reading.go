package ear

import (
	"context"
	"slices"
	"strings"
	"time"

	"pipit/clients/session"
	agentv1 "pipit/proto/pipit/agent/v1"
	sttv1 "pipit/proto/pipit/stt/v1"
)

// Conversation is the agent's name for everything that is said aloud.
const Conversation = "voice"

// The command grammar's reading stands if it scores at least this much more than free recognition's.
const recoveryMargin = 0

// Reading is what an utterance is taken to say.
type Reading struct {
	Text string
	// Alternatives are free recognition's other guesses, the likeliest first.
	Alternatives []string
	// Doubtful says that the text agrees to something, but may not be what was said.
	Doubtful bool

	route *agentv1.RouteResponse
}

func (r Reading) isCommand() bool {
	action := r.route.GetStep().GetAction()
	return action != "" && action != "chat"
}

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

// read prefers free recognition. The grammar's reading replaces it only to make
// a whole command of what was none, or to put a known name into the same command.
func (r reader) read(ctx context.Context, free, commands []*sttv1.Hypothesis) Reading {
	best := free[0]
	reading := Reading{}
	if words := wordsOf(best); slices.ContainsFunc(words, func(word string) bool { return !language().Noises.has(word) }) {
		reading = r.routed(ctx, textOf(best), r.conversation)
		for _, other := range free[1:] {
			if len(other.Words) > 0 {
				reading.Alternatives = append(reading.Alternatives, textOf(other))
			}
			reading.Doubtful = reading.Doubtful || (agrees(words) && !agrees(wordsOf(other)))
		}
	}
	if agrees(wordsOf(best)) && reading.route.GetWhole() || unfinished(reading) {
		return reading
	}
	for _, candidate := range commands {
		text := fillIn(candidate, best)
		if text == "" || text == reading.Text || candidate.Score < best.Score+recoveryMargin {
			break
		}
		if reading.route.GetWhole() && r.namesIn(text) <= r.namesIn(reading.Text) {
			continue
		}
		// Outside the conversation, so that no guess can answer a read-back.
		recovered := r.routed(ctx, text, "")
		if !recovered.route.GetWhole() || !recovered.isCommand() ||
			(reading.isCommand() && reading.route.GetWhole() && recovered.route.Step.Action != reading.route.Step.Action) {
			continue
		}
		return recovered
	}
	return reading
}

func agrees(words []string) bool {
	return slices.ContainsFunc(words, language().Yes.has) && !slices.ContainsFunc(words, language().No.has)
}

func lastWord(text string) string { return text[strings.LastIndexByte(text, ' ')+1:] }

// unfinished is a command that stops on a word like "and", which a recovery must not tidy away.
func unfinished(reading Reading) bool {
	return lastWord(reading.Text) == "and" && strings.Contains(reading.Text, " ")
}

func (r reader) namesIn(text string) (count int) {
	for _, name := range r.names {
		if strings.Contains(" "+text+" ", " "+name+" ") {
			count++
		}
	}
	return count
}

// fillIn gives the grammar's words up to the first that it did not know, and free recognition's from there on.
func fillIn(command, free *sttv1.Hypothesis) string {
	words := wordsOf(command)
	if at := slices.Index(words, unknownWord); at >= 0 {
		words = words[:at]
		for _, word := range free.Words {
			if at > 0 && (word.Start+word.End)/2 > command.Words[at-1].End {
				words = append(words, word.Text)
			}
		}
	}
	return strings.Join(words, " ")
}

// pause is how many frames of quiet end a request that reads like this.
func (r reader) pause(reading Reading) int {
	last, whole := lastWord(reading.Text), reading.route.GetWhole()
	switch {
	case language().LeadOn.has(last) && (!whole || reading.route.GetEndsInFreeText()):
		return 2 * second
	case whole && reading.route.GetEndsInFreeText() && r.endsInItsName(reading):
		return second / 2
	case reading.route.GetEndsInFreeText(), !whole && reading.isCommand():
		return second * 6 / 5
	case !whole:
		return second * 7 / 10
	case language().Extensible.has(last):
		return second * 2 / 5
	}
	return shortestPause
}

// endsInItsName tells "call Sam" from a message that happens to end in a name.
func (r reader) endsInItsName(reading Reading) bool {
	return len(reading.route.GetStep().GetParams().GetFields()) == 1 &&
		slices.ContainsFunc(r.names, func(name string) bool { return strings.HasSuffix(reading.Text, " "+name) })
}
