package router

import (
	"fmt"
	"maps"
	"slices"

	"pipit/services/agent/phrase"
	"pipit/services/agent/slots"
	"pipit/services/language/words"
)

// A request that seemed to stand by itself, and that no pattern covers, may lean on the focus after all.

// unlessAboutFocus gives the decisions for such a request.
// "Cancel the lunch" may name something of the focus, and "stop it soon" is not for a timer if the talk was of music.
func (q *request) unlessAboutFocus(said words.Sentence, own Decision) []Decision {
	x := q.referring(said)
	if own.Tier == TierTemplate && own.Reason != Hint {
		return []Decision{own}
	}
	if own.Reason != Examples || !slices.ContainsFunc(own.values, slots.Value.IsOpen) {
		if decisions := x.picked(false); decisions != nil && (own.Reason != Examples || decisions[0].Action == own.Action && hasAllOf(decisions[0], own)) {
			return decisions
		}
	}
	if item, ok := x.furtherItem(own); ok {
		return []Decision{item}
	}
	if _, pointsBack := phrase.Within("anotherOne", said, len(said.Words)); own.Reason == Hint && pointsBack && x.action != nil {
		own.Reason = Doubtful
	}
	if action := q.Action(own.Action); own.Reason == Examples && x.action != nil && action.Plugin != x.action.Plugin && x.mayMeanFocus(own) {
		own.Reason = Doubtful
	}
	return []Decision{own}
}

// mayMeanFocus reports that a request for another plugin's action has a pronoun where that action's subject should be, or removes what it does not name.
func (x *reference) mayMeanFocus(own Decision) bool {
	action := x.Action(own.Action)
	namesSubject := x.namesSubject(action)
	_, pointsBack := phrase.Within("pointsBack", x.said, len(x.said.Words))
	if !action.Changes() {
		return pointsBack && !namesSubject && !slices.ContainsFunc(own.values, slots.Value.IsOpen)
	}
	return x.hasLoosePronoun(own) || !namesSubject && x.removes(action) && !slices.ContainsFunc(own.values, slots.Value.IsOpen)
}

// hasLoosePronoun reports an "it" or a "the first one" straight after the verb, which no value of a decision holds.
func (x *reference) hasLoosePronoun(own Decision) bool {
	for at := phrase.PoliteStart(x.said) + 1; at < len(x.said.Words); at++ {
		word, isObject := x.said.Words[at].Text, at == phrase.PoliteStart(x.said)+1
		if word == x.language.It && isObject || x.language.Ones[word] && at > 1 && x.language.Determiners[x.said.Words[at-2].Text] {
			return !own.values.At(at).IsOpen()
		}
	}
	return false
}

// furtherItem is for what may go on a list after the last item: "and clean the gutters", "yogurt". Unless it is like that item, it is read back.
func (x *reference) furtherItem(own Decision) (Decision, bool) {
	param := x.action.itemParam()
	_, isItem := x.last.Params[param].(string)
	length, goesOn := phrase.Opening("followUp", x.said)
	rest := withoutTrailer(x.said.From(length))
	if own.Rule == onlyLikely && x.last.Ran && x.Action(own.Action).Plugin == x.action.plugin() && own.values.Has(slots.Text) {
		return x.withNamesOf(x.last, own, true).because(FollowUp), true // the talk was of that list
	}
	if !isItem || !x.last.Ran || len(rest.Words) == 0 || !slices.Contains([]Reason{Remark, NoTool}, own.Reason) {
		return Decision{}, false
	}
	if !goesOn && (len(rest.Words) > longestBareName || !x.language.IsThing(rest)) || phrase.Starts("aside", rest) {
		return Decision{}, false
	}
	next := x.last.With(slots.Value{Param: param, Value: rest.Bare()}).because(FollowUp)
	wasTask := slices.ContainsFunc(slices.Collect(maps.Values(x.last.Params)), func(value any) bool { return x.language.TaskLists[fmt.Sprint(value)] })
	if !goesOn && len(rest.Words) == len(x.said.Words) || own.Reason == NoTool && !wasTask {
		next.Reason = Doubtful
	}
	return next, true
}
