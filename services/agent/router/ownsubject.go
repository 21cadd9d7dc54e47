package router

import (
	"fmt"
	"slices"
	"strings"

	"pipit/services/agent/phrase"
	"pipit/services/agent/slots"
)

// A request that says what it is about keeps its own meaning, whatever came before and even if it has an "it" or a "that".

// weighed gives the decisions that lean on the focus, or nil if the request is better understood alone.
// Where only the classifier tells the two readings apart, a change is read back.
func (x *reference) weighed(leaning []Decision) []Decision {
	if len(leaning) != 1 || x.Action(leaning[0].Action) == nil && leaning[0].Reason != UnclearChange {
		return leaning
	}
	if leaning[0].Tier != TierClassifier && len(x.tellingWords()) == 0 && !x.standsAlone() {
		return leaning // and the classifier need not be loaded
	}
	own, ok := x.readAlone()
	if !ok {
		return leaning
	}
	if x.outweighs(own, leaning[0]) {
		return nil
	}
	action := x.Action(leaning[0].Action)
	if leaning[0].Reason == FollowUp && leaning[0].Tier == TierClassifier && action.Changes() && action.Plugin != x.Action(own.Action).Plugin {
		leaning[0].Reason = Doubtful
	}
	return leaning
}

func (x *reference) outweighs(own, leaning Decision) bool {
	action, other := x.Action(own.Action), x.Action(leaning.Action)
	mends := leaning.Reason != FollowUp
	switch {
	case other == action:
		return leaning.Reason != Correction && leaning.Reason != Undo && !hasAllOf(leaning, own)
	case mends && !action.Changes() && !phrase.Begins("asks", x.said): // "change it to batteries"
		return false
	case own.Reason == Pattern && !action.Changes(): // "what time is it"
		return true
	case leaning.Reason == Correction && other.Plugin == action.Plugin && action.Undo != nil && !leaning.EndsOpen(): // "no, an alarm for six"
		return false
	}
	return x.namesThing(action) && !x.namesThing(other) || x.readsMore(own, leaning)
}

// readAlone gives what the request means with no focus, if that is a whole command and nothing says that it goes on from another.
func (x *reference) readAlone() (Decision, bool) {
	goesOn := phrase.Starts("followUp", x.said) && !phrase.Starts("mayBeginAnew", x.said)
	if goesOn || endsInAsWell(x.said) || phrase.Is("howMuchIsIt", x.said) {
		return Decision{}, false
	}
	own := x.single(x.said)
	if own.Reason != Pattern && phrase.Begins("whenIsThat", x.said) {
		return Decision{}, false
	}
	return own, own.Understood() && x.Action(own.Action).Missing(own.Params) == "" && !slices.ContainsFunc(own.values, x.isPronoun)
}

// tellingWords gives the indexes of the words that could say what a request is about. "Cancel it" and "make it ten" have none.
func (x *reference) tellingWords() (found []int) {
	language, start := x.language, phrase.PoliteStart(x.said)
	for at := start; at < len(x.said.Words); at++ {
		word := x.said.Words[at].Text
		isOrder := at == start && language.Verbs[word]
		if !isOrder && !language.Empty[word] && !language.NotInNames[word] && !language.Counts(word) {
			found = append(found, at)
		}
	}
	return found
}

// readsMore reports whether the request's own action knows a word that the other could only pass over or take for a name,
// as the weather knows the "muggy" of "is it muggy", and whether no word tells the other way.
func (x *reference) readsMore(own, leaning Decision) bool {
	more := false
	for _, at := range x.tellingWords() {
		ownWords, otherWords := x.learner.lexicon(own.Action), x.learner.lexicon(leaning.Action)
		key := keysOf(x.language, x.said.Words[at].Text, "")[0]
		isTaken := x.takesAsName(leaning, x.said.Words[at].Text)
		ownKnows := ownWords.Words[key] && !own.values.At(at).IsOpen()
		if otherWords.Subject[key] && !isTaken && !ownKnows {
			return false
		}
		more = more || ownKnows && (isTaken || !otherWords.Words[key] || ownWords.Subject[key] && !otherWords.Subject[key])
	}
	return more
}

// takesAsName reports whether a name or free text of the decision has the word.
func (x *reference) takesAsName(decision Decision, word string) bool {
	for param, value := range decision.Params {
		slot := x.Action(decision.Action).Slot(param)
		if slot != nil && slot.Open && slices.Contains(x.language.Split(fmt.Sprint(value)).Texts(), word) {
			return true
		}
	}
	return false
}

// isPronoun is true of a value that may only stand for something else, as in "take it off the list" and "the newest one".
func (x *reference) isPronoun(value slots.Value) bool {
	if value.Typed() && value.To-value.From == 1 && value.To <= len(x.said.Words) {
		return x.isOne(x.said, value.From) && !x.standsAlone()
	}
	said := x.language.Split(fmt.Sprint(value.Value)).Texts()
	if !value.IsOpen() || len(said) == 0 {
		return false
	}
	last := said[len(said)-1]
	return x.language.Things[last] || x.language.Ones[last] || x.language.Pointers[last]
}

// hasAllOf reports whether a decision has every value of another, perhaps within a longer one, as "(60) minus 21" has "minus 21".
func hasAllOf(fuller, own Decision) bool {
	for name, value := range own.Params {
		if !strings.Contains(fmt.Sprint(fuller.Params[name]), fmt.Sprint(value)) {
			return false
		}
	}
	return true
}

// namesSubject reports whether the request has a word that hardly any but the action's requests have.
func (x *reference) namesSubject(action *Action) bool {
	subject := x.learner.lexicon(action.Name).Subject
	return slices.ContainsFunc(x.said.Texts(), func(word string) bool {
		return !x.language.Counts(word) && !x.language.Verbs[word] && subject[keysOf(x.language, word, "")[0]]
	})
}

// namesThing reports whether the request has the action's noun, such as "timer".
func (x *reference) namesThing(action *Action) bool {
	if action == nil {
		return false
	}
	thing := x.language.OneOf(action.thing())
	return slices.ContainsFunc(x.said.Texts(), func(word string) bool { return x.language.OneOf(word) == thing })
}
