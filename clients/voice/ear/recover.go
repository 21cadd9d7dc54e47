package ear

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"google.golang.org/protobuf/types/known/structpb"

	sttv1 "pipit/proto/pipit/stt/v1"
	values "pipit/services/language"
)

const (
	// The command grammar's reading stands if it scores at most this much less than free recognition's.
	recoveryMargin = 1.5
	// Or this much, if they share no word. A request that merely has no tool is mostly heard alike by both.
	garbledMargin = 4.5
	nonsense      = "qwx"
)

// recover puts another reading in place of free recognition's, but only to make a whole
// command of what was none, or to have more of the same command understood.
func (r reader) recover(ctx context.Context, reading Reading, free *sttv1.Hypothesis, commands []*sttv1.Hypothesis) Reading {
	reading = r.choose(ctx, reading, free, commands)
	if text := inTermsOf(reading.action(), reading.Text); text != reading.Text {
		return r.guess(ctx, text)
	}
	return reading
}

func (r reader) choose(ctx context.Context, reading Reading, free *sttv1.Hypothesis, commands []*sttv1.Hypothesis) Reading {
	if reading.isWholeCommand() {
		reading = r.refine(ctx, reading)
	}
	if reading.settled() {
		return reading
	}
	// Another spelling of the same sounds fits them better than anything that the grammar has.
	if !reading.route.GetWhole() {
		for _, text := range respelled(reading.Text) {
			if other := r.guess(ctx, text); other.isWholeCommand() && r.vouches(ctx, reading.Text, other) {
				return other
			}
		}
	}
	whole, agreed := reading.route.GetWhole(), false
	for _, candidate := range commands {
		text := textOf(candidate)
		agreed = agreed || text == reading.Text
		switch {
		case candidate.Score < free.Score-reading.margin(candidate), text == reading.Text:
			continue
		case agreed && !slices.Contains(reading.Alternatives, text): // what both put first yields only to what both put next
			continue
		case strings.HasPrefix(reading.Text, text+" ") && language().LeadOn.has(lastWord(reading.Text)): // more is to come
			continue
		}
		recovered, ok := r.blend(ctx, candidate, free)
		if ok && keepsNumbers(reading.Text, recovered.Text) && (!whole || (recovered.action() == reading.action() && r.namesIn(recovered.Text) > r.namesIn(reading.Text))) {
			return recovered
		}
	}
	if whole || reading.Text == "" {
		return reading
	}
	return r.repair(ctx, reading)
}

// keepsNumbers holds unless the grammar, which has few sums and times, has lost a number that was plainly heard.
func keepsNumbers(heard, recovered string) bool {
	return !slices.ContainsFunc(strings.Fields(heard), func(word string) bool {
		_, isNumber := values.English().ReadNumber([]string{word})
		return isNumber && language().NotNumbers[word] == "" && !contains(recovered, word)
	})
}

func (r Reading) margin(candidate *sttv1.Hypothesis) float64 {
	if r.route.GetWhole() || r.Text == "" || slices.ContainsFunc(wordsOf(candidate), func(word string) bool { return contains(r.Text, word) }) {
		return recoveryMargin
	}
	return garbledMargin
}

// guess routes outside the conversation, so that no guess can answer a read-back.
func (r reader) guess(ctx context.Context, text string) Reading {
	return r.routed(ctx, strings.Join(strings.Fields(text), " "), "")
}

// refine takes a close second that has a known name for the command, or a small word or a number that the pattern accounts for.
func (r reader) refine(ctx context.Context, reading Reading) Reading {
	small := append(mended(reading.Text), respelled(reading.Text)...)
	freeWords := sync.OnceValue(func() int { return r.freeWords(ctx, reading) })
	for _, text := range reading.Alternatives {
		named := r.namesIn(startOf(text)) > r.namesIn(startOf(reading.Text))
		if !named && (!slices.Contains(small, text) || endsInNewNumber(reading.Text, text)) {
			continue
		}
		if other := r.guess(ctx, text); other.isWholeCommand() && other.action() == reading.action() && (named || r.freeWords(ctx, other) < freeWords()) {
			return other
		}
	}
	return reading
}

// repair mends one misheard word, or the spelling of numbers. The rest must vouch for the command, or "all right" would be a call.
func (r reader) repair(ctx context.Context, reading Reading) Reading {
	for _, heard := range append([]string{reading.Text}, reading.Alternatives...) {
		texts := append(respelled(heard), mended(heard)...)
		if r.guess(ctx, heard).route.GetWhole() {
			texts = []string{heard}
		}
		for _, text := range texts {
			// The agent judges an alternative that needs no mending, by how like the first it is.
			if other := r.guess(ctx, text); other.isWholeCommand() && (r.namesIn(startOf(text)) > 0 || text != heard && r.vouches(ctx, heard, other)) {
				return r.refine(ctx, other)
			}
		}
	}
	return reading
}

// vouches holds if a command's pattern accounts for enough of its words. A telephone number is as good as a known name.
func (r reader) vouches(ctx context.Context, heard string, command Reading) bool {
	free := r.freeWords(ctx, command)
	fixed := len(strings.Fields(command.Text)) - free
	if free == 0 && fixed >= 2 {
		return true
	}
	return !endsInNewNumber(heard, command.Text) && (fixed >= 3 || strings.ContainsAny(startOf(command.Text), "0123456789"))
}

// endsInNewNumber is the reading of "remind me to come over too" that would set it for two.
func endsInNewNumber(heard, other string) bool {
	return language().Numbers[lastWord(heard)] == lastWord(other)
}

func (r reader) freeWords(ctx context.Context, command Reading) (count int) {
	words := strings.Fields(command.Text)
	asLong := func(a, b *structpb.Value) bool {
		return strings.Count(a.GetStringValue(), " ") == strings.Count(b.GetStringValue(), " ")
	}
	for at := range words {
		if probe := r.withNonsense(ctx, words, at); probe.isWholeCommand() && probe.action() == command.action() && maps.EqualFunc(probe.params(), command.params(), asLong) {
			count++
		}
	}
	return count
}

// withNonsense tells free text, in whose place nonsense does as well.
func (r reader) withNonsense(ctx context.Context, words []string, at int) Reading {
	return r.guess(ctx, strings.Join(slices.Replace(slices.Clone(words), at, at+1, nonsense), " "))
}

// blend gives the grammar's command, with free recognition's words wherever the command takes free text.
func (r reader) blend(ctx context.Context, command, free *sttv1.Hypothesis) (Reading, bool) {
	if len(command.Words) == 0 {
		return Reading{}, false
	}
	route := func(words []string) Reading { return r.guess(ctx, strings.Join(words, " ")) }
	words, rivals := wordsOf(command), rivalsOf(command, free)
	for i, word := range words {
		if word == unknownWord {
			words[i] = rivals[i]
		}
	}
	whole := route(words)
	if !whole.isWholeCommand() {
		return whole, false
	}
	blended := slices.Clone(words)
	for i, word := range words {
		if word == rivals[i] || r.inName(whole.Text, word) {
			continue
		}
		// The grammar has no reason to make a number of "for", unless the command needs one.
		if language().Numbers[rivals[i]] == word {
			if plain := route(slices.Replace(slices.Clone(blended), i, i+1, rivals[i])); plain.isWholeCommand() && plain.action() == whole.action() {
				blended[i] = rivals[i]
			}
		} else if probe := r.withNonsense(ctx, words, i); probe.route.GetWhole() && probe.action() == whole.action() {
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

func (r reader) namesIn(text string) (count int) {
	for _, name := range r.names {
		if contains(text, name) {
			count++
		}
	}
	return count
}

// startOf is where commands have their names: further on, it is a message that sounded like one.
func startOf(text string) string {
	words := strings.Fields(text)
	return strings.Join(words[:min(len(words), 3)], " ")
}

func (r reader) inName(text, word string) bool {
	start := startOf(text)
	return slices.ContainsFunc(r.names, func(name string) bool { return contains(name, word) && contains(start, name) })
}
