package router

import (
	"fmt"
	"slices"

	"pipit/services/agent/phrase"
	"pipit/services/agent/slots"
	"pipit/services/language/words"
)

// latitude is what some words may be taken for. The less that an opening says, the less is assumed.
type latitude int

const (
	typedValues latitude = iota
	names
	freeText
)

const longestBareName = 3 // words

// Corrected reads "no, make it ten" and "sorry, at eight".
func (a *Action) Corrected(old Decision, said words.Sentence) (Decision, bool) {
	if length, ok := phrase.Opening("appends", said); ok && a.has(slots.Contact) {
		if next, ok := a.swapped(old, said.From(length)); ok {
			return next, true
		}
		return a.appended(old, said.From(length))
	}
	if next, ok := a.renamed(old, said); ok {
		return next, true
	}
	if next, ok := a.narrowed(old, said); ok {
		return next, true
	}
	if next, ok := a.exchanged(old, said); ok {
		return next, true
	}
	if length, ok := phrase.Opening("revise", said); ok {
		if next, ok := a.redrafted(old, said, length); ok {
			return next, true
		}
		if phrase.Covers("restyles", said.From(length)) {
			return Decision{}, false
		}
		if !a.Changes() && phrase.Begins("changes", said) && !a.has(slots.Unit) && !a.has(slots.Text) && !said.Capitalised(min(length, len(said.Words)-1)) {
			return a.changed(old, said.From(length), typedValues) // any words would do for a place, and these may be about an earlier change
		}
		if _, moves := phrase.Within("movesIt", said.Slice(0, length), length); moves {
			return a.changed(old, said.From(length), names) // what follows says when or where, and is no new text
		}
		next, ok := a.changed(old, said.From(length), freeText)
		if next.EndsOpen() && a.Slot(next.Latest).Kind == slots.Text && a.has(slots.When) && a.Undo != nil && !phrase.Starts("dictates", said.From(length-1)) {
			next.Reason = Doubtful // the words may be a time that cannot be read
		}
		return next, ok
	}
	if start, ok := phrase.Opening("notThat", said); ok { // "not pears, plums"
		for at := start + 1; at < min(len(said.Words), longestFragment+1); at++ {
			if phrase.Starts("movesIt", said.From(at)) { // "not Ana, send it to Jo"
				return a.Corrected(old, said.From(at))
			}
			lead, _ := phrase.Opening("iMeant", said.From(at))
			if next, ok := a.reworded(old, said.Slice(start, at), said.From(min(at+lead, len(said.Words)-1))); ok {
				return next, true
			}
		}
		if at := slices.IndexFunc(said.Words[1:], func(w words.Word) bool { return w.Pause }) + 1; at > 0 && at+1 < len(said.Words) {
			next, ok := a.changed(old, said.From(at+1), names)
			return next, ok && !a.language.Verbs[said.Words[at+1].Text]
		}
	}
	if next, ok := a.partlyRestated(old, said); ok {
		return next, true
	}
	if length, ok := phrase.Opening("objection", said); ok && length < len(said.Words) {
		if a.language.Prepositions[said.Words[length].Text] || said.Capitalised(length) || phrase.Covers("instead", said.From(len(said.Words)-1)) {
			return a.changed(old, said.From(length), names)
		}
		if more, restates := phrase.Opening("restates", said.From(length)); restates && length+more < len(said.Words) {
			return a.changed(old, said.From(length+more), typedValues) // "actually it's half past"
		}
		next, ok := a.changed(old, said.From(length), typedValues)
		if rest := withoutDeterminer(said.From(length)); !ok && (length > 1 || said.Words[0].Pause) && len(rest.Words) <= longestBareName && a.language.IsThing(rest) {
			next, ok = a.changed(old, rest, names) // "no sorry, photos"
			if a.Undo != nil {
				next.Reason = Doubtful // any word could stand there, and something would be taken back for it
			}
		}
		return next, ok
	}
	if at, ok := phrase.Within("isBetter", said, len(said.Words)); ok && at > 0 && phrase.Covers("isBetter", said.From(at)) {
		if next, ok := a.changed(old, phrase.Plain(said.Slice(0, at)), typedValues); ok {
			return next, true
		}
	}
	if length, restates := phrase.After("restates", said); restates && length < len(said.Words) && (a.Changes() || a.has(slots.Unit) || isLastOperand(said)) {
		return a.changed(old, said.From(length), typedValues)
	}
	if lead, _ := phrase.Opening("only", said); old.Params[a.mainTime(old.Params)] != nil && a.Changes() && words.PlainlyTime(withoutTrailer(said.From(lead))) {
		return a.changed(old, said.From(lead), typedValues) // "in the morning", "only on weekdays"
	}
	if phrase.Covers("instead", said.From(len(said.Words)-1)) {
		start, _ := phrase.After("tries", phrase.Plain(said))
		return a.changed(old, phrase.Plain(said).From(start), typedValues) // "do ten instead"
	}
	if len(said.Words) <= longestBareName && namesParam(a.ParamOf(slots.Name), said) && a.language.IsThing(said.From(len(said.Words)-2).Slice(0, 1)) {
		return a.changed(old, said, names) // "the hardware list"
	}
	return Decision{}, false
}

func withoutDeterminer(said words.Sentence) words.Sentence {
	if len(said.Words) > 1 && said.Language.Determiners[said.Words[0].Text] {
		return said.From(1)
	}
	return said
}

// redrafted reads new words for a message. They take the place of the clause that begins as they do, or after "say" of all of it.
func (a *Action) redrafted(old Decision, said words.Sentence, start int) (Decision, bool) {
	param, fresh := a.ParamOf(slots.Text), said.From(start)
	if last := len(fresh.Words) - 1; last > 0 && phrase.Covers("instead", fresh.From(last)) {
		fresh = fresh.Slice(0, last)
	}
	draft, _ := old.Meant().Params[param].(string)
	_, isValue := words.ReplaceValue(draft, fresh)
	_, swaps := phrase.Within("ratherThan", fresh, len(fresh.Words))
	if !a.has(slots.Contact) || draft == "" || len(fresh.Words) < 2 || isValue || swaps && len(fresh.Words) <= longestFragment {
		return Decision{}, false
	}
	for _, clause := range clauses(a.language.Split(draft))[1:] {
		if clause.Words[0].Text == fresh.Words[0].Text && !a.language.Empty[fresh.Words[0].Text] {
			return a.reworded(old, clause, fresh)
		}
	}
	value, ok := slots.Value{Param: param, Slot: a.Slot(param)}.Spanning(fresh, 0, len(fresh.Words))
	return old.With(value), ok && phrase.Covers("dictates", said.Slice(start-1, start))
}

// appended adds a sentence to a message.
func (a *Action) appended(old Decision, more words.Sentence) (Decision, bool) {
	param := a.ParamOf(slots.Text)
	draft, isText := old.Meant().Params[param].(string)
	if !isText || !a.has(slots.Contact) || len(more.Words) == 0 {
		return Decision{}, false
	}
	return old.With(slots.Value{Param: param, Value: a.language.Append(draft, more.Verbatim())}), true
}

// changed puts the words in place of the parameter that they fit best, or of two: "in Oslo on Friday".
func (a *Action) changed(old Decision, said words.Sentence, allowed latitude) (Decision, bool) {
	if next, ok := a.swapped(old, said); ok {
		return next, true
	}
	said = a.withOldHour(old, withoutOldValue(said))
	if old.Timing != "" && (!a.has(slots.Contact) || slices.ContainsFunc(said.Texts(), a.language.Counts) && len(said.Words) <= longestFragment) {
		return retimed(old, withoutTrailer(said))
	}
	// A number or a time mends one in the free text, and is never a new message or a person.
	param := a.textGiven(old.Params)
	draft, _ := old.Meant().Params[param].(string)
	mended, isValue := words.ReplaceValue(draft, withoutTrailer(said))
	isValue = isValue && draft != "" && a.Changes()
	if value, ok := a.fitting(old, said, typedValues); ok && (old.Params[value.Param] != nil || !isValue || mended == "") {
		// A lone number cannot be a whole new sum.
		sum, _ := old.Params[value.Param].(string)
		if value.Is(slots.Expression) && words.Calculation(a.language.Split(sum)) && !words.Calculation(a.language.Split(fmt.Sprint(value.Value))) {
			value.Value = mendedSum(sum, a.language.Split(fmt.Sprint(value.Value)), said)
		}
		return a.withFixedBy(said, a.withNumber(old, value)), value.Value != ""
	}
	if isValue {
		return old.With(slots.Value{Param: param, Value: mended}), mended != ""
	}
	name, isName := a.fitting(old, said, min(allowed, names))
	mayBeTwoValues := isName && name.Is(slots.Name) && a.language.Counts(said.Words[0].Text) // "two cups"
	if isName && !mayBeTwoValues {
		return old.With(name), true
	}
	for cut := 1; cut < min(len(said.Words), 8); cut++ {
		first, firstFits := a.fitting(old, said.Slice(0, cut), min(allowed, names))
		second, secondFits := a.fitting(old, said.From(cut), typedValues)
		if unit := withoutTrailer(said.From(cut)); !secondFits && a.has(slots.Unit) && words.KnownUnit(unit) { // "and in half a cup?"
			second, secondFits = a.fitting(old, unit, names)
		}
		if start := a.language.StartOf[second.Param]; secondFits && a.Slot(start) != nil && old.Params[start] != nil && !a.Slot(start).Open {
			first, firstFits = a.Slot(start).Answer(start, old.Params[start], said.Slice(0, cut), said) // "0 to 6"
		}
		if firstFits && secondFits && first.Param != second.Param && (!first.IsOpen() || first.Is(slots.Place) || a.has(slots.When) || a.Changes()) && (!a.Changes() || !second.Is(slots.Choice)) {
			return old.With(first).With(second), true
		}
	}
	if isName {
		return old.With(name), true
	}
	// Words that try to give a time are not new free text, even if they cannot be read.
	value, ok := a.fitting(old, said, allowed)
	triesTime := a.has(slots.When) && slices.ContainsFunc(said.Texts(), a.language.TimeWords.Has)
	return old.With(value), ok && !triesTime
}

// mendedSum puts a number in the place of the one that the words around it point to. It gives "" if they leave that open.
func mendedSum(sum string, number, said words.Sentence) string {
	whole := said.Language.Split(sum)
	_, isShare := phrase.Within("percent", said, len(said.Words))
	if at, ok := phrase.Within("percent", whole, len(whole.Words)); ok && isShare && at > 0 {
		return words.ReplaceLastNumber(whole.Slice(0, at).Verbatim(), number) + sum[whole.Words[at-1].End:]
	}
	if last := len(whole.Words) - 2; len(number.Words) > 1 && last > 0 && whole.Words[last].Text == number.Words[0].Text { // "minus 67"
		return words.ReplaceLastNumber(sum, number.From(1))
	}
	if isLastOperand(said) {
		return words.ReplaceLastNumber(sum, number)
	}
	mended, _ := words.ReplaceValue(sum, number)
	return mended
}

// withNumber is With, but a number that says enough by itself takes the place of what had no words: "put it on 30" after "louder".
func (a *Action) withNumber(old Decision, value slots.Value) Decision {
	next := old.With(value)
	if !value.Is(slots.Number) || old.Params[value.Param] != nil {
		return next
	}
	alone := next
	for name := range old.Params {
		if !a.Said(name) {
			alone = alone.without(name)
		}
	}
	if a.canSay(alone.Params) {
		return alone
	}
	return next
}

// withFixedBy sets what the patterns set after the last of some words, as they may after "percent".
func (a *Action) withFixedBy(said words.Sentence, decision Decision) Decision {
	for _, word := range said.From(len(withoutTrailer(said).Words)).Texts() {
		for _, value := range a.fixedBy(word) {
			decision.Params[value.Param] = value.Value
		}
	}
	return decision
}

// swapped reads "98, not 89" and "pears not apples", where the old words stand once in a value.
func (a *Action) swapped(old Decision, said words.Sentence) (Decision, bool) {
	for at := 1; at < len(said.Words)-1; at++ {
		length, ok := phrase.Opening("ratherThan", said.From(at))
		if !ok || at+length == len(said.Words) {
			continue
		}
		if next, ok := a.reworded(old, withoutTrailer(said.From(at+length)), said.Slice(0, at)); ok {
			return next, true
		}
	}
	return Decision{}, false
}

// withoutOldValue leaves "seven" of "seven, not six".
func withoutOldValue(said words.Sentence) words.Sentence {
	for at := max(len(said.Words)-4, 1); at < len(said.Words)-1; at++ {
		if phrase.Starts("ratherThan", said.From(at)) && (said.Words[at-1].Pause || said.Language.Counts(said.Words[at-1].Text)) {
			return said.Slice(0, at)
		}
	}
	return said
}

// fitting prefers a typed parameter to a name and that to free text, and among those one that was given before.
func (a *Action) fitting(old Decision, said words.Sentence, allowed latitude) (slots.Value, bool) {
	if len(said.Words) == 0 {
		return slots.Value{}, false
	}
	params := slices.DeleteFunc(a.Schema.Names(), func(name string) bool { return a.Slot(name) == nil })
	slices.SortStableFunc(params, func(one, other string) int { return a.unlikeliness(old, one, said) - a.unlikeliness(old, other, said) })
	var fits []slots.Value
	for _, name := range params {
		slot := a.Slot(name)
		// An optional name that was not given is a label, which any word would fit.
		isLabel := old.Params[name] == nil && slot.Kind != slots.Place && !a.replacesTime(old, name, said) && !namesParam(name, said)
		if slot.Open && (allowed == typedValues || isLabel) {
			continue
		}
		if slot.Kind == slots.Text && allowed == names {
			slot = slots.For(a.language, slots.Name, nil) // "and eggs"
			if len(said.Words) > 1 && a.language.Articles[said.Words[0].Text] {
				said = said.From(1)
			}
		}
		if value, ok := slot.Answer(name, old.Params[name], withoutTrailer(said), said); ok {
			fits = append(fits, value)
		}
	}
	if fits == nil {
		return slots.Value{}, false
	}
	// Of two parameters of one kind, one that no pattern has together with the others would be ignored.
	at := slices.IndexFunc(fits, func(v slots.Value) bool {
		return v.Slot.Kind == fits[0].Slot.Kind && (old.Params[v.Param] != nil || a.canSay(old.With(v).Params))
	})
	return fits[max(at, 0)], true
}

// unlikeliness ranks the parameters that some words might be for.
func (a *Action) unlikeliness(old Decision, name string, said words.Sentence) (rank int) {
	pointed := len(said.Words) > 1 && a.language.Prepositions[said.Words[0].Text] || namesParam(name, said)
	switch slot := a.Slot(name); {
	case a.language.PointsAt[said.Words[0].Text] == name && old.Params[name] != nil, said.Words[0].Quoted && slot.Kind == slots.Text:
		return -1 // "and in pounds"
	case slot.Kind == slots.Expression && old.Params[name] != nil && !a.requires(name) && isLastOperand(said):
		return -1 // "there are four of us"
	case slot.Kind == slots.When && a.has(slots.Duration) && isLength(said):
		rank = 6 // "make it an hour" is how long it lasts
	case a.replacesTime(old, name, said):
		rank = 3
	case slot.Kind == slots.Text:
		rank = 8
	case slot.Kind == slots.Name && !slices.Contains(a.Schema.Required, name) && !pointed:
		rank = 12 // "and eggs" is another item, not another list
	case slot.Open:
		rank = 4
	}
	switch {
	case old.Params[name] == nil && !a.Said(name):
		rank += 3
	case old.Params[name] == nil:
		rank += 2
	case name != old.Latest:
		rank++
	}
	return rank
}

func isLastOperand(said words.Sentence) bool {
	_, ok := phrase.Within("lastOperand", said, len(said.Words))
	return ok
}

func isLength(said words.Sentence) bool {
	_, ok := said.Language.ReadDuration(withoutTrailer(said).Texts())
	return ok
}

// replacesTime is for "and Easter?" after a question about a date.
func (a *Action) replacesTime(old Decision, name string, said words.Sentence) bool {
	asked := old.Params[name] != nil || old.Params[a.ParamOf(slots.When)] != nil
	return !a.Changes() && a.Slot(name).Kind == slots.Name && !a.language.Prepositions[said.Words[0].Text] && asked
}

// namesParam is for "the party list", where the parameter is called list.
func namesParam(param string, said words.Sentence) bool {
	said = withoutTrailer(said)
	return len(said.Words) > 1 && said.Words[len(said.Words)-1].Text == param
}

// commandIn leaves out the politeness and the trailer, but not a "percent", which a pattern may need.
func commandIn(said words.Sentence) words.Sentence {
	said = phrase.Plain(said)
	end := len(withoutTrailer(said).Words)
	unit, _ := phrase.Opening("percent", said.From(end))
	return said.Slice(0, end+unit)
}

// withoutTrailer leaves out "instead" and "please".
func withoutTrailer(said words.Sentence) words.Sentence {
	for at := max(len(said.Words)-4, 1); at < len(said.Words); at++ {
		_, endsNumber := said.Language.ReadNumber(said.Slice(at-1, at+1).Texts()) // "twenty one", "at one"
		isValue := said.Language.Ones[said.Words[at].Text] && (endsNumber || said.Language.Prepositions[said.Words[at-1].Text])
		if !isValue && phrase.Covers("trailer", said.From(at)) {
			return said.Slice(0, at)
		}
	}
	return said
}
