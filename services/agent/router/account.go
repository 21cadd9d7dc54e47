package router

import (
	"fmt"
	"slices"
	"strings"

	"pipit/services/agent/annotate"
	"pipit/services/agent/phrase"
	"pipit/services/agent/slots"
)

// Which words of a request are accounted for.

// unaccounted indexes the words that are in no value, and that the action is not known to go with.
func (x *reading) unaccounted() (unread []int) {
	own, params := x.router.learner.lexicon(x.action.Name), x.values.Params(x.Language)
	for at := range x.Read() {
		if !x.accounts(own, params, at) {
			unread = append(unread, at)
		}
	}
	return unread
}

func (x *reading) accounts(own lexicon, params map[string]any, at int) bool {
	language, word := x.Language, x.Words[at].Text
	if value := x.values.At(at); value.Slot != nil {
		// "Put it in the garage" adds no item called "it in the garage".
		beginsWithPronoun := language.Things[word] && value.To > at+1 && language.Prepositions[x.Words[at+1].Text] && !x.action.has(slots.Contact)
		if value.Slot.Open && at == value.From && (x.isTheOrder(at) || beginsWithPronoun) {
			return false
		}
		// Of two times that do not make one, only the longer is kept.
		return !value.Is(slots.When) || strings.Contains(fmt.Sprint(params[value.Param]), fmt.Sprint(value.Value))
	}
	keys := keysAt(x.Sentence, x.values, at)
	agrees := func(key string) bool {
		for name, value := range own.Implies[key] {
			if given := params[name]; given != nil && fmt.Sprint(given) != value {
				return false
			}
		}
		return true
	}
	switch {
	case x.Has(at, annotate.Reason) && x.action.Changes() && namesDay(x.Slice(at, at+1)):
		return !lacksDay(x.action, Decision{Params: params}) // "I work on Friday, so wake me at six"
	case x.Has(at, annotate.Polite|annotate.Reason|annotate.Idle):
		return true
	case x.isOtherChoice(params, at):
		return false
	case language.Counts(word):
		return x.mayPassOverCount(own, at)
	case language.Empty[word] && !strings.Contains(keys[0], " "):
		return true
	case x.Has(at, annotate.Purpose) && x.action.Changes() && !x.router.removes(x.action):
		return true // but the purpose of something that is to be removed says which one
	}
	// "Open the garage" has the words of "is the garage open".
	if x.action.isSmall() && !x.action.Changes() && at == phrase.PoliteStart(x.Sentence) && x.Orders(at) && !phrase.Starts("seeksAnswer", x.From(at)) {
		return own.Words[orderKey+word]
	}
	return slices.ContainsFunc(keys, func(key string) bool { return own.Words[key] }) && agrees(keys[0])
}

// isTheOrder reports the verb that says what to do, which is no part of a value: "switch" in "switch salt and pepper on the list".
func (x *reading) isTheOrder(at int) bool {
	value := x.values.At(at)
	if at != phrase.PoliteStart(x.Sentence) || x.Words[at].Quoted || x.Words[value.To-1].Pause && value.To < len(x.Words) {
		return false
	}
	takesObject := at+1 < value.To && x.Language.Determiners[x.Words[at+1].Text]
	return x.Orders(at) || takesObject
}

// isOtherChoice reports a word that names a value which its parameter was not given: "kitchen" where the room is the hall.
func (x *reading) isOtherChoice(params map[string]any, at int) bool {
	if at+1 < len(x.Words) && x.Language.Determiners[x.Words[at+1].Text] && x.Language.Prepositions[x.Words[at].Text] {
		return false // "on my phone"
	}
	other := false
	for name, slot := range x.action.slots {
		fromWords := slices.ContainsFunc(x.values, func(v slots.Value) bool { return v.Param == name && v.Slot != nil })
		if !fromWords || slot.Kind != slots.Choice && slot.Kind != slots.Switch {
			continue
		}
		if value, ok := slot.Parse(x.Slice(at, at+1)); ok && value == params[name] {
			return false
		} else if ok {
			other = true
		}
	}
	return other
}

// mayPassOverCount is for a number or a word of time that no value holds. No example excuses one, unless it gave a fixed value.
func (x *reading) mayPassOverCount(own lexicon, at int) bool {
	language, action, word := x.Language, x.action, x.Words[at].Text
	class := language.Class(word)
	isDay := language.Examples().Days[class]
	implied := own.Implies[keysAt(x.Sentence, x.values, at)[0]]
	switch {
	case language.Uncounted[word] && (at == 0 || at+1 == len(x.Words) || !language.Ones[x.Words[at+1].Text]), len(implied) > 0 && class != "#number" && class != "#span" && !isDay:
		return true
	case action.has(slots.Expression):
		return false
	case action.Changes():
		isItem := action.has(slots.Text) && !action.has(slots.When) && !action.has(slots.Contact)
		return isDay && isItem // an item "for Monday" is still an item
	}
	// The time is a good answer to "is it five yet", and the forecast to "will it reach 30 degrees".
	if !action.has(slots.When) || phrase.Begins("isItNow", x.Sentence) && !x.values.Has(slots.When) {
		return true
	}
	return !isDay && class != "#clock" && !x.values.At(at+1).Is(slots.When) && x.countsSomething(at)
}

// countsSomething reports whether a run of numbers has a telling word beside it, which must be accounted for in turn.
func (x *reading) countsSomething(at int) bool {
	for _, step := range []int{-1, 1} {
		beside := at
		for beside >= 0 && beside < len(x.Words) && x.Language.Counts(x.Words[beside].Text) {
			beside += step
		}
		if beside >= 0 && beside < len(x.Words) && !x.Language.Empty[x.Words[beside].Text] {
			return true
		}
	}
	return false
}

// unreadWords counts the unread words that are neither numbers nor times.
func (x *reading) unreadWords() (count int) {
	for _, at := range x.unread {
		if word := x.Words[at].Text; !x.Language.Counts(word) && !x.Language.Modifiers[word] {
			count++
		}
	}
	return count
}

// namesSubject reports whether the request has a word that hardly any but this action's plugin goes with.
func (x *reading) namesSubject() bool {
	subject := x.router.learner.lexicon(x.action.Name).Subject
	for at := range x.Read() {
		isSubject := slices.ContainsFunc(keysAt(x.Sentence, x.values, at), func(key string) bool { return subject[key] })
		if isSubject && !x.values.At(at).IsOpen() && !x.Language.Counts(x.Words[at].Text) {
			return true
		}
	}
	return false
}

// unreadRuns gives the unread words as they were written, neighbours together.
func (x *reading) unreadRuns() (runs []string) {
	for i := 0; i < len(x.unread); {
		from, to := x.unread[i], x.unread[i]+1
		// A small word between two is no reason to part them.
		for i++; i < len(x.unread) && x.unread[i] <= to+2 && !x.values.Hold(to, x.unread[i]); i++ {
			to = x.unread[i] + 1
		}
		if x.Language.Leads[x.Words[to-1].Text] && !slices.Contains(x.unread, to) { // "by" alone would tell the user little
			to = min(to+1, len(x.Words))
		}
		runs = append(runs, x.Slice(from, to).Bare())
	}
	return runs
}
