package router

import (
	"maps"
	"math"
	"slices"

	"pipit/services/agent/slots"
	"pipit/services/language/words"
)

// What some words may be taken for. The less that an opening says, the less is assumed.
type latitude int

const (
	typedValues latitude = iota
	names
	freeText
)

// Corrected reads "no, make it ten" and "sorry, at eight".
func (a *Action) Corrected(old Decision, said words.Sentence) (Decision, bool) {
	if length, ok := Own("revise").Opening(said); ok {
		return changed(a, old, said.From(length), freeText)
	}
	if starts("notThat", said) { // "not pears, plums"
		if at := slices.IndexFunc(said.Words, func(w words.Word) bool { return w.Pause }); at > 0 && at+1 < len(said.Words) {
			return changed(a, old, said.From(at+1), names)
		}
	}
	if length, ok := Own("objection").Opening(said); ok && length < len(said.Words) {
		if said.Language.Prepositions[said.Words[length].Text] || said.Capitalised(length) {
			return changed(a, old, said.From(length), names)
		}
		return changed(a, old, said.From(length), typedValues)
	}
	return Decision{}, false
}

// changed puts the words in place of the parameter that they fit best, or of two: "in Oslo on Friday".
func changed(action *Action, old Decision, said words.Sentence, allowed latitude) (Decision, bool) {
	if value, ok := fitting(action, old, said, min(allowed, names)); ok {
		return old.With(value), true
	}
	for cut := 1; cut < min(len(said.Words), 8); cut++ {
		first, firstFits := fitting(action, old, said.Slice(0, cut), min(allowed, names))
		second, secondFits := fitting(action, old, said.From(cut), typedValues)
		if firstFits && secondFits && first.Param != second.Param && (!action.Changes() || second.Slot.Kind != slots.Choice) {
			return old.With(first).With(second), true
		}
	}
	value, ok := fitting(action, old, said, allowed)
	return old.With(value), ok && !mentionsTime(action, said)
}

// fitting prefers a typed parameter to a name and that to free text, and among those one that was given before.
func fitting(action *Action, old Decision, said words.Sentence, allowed latitude) (slots.Value, bool) {
	// "And Easter?" after a question about a date.
	replacesTime := func(name string) bool {
		return !action.Changes() && action.Slot(name).Kind == slots.Name && len(said.Words) > 0 && !said.Language.Prepositions[said.Words[0].Text] &&
			slices.ContainsFunc(action.Schema.Names(), func(other string) bool {
				return old.Params[other] != nil && action.Slot(other) != nil && (other == name || action.Slot(other).Kind == slots.When)
			})
	}
	rank := func(name string) int {
		rank := 0
		if slot := action.Slot(name); replacesTime(name) {
			rank = 3
		} else if slot.Kind == slots.Text {
			rank = 8
		} else if slot.Kind == slots.Name && !slices.Contains(action.Schema.Required, name) && !pointsTo(name, said) {
			rank = 12 // "and eggs" is another item, not another list
		} else if slot.Open {
			rank = 4
		}
		switch {
		case old.Params[name] == nil && !action.Said(name):
			rank += 3
		case old.Params[name] == nil:
			rank += 2
		case name != old.Latest:
			rank++
		}
		return rank
	}
	params := slices.DeleteFunc(action.Schema.Names(), func(name string) bool { return action.Slot(name) == nil })
	slices.SortStableFunc(params, func(a, b string) int { return rank(a) - rank(b) })
	for _, name := range params {
		slot := action.Slot(name)
		// An optional name that was not given is a label, which any word would fit.
		if slot.Open && (allowed == typedValues || old.Params[name] == nil && slot.Kind != slots.Place && !replacesTime(name)) {
			continue
		}
		if slot.Kind == slots.Text && allowed == names {
			slot = slots.For(words.English(), slots.Name, nil) // "and eggs"
			if len(said.Words) > 1 && said.Language.Articles[said.Words[0].Text] {
				said = said.From(1)
			}
		}
		if value, ok := Read(name, slot, old.Params[name], said); ok {
			return value, true
		}
	}
	return slots.Value{}, false
}

// pointsTo reports whether some words single out a name: "to the other one", "the party list".
func pointsTo(param string, said words.Sentence) bool {
	return len(said.Words) > 1 && (said.Language.Prepositions[said.Words[0].Text] || said.Words[len(said.Words)-1].Text == param)
}

// Read takes an answer such as "for ten minutes, please" as a value, in the light of the one that it replaces.
func Read(param string, slot *slots.Slot, old any, said words.Sentence) (slots.Value, bool) {
	end := len(said.Words)
	for at := max(end-4, 1); at < end && slot.Kind != slots.Text; at++ {
		if Own("trailer").Covers(said.From(at)) {
			end = at
		}
	}
	for start := 0; start < min(end, 2) && (start == 0 || said.Language.Prepositions[said.Words[0].Text]); start++ {
		if slot.Reach(said, start) < end {
			continue
		}
		own := said.Slice(start, end)
		value, ok := slot.Parse(own)
		count, isNumber := said.Language.ReadNumber(own.Texts())
		switch earlier, _ := old.(string); {
		case slot.Kind == slots.Duration && isNumber && count > 0:
			value, ok = math.Round(count*unitOf(old)), true
		case slot.Kind == slots.When && earlier != "" && Own("halfOfDay").Covers(own):
			value, ok = said.Language.InHalfOfDay(earlier, own.Bare())
		case slot.Kind == slots.When && ok && earlier != "":
			value = said.Language.ReviseTime(earlier, value.(string))
		case slot.Open && slot.Kind != slots.Text && slot.Kind != slots.Contact && isNumber:
			ok = false
		}
		if ok {
			return slots.Value{Param: param, Slot: slot, Value: value}, true
		}
	}
	return slots.Value{}, false
}

// unitOf gives the seconds in the unit that a length was most likely said in; minutes if there was none.
func unitOf(old any) float64 {
	seconds, given := old.(float64)
	switch {
	case given && math.Mod(seconds, 3600) == 0:
		return 3600
	case given && math.Mod(seconds, 60) != 0 && seconds < 100:
		return 1
	}
	return 60
}

// pickedAnew is for a question. A name and a time are two ways to pick what it is about, so a new one replaces the other.
func pickedAnew(action *Action, next Decision) Decision {
	other := map[string]string{slots.Name: slots.When, slots.When: slots.Name}[action.Slot(next.Latest).Kind]
	maps.DeleteFunc(next.Params, func(name string, _ any) bool {
		return !action.Changes() && action.Slot(name) != nil && action.Slot(name).Kind == other
	})
	return next
}

// FollowedUp reads "and tomorrow?" and "what about Oslo".
func (a *Action) FollowedUp(old Decision, said words.Sentence) (Decision, bool) {
	if length, ok := Own("followUp").Opening(said); ok {
		if next, ok := changed(a, old, said.From(length), names); ok {
			return pickedAnew(a, next), true
		}
	}
	return Decision{}, false
}

// Continued reads "plus 6" and "divide that by 3" after a sum.
func (a *Action) Continued(old Decision, said words.Sentence) (Decision, bool) {
	var param string
	for name := range old.Params {
		param = name
	}
	sum, _ := old.Params[param].(string)
	if len(old.Params) != 1 || a.Slot(param) == nil || a.Slot(param).Kind != slots.Expression {
		return Decision{}, false
	}
	said = unadorned(said)
	for _, operator := range said.Language.Operators {
		if length, ok := Own(operator).Opening(said); ok {
			value, ok := a.Slot(param).Parse(said.Language.Split("(" + sum + ") " + operator + " " + said.From(length).Verbatim()))
			return old.With(slots.Value{Param: param, Slot: a.Slot(param), Value: value}), ok
		}
	}
	return Decision{}, false
}

// retracted reads a command that corrects itself: "set a timer for ten minutes, no wait, fifteen".
func (r *Router) retracted(sentence words.Sentence) (Decision, bool) {
	for at := 2; at < min(len(sentence.Words)-1, longestCompound); at++ {
		length, ok := Own("retraction").Opening(sentence.From(at))
		if !ok {
			continue
		}
		first, _ := r.Template(sentence.Slice(0, at))
		if action := r.Action(first.Action); action != nil && action.Missing(first.Params) == "" && (first.last == nil || first.last.Slot.Kind != slots.Text) {
			return changed(action, first, sentence.From(at+length), names)
		}
	}
	return Decision{}, false
}

// mentionsTime is for words that try to give a time, and so are not new free text even if they cannot be read.
func mentionsTime(action *Action, said words.Sentence) bool {
	return action.has(slots.When) && slices.ContainsFunc(said.Words, func(w words.Word) bool { return said.Language.TimeWords[w.Text] })
}
