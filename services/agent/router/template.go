package router

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hbollon/go-edlib"

	"pipit/services/agent/pattern"
	"pipit/services/agent/slots"
	"pipit/services/agent/words"
)

// Template gives the pattern that accounts for most of the sentence. It also answers what plainly asks for nothing to be run.
func (r *Router) Template(sentence words.Sentence) (Decision, bool) {
	var froms []int
	Own("before").MatchFrom(sentence, 0, func(end int) bool {
		froms = append(froms, end)
		return false
	})
	for _, start := range froms { // "I need to know what is…"
		if length, ok := Own("wonders").Opening(sentence.From(start)); ok && starts("asks", sentence.From(start+length)) {
			froms = append(froms, start+length)
		}
	}
	slices.Sort(froms)
	politeEnd := func(end int) bool {
		return end == len(sentence.Words) || len(sentence.Words)-end < 9 && Own("after").Covers(sentence.From(end))
	}
	var best pattern.Match
	var chosen *Action
	for _, start := range slices.Compact(froms) {
		for _, action := range r.actions {
			for _, candidate := range action.patterns {
				match, ok := candidate.MatchFrom(sentence, start, politeEnd)
				if match.Score += start * pattern.LiteralScore; ok && (chosen == nil || match.Score > best.Score) && sound(match, sentence) {
					best, chosen = match, action
				}
			}
		}
	}
	switch {
	case chosen != nil && !Begins("looksLike", sentence) && (!chosen.Changes() || !isNoOrder(sentence, best.Values)):
		return chosen.decision(TierTemplate, sentence, wholeText(sentence, chosen.addressed(sentence, best.Values))), true
	case forbids(sentence):
		return talk(TierTemplate, words.English().Replies.Declined), true
	case Own("thanks").Covers(sentence):
		return talk(TierTemplate, words.English().Replies.Welcome), true
	case Own("abilities").Covers(sentence):
		return talk(TierTemplate, r.abilities()), true
	}
	return Decision{}, false
}

// sound refuses a match that rests on a lone number being mathematics, as "what is 1984" would,
// or on any word being a unit, as "how many people are in a team" would.
func sound(match pattern.Match, sentence words.Sentence) bool {
	return !addressesNobody(sentence, match.Values) && !isNoMessage(sentence, match.Values) && !slices.ContainsFunc(match.Values, func(v slots.Value) bool {
		switch said := sentence.Slice(v.From, v.To); {
		case v.Slot == nil:
			return false
		case v.Slot.Kind == slots.Unit:
			return !slots.KnownUnit(said)
		default:
			return v.Slot.Kind == slots.Expression && len(match.Values) == 1 && !slots.Calculation(said)
		}
	})
}

func (r *Router) abilities() string {
	var samples []string
	for i, action := range r.actions {
		if action.Sample != nil && i%max(len(r.actions)/4, 1) == 0 {
			samples = append(samples, fmt.Sprintf("%q", action.Sample.Text))
		}
	}
	return fmt.Sprintf(words.English().Replies.Abilities, len(r.actions), strings.Join(samples, ", "))
}

// Whole reports whether a request could end here.
func (r *Router) Whole(sentence words.Sentence, last Decision) bool {
	action := r.Action(last.Action)
	if action == nil || last.Tier != TierTemplate || action.Missing(last.Params) != "" {
		return false
	}
	return !LeadsOn(sentence)
}

// LeadsOn reports whether the last word expects more, as "for" does.
func LeadsOn(sentence words.Sentence) bool {
	return len(sentence.Words) == 0 || words.English().Leads[sentence.Words[len(sentence.Words)-1].Text]
}

// An alternative must share this much of its spelling with the first reading. A recogniser that is held
// to a grammar makes a command of any speech, and this keeps such a one out.
const leastLikeness = 0.6

// Likeliest chooses among a recogniser's readings of the same speech.
func (r *Router) Likeliest(text string, alternatives []string) string {
	first := words.Split(text)
	if len(alternatives) == 0 || len(first.Words) > longestCompound { // comparing spellings takes the square of their length
		return text
	}
	if _, ok := r.Template(first); ok || mentionsOnly(first) {
		return text
	}
	for _, alternative := range alternatives {
		other := words.Split(alternative)
		if decision, ok := r.Template(other); ok && decision.Action != Chat {
			if likeness, err := edlib.StringsSimilarity(first.Plain(), other.Plain(), edlib.Levenshtein); err == nil && likeness >= leastLikeness {
				return alternative
			}
		}
	}
	return text
}

// Phrases gives runs of words that together show which word of a command may follow which.
func (r *Router) Phrases() []string {
	spoken := map[string][]string{}
	var phrases []string
	for kind, template := range words.English().Spoken {
		spoken[kind] = pattern.MustCompile(template).Phrases(nil)
		phrases = append(phrases, spoken[kind]...)
		// Within a command only a value's first and last words are new.
		ends := map[string]bool{}
		spoken[kind] = slices.DeleteFunc(spoken[kind], func(value string) bool {
			said := strings.Fields(value)
			first, last := "^"+said[0], said[len(said)-1]+"$"
			known := ends[first] && ends[last]
			ends[first], ends[last] = true, true
			return known
		})
	}
	say := func(slot *slots.Slot) []string {
		if slot.Kind == slots.Choice {
			return slot.Choices
		}
		return spoken[slot.Kind]
	}
	for _, action := range r.actions {
		for _, compiled := range action.patterns {
			phrases = append(phrases, compiled.Phrases(say)...)
		}
	}
	for _, name := range []string{"yes", "no", "undo", "revise", "followUp", "joiner", "forbids", "after"} {
		phrases = append(phrases, Own(name).Phrases(nil)...)
	}
	phrases = slices.DeleteFunc(phrases, func(phrase string) bool { return strings.Trim(phrase, "abcdefghijklmnopqrstuvwxyz' ") != "" })
	slices.SortFunc(phrases, func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) })
	seen := map[[2]string]bool{}
	return slices.DeleteFunc(phrases, func(phrase string) bool {
		said, known := strings.Fields("^ "+phrase+" $"), true
		for i := range len(said) - 1 {
			pair := [2]string{said[i], said[i+1]}
			known, seen[pair] = known && seen[pair], true
		}
		return known
	})
}
