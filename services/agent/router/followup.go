package router

import (
	"maps"
	"slices"
	"strings"

	"pipit/services/agent/phrase"
	"pipit/services/agent/slots"
	"pipit/services/language/words"
)

// Words that go on from a command, and make another like it.

// followedUp reads "and tomorrow?", "what about Oslo", "oh and bread, butter and two tins of tomatoes" and "another one for the sauce".
func (a *Action) followedUp(old Decision, said words.Sentence) (Decision, bool) {
	length, ok := phrase.Opening("followUp", said)
	rest := said.From(length)
	if a.Changes() && phrase.Starts("whatIsThat", said) {
		return Decision{}, false // a question changes nothing
	}
	if next, isAnother := a.another(old, rest, ok); isAnother {
		return next, true
	}
	alsoThis := endsInAsWell(said)
	isBareDay := a.mainTime(old.Params) != "" && words.PlainlyTime(said)
	pointsAtValue := !a.Changes() && len(said.Words) <= longestBareName && (a.language.Prepositions[said.Words[0].Text] || isBareDay) // "in stone?", "Friday?"
	picksOne := !a.Changes() && a.language.Determiners[said.Words[0].Text] && a.language.Ones[said.Words[len(said.Words)-1].Text]     // "the pasta one"
	if !ok && !alsoThis && !pointsAtValue && !picksOne || len(rest.Words) == 0 {
		return Decision{}, false
	}
	// Only items can go on as free text, and only where the words are neither an order nor a sentence.
	first, isItem := rest.Words[0].Text, a.Changes() && !a.has(slots.When) && !a.has(slots.Contact)
	if param := a.ParamOf(slots.Text); isItem && alsoThis && param != "" && strings.EqualFold(first, old.Opening) && len(withoutTrailer(rest).Words) > 1 {
		return old.With(slots.Value{Param: param, Value: withoutTrailer(rest).From(1).Bare()}), true // "add call the plumber too"
	}
	if a.language.Verbs[first] && len(rest.Words) > 1 {
		return Decision{}, false
	}
	if param := a.ParamOf(slots.Text); isItem && param != "" && words.IsListOfThings(withoutTrailer(rest)) {
		return old.With(slots.Value{Param: param, Value: withoutTrailer(rest).Bare()}), true
	}
	next, ok := a.changed(old, rest, names)
	if !ok || a.Changes() {
		return next, ok && next.Params[a.ParamOf(slots.Text)] == old.Params[a.ParamOf(slots.Text)] || ok && a.Slot(next.Latest).Kind == slots.Text && isItem
	}
	// A name and a time are two ways to pick what a question is about, so a new one replaces the other.
	replaced := map[string]string{slots.Name: slots.When, slots.When: slots.Name}[a.Slot(next.Latest).Kind]
	maps.DeleteFunc(next.Params, func(name string, _ any) bool { return a.Slot(name) != nil && a.Slot(name).Kind == replaced })
	return next, true
}

// endsInAsWell is true of "eggs too" and "eggs as well".
func endsInAsWell(said words.Sentence) bool {
	_, found := phrase.Within("asWell", said.From(max(len(said.Words)-2, 0)), 2)
	return found
}

// another reads a second thing of the same kind, which has a name and values of its own: "another one for the sauce, 25".
// After an "and", the two together need no such word: "and five for the beans".
func (a *Action) another(old Decision, said words.Sentence, goesOn bool) (Decision, bool) {
	length, isMarked := phrase.Opening("another", said)
	if !isMarked && !goesOn || a.Undo.GetAction() == "" || a.Undo.GetAction() == a.Name {
		return Decision{}, false
	}
	rest, label := withoutTrailer(said.From(length)), a.ParamOf(slots.Name)
	if len(rest.Words) > 0 && a.language.Root(rest.Words[0].Text) == a.language.Root(a.thing()) {
		rest = rest.From(1)
	} else if isMarked && phrase.Covers("moreOfIt", said.Slice(0, length)) && a.has(slots.Duration) && isAmount(rest) {
		return Decision{}, false // "add another three" is three minutes more
	}
	blank := old
	for name := range old.Params {
		if a.Said(name) && (name == label) != a.has(slots.Text) || slices.Contains(a.Schema.Required, name) {
			blank = blank.without(name)
		}
	}
	// One side of a cut may be the name, and the other the value. Either may be left out.
	for cut := range len(rest.Words) + 1 {
		for _, sides := range [][2]words.Sentence{{rest.Slice(0, cut), rest.From(cut)}, {rest.From(cut), rest.Slice(0, cut)}} {
			next, naming, giving := blank, sides[0], sides[1]
			value, hasValue := a.fitting(old, giving, typedValues)
			if hasValue {
				next = next.With(value)
			}
			name, hasName := a.nameIn(naming)
			if hasName {
				next = next.With(name)
			}
			if hasValue && hasName || isMarked && (hasValue || len(giving.Words) == 0) && (hasName || len(naming.Words) == 0) {
				return next, true
			}
		}
	}
	return Decision{}, false
}

func isAmount(said words.Sentence) bool {
	_, isNumber := said.Language.ReadNumber(said.Texts())
	return isNumber || isLength(said)
}

// nameIn reads "for the sauce" as what a thing is called, or "to ring Jo" as its text.
func (a *Action) nameIn(said words.Sentence) (slots.Value, bool) {
	length, ok := phrase.Opening("naming", said)
	param := a.ParamOf(slots.Text)
	if param == "" {
		param = a.ParamOf(slots.Name)
	}
	if !ok || param == "" || slices.ContainsFunc(said.Texts(), a.language.Counts) {
		return slots.Value{}, false
	}
	return slots.Value{Param: param, Slot: a.Slot(param)}.Spanning(said, length, len(said.Words))
}

// continued reads "plus 6" and "divide that by 3" after a sum.
func (a *Action) continued(sum string, said words.Sentence) (Decision, bool) {
	for worded, operator := range a.language.Factors {
		if phrase.Is(worded, said) {
			said = a.language.Split(operator)
		}
	}
	for _, operator := range a.language.Operators {
		if end, ok := phrase.After(operator, said); ok {
			operand := said.From(end)
			if at, ok := phrase.Within("afterOperand", operand, len(operand.Words)); ok && phrase.Covers("afterOperand", operand.From(at)) {
				operand = operand.Slice(0, at)
			}
			if len(operand.Words) > 2 && a.language.Articles[operand.Words[0].Text] && operand.Words[1].Text[0] <= '9' {
				operand = operand.From(1) // "a 20% tip"
			}
			param, whole := a.ParamOf(slots.Expression), a.language.Split("("+sum+") "+operator+" "+operand.Verbatim())
			value, ok := slots.Value{Param: param, Slot: a.Slot(param)}.Spanning(whole, 0, len(whole.Words))
			return Decision{Action: a.Name, Tier: TierTemplate}.With(value), ok
		}
	}
	return Decision{}, false
}
