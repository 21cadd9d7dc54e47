package router

import (
	"fmt"
	"slices"
	"strings"

	"pipit/services/agent/pattern"
	"pipit/services/agent/slots"
	"pipit/services/language/words"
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
		return talk(TierTemplate, sentence.Language.Replies.Declined), true
	case Own("thanks").Covers(sentence):
		return talk(TierTemplate, sentence.Language.Replies.Welcome), true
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
			return !words.KnownUnit(said)
		default:
			return v.Slot.Kind == slots.Expression && len(match.Values) == 1 && !words.Calculation(said)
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
	return len(sentence.Words) == 0 || sentence.Language.Leads[sentence.Words[len(sentence.Words)-1].Text]
}
