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

// The command grammar's reading stands if it scores at most this much less than free recognition's.
const recoveryMargin = 1.5

// Reading is what an utterance is taken to say.
type Reading struct {
	Text string
	// Alternatives are free recognition's other guesses, the likeliest first.
	Alternatives []string
	// Doubtful says that the text agrees to something, but may not be what was said.
	Doubtful bool

	route *agentv1.RouteResponse
}

func (r Reading) action() string { return r.route.GetStep().GetAction() }

func (r Reading) isCommand() bool { return r.action() != "" && r.action() != "chat" }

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

// recover puts the grammar's reading in place of free recognition's, but only to make
// a whole command of what was none, or to put a known name into the same command.
func (r reader) recover(ctx context.Context, reading Reading, free *sttv1.Hypothesis, commands []*sttv1.Hypothesis) Reading {
	for _, candidate := range commands {
		if reading.settled() || candidate.Score < free.Score-recoveryMargin || textOf(candidate) == reading.Text {
			break
		}
		recovered, ok := r.blend(ctx, candidate, free)
		if ok && (!reading.route.GetWhole() || (recovered.action() == reading.action() && r.namesIn(recovered.Text) > r.namesIn(reading.Text))) {
			return recovered
		}
	}
	return reading
}

// blend gives the grammar's command, with free recognition's words wherever the command takes free text.
func (r reader) blend(ctx context.Context, command, free *sttv1.Hypothesis) (Reading, bool) {
	if len(command.Words) == 0 {
		return Reading{}, false
	}
	// Outside the conversation, so that no guess can answer a read-back.
	route := func(words []string) Reading {
		return r.routed(ctx, strings.Join(strings.Fields(strings.Join(words, " ")), " "), "")
	}
	words, rivals := wordsOf(command), rivalsOf(command, free)
	for i, word := range words {
		if word == unknownWord {
			words[i] = rivals[i]
		}
	}
	whole := route(words)
	if !whole.isCommand() || !whole.route.GetWhole() {
		return whole, false
	}
	blended := slices.Clone(words)
	for i, word := range words {
		if word == rivals[i] || r.inName(whole.Text, word) {
			continue
		}
		// A word is free text if nonsense does as well in its place.
		if probe := route(slices.Replace(slices.Clone(words), i, i+1, "qwx")); probe.route.GetWhole() && probe.action() == whole.action() {
			blended[i] = rivals[i]
		}
	}
	reading := route(blended)
	return reading, reading.route.GetWhole() && reading.action() == whole.action()
}

// rivalsOf gives, for each word of the command, what free recognition heard at that time.
func rivalsOf(command, free *sttv1.Hypothesis) []string {
	rivals, at := make([]string, len(command.Words)), 0
	for _, word := range free.Words {
		for at+1 < len(rivals) && word.Start+word.End > command.Words[at].End+command.Words[at+1].Start {
			at++
		}
		rivals[at] = strings.TrimSpace(rivals[at] + " " + word.Text)
	}
	return rivals
}

func agrees(words []string) bool {
	return slices.ContainsFunc(words, language().Yes.has) && !slices.ContainsFunc(words, language().No.has)
}

func lastWord(text string) string { return text[strings.LastIndexByte(text, ' ')+1:] }

func contains(text, words string) bool { return strings.Contains(" "+text+" ", " "+words+" ") }

func (r reader) namesIn(text string) (count int) {
	for _, name := range r.names {
		if contains(text, name) {
			count++
		}
	}
	return count
}

// inName holds only near the start, where commands have their names: further on, it is a message that sounded like one.
func (r reader) inName(text, word string) bool {
	words := strings.Fields(text)
	start := strings.Join(words[:min(len(words), 3)], " ")
	return slices.ContainsFunc(r.names, func(name string) bool { return contains(name, word) && contains(start, name) })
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
