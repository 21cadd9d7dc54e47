package router

import (
	"pipit/services/agent/annotate"
	"pipit/services/agent/phrase"
	"pipit/services/agent/slots"
	"pipit/services/language/words"
)

// timed reads a change that a pattern covers, followed by when or for how long: "put the phone on vibrate for an hour".
func (r *Router) timed(sentence words.Sentence, wanted func(*Action) bool) (Decision, bool) {
	said := withoutTrailer(sentence)
	for at := max(len(said.Words)-longestTime-1, 1); at < len(said.Words)-1 && len(said.Words) <= annotate.MostWords; at++ {
		head, timing := said.Slice(0, at), said.From(at)
		reason, ok := timingOf(timing)
		if !ok {
			continue
		}
		action, values := r.bestPattern(head, wanted)
		if !action.Changes() || action.has(slots.When) || action.has(slots.Duration) || action.unfilledText(nil) != "" {
			continue
		}
		decision := action.decision(TierTemplate, head, values).because(reason)
		decision.Timing = timing.Bare()
		return decision, action.Missing(decision.Params) == ""
	}
	return Decision{}, false
}

// timingOf tells "at ten" and "in an hour" from "for an hour" and "until ten".
func timingOf(said words.Sentence) (Reason, bool) {
	reason, moment := Later, said
	if lead, lasts := phrase.Opening("lasting", said); lasts {
		reason, moment = ForAWhile, said.From(lead)
	} else if !phrase.Starts("delay", said) && !phrase.Starts("at", said) {
		return "", false
	}
	read, isTime := said.Language.ReadTime(moment.Bare())
	isLengthOrEnd := reason == Later || read.IsExact() || phrase.Starts("until", said)
	return reason, isTime && read.HasClock() && isLengthOrEnd
}
