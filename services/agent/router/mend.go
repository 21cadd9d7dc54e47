package router

import (
	"fmt"
	"slices"
	"strings"

	"pipit/services/agent/phrase"
	"pipit/services/agent/slots"
	"pipit/services/language/words"
)

// Corrections that say which part of a command they are for.

// renamed reads "call it gym".
func (a *Action) renamed(old Decision, said words.Sentence) (Decision, bool) {
	length, ok := phrase.After("renames", said)
	at := slices.IndexFunc(a.language.TitleParams, func(name string) bool { return a.Slot(name) != nil })
	if !ok || at < 0 || !a.Changes() || length == len(said.Words) {
		return Decision{}, false
	}
	if length+1 < len(said.Words) && said.Words[length].Text == a.thing() { // "call that alarm gym"
		length++
	}
	for name := range old.Params {
		if slot := a.Slot(name); slot != nil && slot.Open && !a.requires(name) {
			old = old.without(name) // the other parts of the old name
		}
	}
	return old.With(slots.Value{Param: a.language.TitleParams[at], Value: withoutTrailer(said.From(length)).Bare()}), true
}

// narrowed reads "only until Sunday" and "not Fridays" after a command that repeats.
func (a *Action) narrowed(old Decision, said words.Sentence) (Decision, bool) {
	param := a.mainTime(old.Params)
	earlier, _ := old.Params[param].(string)
	start, ok := phrase.After("narrows", said)
	if !ok || earlier == "" || !a.Changes() {
		return Decision{}, false
	}
	kept, limit := a.language.Split(earlier), withoutTrailer(said.From(start))
	text := a.language.Except + " " + limit.Bare()
	if _, excepts := phrase.Within("leavesOut", said.Slice(0, start), start); !excepts {
		text = a.language.Until + " " + limit.Bare()
		if at, ends := phrase.Within("until", kept, len(kept.Words)); ends {
			kept = kept.Slice(0, at)
		}
	}
	text = kept.Bare() + " " + text
	moment, ok := a.language.ReadTime(text)
	return old.With(slots.Value{Param: param, Value: text}), ok && moment.Repeat.Unit != 0
}

// exchanged reads "change blue to green".
func (a *Action) exchanged(old Decision, said words.Sentence) (Decision, bool) {
	start, ok := phrase.After("exchanges", said)
	for at := start + 1; ok && at < len(said.Words)-1 && a.itemParam() == ""; at++ {
		if !phrase.Starts("exchangesFor", said.From(at)) {
			continue
		}
		if next, ok := a.reworded(old, said.Slice(start, at), withoutTrailer(said.From(at+1))); ok {
			return next, true
		}
	}
	return Decision{}, false
}

// partlyRestated reads "Sunday, not Saturday" and "sorry, level 4", where the old words show which part of a value is meant.
func (a *Action) partlyRestated(old Decision, said words.Sentence) (Decision, bool) {
	objection, _ := phrase.Opening("objection", said)
	restatement, _ := phrase.Opening("restates", said.From(objection))
	said = withoutTrailer(said.From(objection + restatement))
	if len(said.Words) < 2 || len(said.Words) > longestFragment || phrase.Starts("aside", said) {
		return Decision{}, false
	}
	if next, ok := a.swapped(old, said); ok {
		return next, true
	}
	if fresh := withoutOldValue(said); len(fresh.Words) < len(said.Words) && a.mainTime(old.Params) != "" && words.PlainlyTime(fresh) {
		return a.changed(old, fresh, typedValues) // "Saturdays, not Sundays"
	}
	param := a.textGiven(old.Params)
	text, _ := old.Meant().Params[param].(string)
	mended, ok := words.ReplaceFigure(text, said)
	return old.With(slots.Value{Param: param, Value: mended}), ok && objection+restatement > 0 && a.Changes()
}

// withOldHour completes "half past" with the hour that was given before.
func (a *Action) withOldHour(old Decision, said words.Sentence) words.Sentence {
	earlier, _ := old.Params[a.mainTime(old.Params)].(string)
	moment, _ := a.language.ReadTime(earlier)
	if !moment.NamesHour() || !phrase.Covers("minutesPast", withoutTrailer(said)) {
		return said
	}
	return a.language.Split(fmt.Sprint(withoutTrailer(said).Bare(), " ", (moment.Hour()+11)%12+1))
}

// reworded puts new words in the place of old ones that stand once in a value.
func (a *Action) reworded(old Decision, was, now words.Sentence) (Decision, bool) {
	leads := func(said words.Sentence) bool {
		return a.language.Determiners[said.Words[0].Text] || a.language.Prepositions[said.Words[0].Text]
	}
	if len(now.Words) > 1 && len(was.Words) > 0 && leads(now) && !leads(was) {
		now = now.From(1) // "not chicken, the beef", "to Tom, not Jo"
	}
	if len(was.Words) == 1 && a.language.Counts(was.Words[0].Text) && len(now.Words) == 2 && strings.Contains(fmt.Sprint(old.Params), now.Words[0].Text+" "+was.Bare()) {
		now = now.From(1) // "level 5, not 4"
	}
	now = withoutTrailer(now)
	for _, name := range a.Schema.Names() {
		text, isText := old.Meant().Params[name].(string)
		if !isText || a.Slot(name) == nil || len(was.Words) == 0 {
			continue
		}
		if mended, once := words.ReplaceWords(text, was, now); once {
			whole := a.language.Split(mended)
			if value, ok := (slots.Value{Param: name, Slot: a.Slot(name)}).Spanning(whole, 0, len(whole.Words)); ok {
				next := old.With(value)
				next.last = nil // the words that were said are not its end
				return next, true
			}
		}
	}
	return Decision{}, false
}

// retimed moves a command that is for later. One that is for a while has run already, and cannot be mended.
func retimed(old Decision, said words.Sentence) (Decision, bool) {
	language := said.Language
	earlier, isTime := language.ReadTime(old.Timing)
	if !isTime || phrase.Starts("lasting", language.Split(old.Timing)) {
		return Decision{}, false
	}
	if _, isTime = language.ReadTime(said.Bare()); isTime && (!earlier.IsExact() || words.PlainlyTime(said)) {
		old.Timing = language.ReviseTime(old.Timing, said.Bare())
	} else {
		old.Timing, _ = words.ReplaceValue(old.Timing, said)
	}
	old.last = nil
	return old, old.Timing != ""
}
