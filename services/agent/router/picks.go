package router

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"pipit/services/agent/annotate"
	"pipit/services/agent/phrase"
	"pipit/services/agent/slots"
	"pipit/services/language/terms"
	"pipit/services/language/words"
)

// "The dentist one" picks one thing out of several that were made. It is brought into focus, and the request is read with "it" in its place.

// made lists the commands whose work still stands, the oldest first.
func (f Focus) made() (standing []Spoken) {
	for _, command := range f {
		standing = slices.DeleteFunc(standing, func(earlier Spoken) bool {
			mayBeMoved := command.Action == earlier.Action && command.Undo == nil && command.Subject == earlier.Subject
			return command.Ran && (mayBeMoved || earlier.Undo.Action == command.Action && reflect.DeepEqual(earlier.Undo.Params, command.Params))
		})
		if command.Undo != nil {
			standing = append(standing, command)
		}
	}
	return standing
}

// Without leaves out a command that has been taken back.
func (f Focus) Without(undone Spoken) Focus {
	return slices.DeleteFunc(slices.Clone(f), func(command Spoken) bool { return command.Undo != nil && reflect.DeepEqual(command.Undo, undone.Undo) })
}

// madeSeveral reports whether one command made several things, such as the items of a list.
func (s Spoken) madeSeveral() bool {
	return strings.Contains(fmt.Sprint(slices.Collect(maps.Values(s.Undo.Params))...), ", ")
}

// telling gives the words that could tell one thing from another.
func telling(said words.Sentence) terms.Terms {
	language := said.Language
	kept := slices.DeleteFunc(said.Texts(), func(word string) bool { return language.Empty[word] || language.NotInNames[word] })
	return terms.Of(strings.Join(kept, " "))
}

// spokenOf finds the one thing that was made with all of some words, or with the most of them.
func (q *request) spokenOf(said words.Sentence, all bool) (Spoken, bool) {
	wanted := telling(said)
	var found []Spoken
	most := 1
	if all {
		most = len(wanted)
	}
	for _, command := range q.Focus.made() {
		own := terms.Of(fmt.Sprintln(slices.Collect(maps.Values(command.Params))...) + q.thingOf(command))
		shared := len(slices.DeleteFunc(slices.Clone(wanted), func(term string) bool { return !slices.Contains(own, term) }))
		if shared > most {
			found, most = nil, shared
		}
		if shared == most {
			found = append(found, command)
		}
	}
	if len(found) != 1 {
		return Spoken{}, false
	}
	return found[0], true
}

// refocused is the request as if a command had only just been given.
func (q *request) refocused(command Spoken) *request {
	again := *q
	command.At = time.Now()
	again.Focus = q.Focus.Without(command).With(command)
	return &again
}

// counted finds "second", "last" or "other" among the things of one kind that the conversation has made.
func (x *reference) counted(word string) (Spoken, bool) {
	made := slices.DeleteFunc(x.Focus.made(), func(command Spoken) bool {
		return x.action == nil || !x.Action(command.Action).sharesThing(x.action) || command.Undo.Action == command.Action
	})
	place, _ := x.language.ReadOrdinal([]string{word})
	switch {
	case word == x.language.Last && len(made) > 1:
		place = len(made)
	case word == x.language.Other && len(made) == 2 && made[1].At.Equal(x.last.At), word == x.language.Other && len(made) == 1 && x.last.Undo == nil:
		place = 1
	case len(made) < 2:
		return Spoken{}, false
	}
	if place < 1 || place > len(made) {
		return Spoken{}, false
	}
	return made[place-1], true
}

// picked is for "the pasta one" and "the second one". Without the "one", as in "cancel the lunch", any other reading comes first.
func (x *reference) picked(withOne bool) []Decision {
	said := x.said
	for from := 1; from < len(said.Words) && len(said.Words) <= longestElliptical; from++ {
		for to := min(from+longestBareName+2, len(said.Words)); to > from+1 && (x.language.Determiners[said.Words[from].Text] || x.language.Pointers[said.Words[from].Text]); to-- {
			name := said.Slice(from+1, to)
			if x.language.Ones[said.Words[to-1].Text] != withOne || !withOne && !x.language.IsThing(name) {
				continue
			}
			command, ok := x.spokenOf(name, true)
			if !ok && withOne && len(name.Words) == 2 {
				command, ok = x.counted(name.Words[0].Text)
			}
			if !ok || command.madeSeveral() {
				continue
			}
			lead := said.Slice(0, from).Verbatim()
			if phrase.Covers("followUp", said.Slice(0, from)) && to < len(said.Words) && x.last.Reason == Correction {
				lead = x.language.Changing // "and the other one ten minutes earlier"
			}
			text := strings.Join([]string{lead, x.language.It, said.From(to).Verbatim()}, " ")
			if decisions := x.refocused(command).inFocus(x.language.Split(text)); decisions != nil && x.mayConcern(decisions[0], command) {
				return decisions
			}
		}
	}
	return nil
}

// mayConcern refuses a question for another plugin, since its "it" has then been taken for something else.
func (r *Router) mayConcern(decision Decision, picked Spoken) bool {
	action := r.Action(decision.Action)
	return action.Changes() || action.plugin() == r.Action(picked.Action).Plugin
}

// otherPerson is for "no, the other Sam", where just one more contact has that first name.
func (q *request) otherPerson(old Decision, said words.Sentence) (Decision, bool) {
	param := q.Action(old.Action).ParamOf(slots.Contact)
	name, _ := old.Params[param].(string)
	if _, asks := phrase.Within("theOther", said, longestElliptical); !asks || name == "" || phrase.Starts("dictates", said) {
		return Decision{}, false
	}
	first, _, _ := strings.Cut(name, " ")
	var others []string
	for _, contact := range q.contacts() {
		isGiven := strings.HasPrefix(strings.ToLower(name), strings.ToLower(contact)) // a choice may also have the number
		if sharedWords(contact, q.language.Split(first)) == 1 && !isGiven {
			others = append(others, contact)
		}
	}
	if len(others) != 1 {
		return Decision{}, false
	}
	return old.With(slots.Value{Param: param, Value: others[0]}), true
}

// converted is for "what is that in kilos", where a text has just one amount that a pattern can convert.
func (q *request) converted(text string, said words.Sentence) (found Decision, ok bool) {
	length, asks := phrase.After("whatIsThat", said)
	source := q.language.Split(text)
	for from := 0; asks && from < min(len(source.Words), annotate.MostWords); from++ {
		end := amountEnd(source, from)
		if end == from {
			continue
		}
		next, _ := q.Template(q.language.Split(source.Slice(from, end).Bare() + " " + said.From(length).Verbatim()))
		if ok || !next.Understood() {
			return Decision{}, false
		}
		found, ok, from = next.because(FollowUp), true, end
	}
	return found, ok
}

// amountEnd gives the index after a number and its unit, as in "11 stone 4", or else where it was to begin.
func amountEnd(text words.Sentence, from int) int {
	for unit := min(from+longestTime, len(text.Words)-1); unit > from; unit-- {
		_, isNumber := text.Language.ReadNumber(text.Slice(from, unit).Texts())
		if !isNumber || !words.KnownUnit(text.Slice(unit, unit+1)) || text.Language.NotInNames[text.Words[unit].Text] {
			continue
		}
		if _, goesOn := text.Language.ReadNumber(text.From(unit + 1).Texts()); goesOn {
			return len(text.Words)
		}
		return unit + 1
	}
	return from
}
