package ear

import (
	"context"
	"slices"
	"strings"

	sttv1 "pipit/proto/pipit/stt/v1"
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
	if reading.isWholeCommand() {
		reading = r.refine(ctx, reading)
	}
	if reading.settled() {
		return reading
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
		if ok && (!whole || (recovered.action() == reading.action() && r.namesIn(recovered.Text) > r.namesIn(reading.Text))) {
			return recovered
		}
	}
	if whole || reading.Text == "" {
		return reading
	}
	return r.repair(ctx, reading)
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

// refine takes a close second that has a known name for the command, or one small word that the pattern accounts for.
func (r reader) refine(ctx context.Context, reading Reading) Reading {
	for _, text := range reading.Alternatives {
		named := r.namesIn(startOf(text)) > r.namesIn(startOf(reading.Text))
		if !named && !slices.Contains(mended(reading.Text), text) {
			continue
		}
		if other := r.guess(ctx, text); other.isWholeCommand() && other.action() == reading.action() && (named || other.freeWords() < reading.freeWords()) {
			return other
		}
	}
	return reading
}

// repair mends one misheard word. The rest must vouch for the command, or "all right" would be a call.
func (r reader) repair(ctx context.Context, reading Reading) Reading {
	for _, heard := range append([]string{reading.Text}, reading.Alternatives...) {
		texts := mended(heard)
		if r.guess(ctx, heard).route.GetWhole() {
			texts = []string{heard}
		}
		for _, text := range texts {
			other := r.guess(ctx, text)
			free := other.freeWords()
			// The agent judges an alternative that needs no mending, by how like the first it is.
			vouched := text != heard && (free == 0 || len(strings.Fields(text))-free >= 3)
			if other.isWholeCommand() && (vouched || r.namesIn(startOf(text)) > 0) {
				return other
			}
		}
	}
	return reading
}

// A longer text is dictation or talk, and has too many words that might be mended.
const longestMended = 16

// mended gives the text with each word in turn that may have been misheard put right. A last word that leads on is left to do so.
func mended(text string) (all []string) {
	words := strings.Fields(text)
	if len(words) > longestMended {
		return nil
	}
	for at := range words {
		for _, mishearing := range language().Misheard {
			for _, heard := range mishearing[1:] {
				end := min(at+1+strings.Count(heard, " "), len(words))
				if strings.Join(words[at:end], " ") == heard && (at < len(words)-1 || !language().LeadOn.has(heard)) {
					all = append(all, strings.Join(slices.Concat(words[:at], mishearing[:1], words[end:]), " "))
				}
			}
		}
	}
	return all
}

// freeWords is the length of the longest parameter.
func (r Reading) freeWords() (count int) {
	for _, value := range r.route.GetStep().GetParams().GetFields() {
		if text := value.GetStringValue(); contains(r.Text, strings.ToLower(text)) {
			count = max(count, len(strings.Fields(text)))
		}
	}
	return count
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
		// A word is free text if nonsense does as well in its place.
		if probe := route(slices.Replace(slices.Clone(words), i, i+1, nonsense)); probe.route.GetWhole() && probe.action() == whole.action() {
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
