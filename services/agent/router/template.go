package router

import (
	"slices"

	"pipit/services/agent/annotate"
	"pipit/services/agent/pattern"
	"pipit/services/agent/phrase"
	"pipit/services/agent/slots"
	"pipit/services/language/words"
)

const longestPoliteEnd = 8 // words

// Template gives the pattern that accounts for most of the sentence. It also knows what plainly asks for no tool.
func (r *Router) Template(sentence words.Sentence) (Decision, bool) {
	if phrase.Begins("summons", sentence) {
		return chat(TierTemplate, Emergency, sentence), true
	}
	if action, ok := r.asksWhetherDone(sentence); ok {
		asked := chat(TierTemplate, Whether, sentence)
		asked.About = action.Name
		return asked, true
	}
	if action, values := r.bestPattern(sentence, nil); action != nil {
		decision := action.decision(TierTemplate, sentence, wholeText(sentence, action.addressed(sentence, values)))
		candidate := &reading{Request: annotate.Request{Sentence: sentence}, router: r, action: action, values: decision.values}
		return candidate.judged(decision, patternRules), true
	}
	for _, row := range plainTalk {
		if row.holds(sentence) {
			return chat(TierTemplate, row.reason, sentence), true
		}
	}
	return Decision{}, false
}

// bestPattern tries the actions that are wanted, or all.
func (r *Router) bestPattern(sentence words.Sentence, wanted func(*Action) bool) (chosen *Action, values slots.Values) {
	starts, bestScore := commandStarts(sentence), 0
	for _, action := range r.actions {
		if wanted != nil && !wanted(action) {
			continue
		}
		if match, ok := bestMatch(action.patterns, sentence, starts); ok && (chosen == nil || match.Score > bestScore) {
			chosen, values, bestScore = action, match.Values, match.Score
		}
	}
	if chosen != nil && onlyLooksLike(chosen, sentence, values) {
		return nil, nil
	}
	return chosen, values
}

// bestMatch covers a sentence from one of its starts up to any closing politeness.
func bestMatch(patterns []*pattern.Pattern, sentence words.Sentence, starts []int) (best pattern.Match, found bool) {
	politeEnd := func(end int) bool {
		return end == len(sentence.Words) || len(sentence.Words)-end <= longestPoliteEnd && phrase.Covers("after", sentence.From(end))
	}
	for _, start := range starts {
		for _, candidate := range patterns {
			match, ok := candidate.MatchFrom(sentence, start, politeEnd)
			match.Score += start * pattern.LiteralScore
			if ok && (!found || match.Score > best.Score) && plausible(sentence, match.Values) {
				best, found = match, true
			}
		}
	}
	return best, found
}

// commandStarts lists where a command may begin, after more or less of a polite opening.
func commandStarts(sentence words.Sentence) (starts []int) {
	phrase.Named(sentence.Language, "before").MatchFrom(sentence, 0, func(end int) bool {
		starts = append(starts, end)
		return false
	})
	for _, start := range starts { // "I need to know what is…"
		if length, ok := phrase.Opening("wonders", sentence.From(start)); ok && phrase.Starts("asks", sentence.From(start+length)) {
			starts = append(starts, start+length)
		}
	}
	slices.Sort(starts)
	return slices.Compact(starts)
}

// plausible refuses a match that rests on a lone number being mathematics, as "what is 1984" would,
// on any word being a unit, as "how many people are in a team" would, or on a thing being a person.
func plausible(sentence words.Sentence, values slots.Values) bool {
	for _, value := range values {
		said := sentence.Slice(value.From, value.To)
		if value.Is(slots.Unit) && !words.KnownUnit(said) || value.Is(slots.Expression) && len(values) == 1 && !words.Calculation(said) {
			return false
		}
	}
	return !addressesNobody(sentence, values) && !isNoMessage(sentence, values)
}

// onlyLooksLike is for what merely has a command's words: "open the door", "phone bill" though not "phone Bill", "remind me where I parked".
func onlyLooksLike(action *Action, sentence words.Sentence, values slots.Values) bool {
	if phrase.Begins("looksLike", sentence) && slices.ContainsFunc(values, func(v slots.Value) bool { return v.Slot != nil && v.Slot.Open }) {
		return true
	}
	isNoun := phrase.Starts("compound", sentence) && !sentence.Capitalised(1)
	wantsAnswer := phrase.Begins("wantsAnswer", sentence) && !values.Has(slots.When) && !values.Has(slots.Contact)
	return action.Changes() && (isNoun || wantsAnswer)
}

// Whole reports whether a request could end here.
func (r *Router) Whole(sentence words.Sentence, last Decision) bool {
	action := r.Action(last.Action)
	return action != nil && last.Tier == TierTemplate && action.Missing(last.Params) == "" && !LeadsOn(sentence)
}

// LeadsOn reports whether the last word expects more, as "for" does.
func LeadsOn(sentence words.Sentence) bool {
	return len(sentence.Words) == 0 || sentence.Language.Leads[sentence.Words[len(sentence.Words)-1].Text]
}
