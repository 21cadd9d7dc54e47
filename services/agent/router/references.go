package router

import (
	"fmt"
	"slices"

	"pipit/services/agent/phrase"
	"pipit/services/agent/slots"
	"pipit/services/language/terms"
	"pipit/services/language/words"
)

// The ways of leaning on the focus that focus.go lists, other than by a pronoun.

// talk goes on from a turn that ran no tool: "guess", "look it up", "another one".
func (x *reference) talk() (Decision, bool) {
	if phrase.Is("sayAgain", x.said) {
		return chat(TierTemplate, SayAgain, x.said), true
	}
	wrote := x.last.Reason == Write || x.last.Reason == WriteMore
	if wrote && phrase.Begins("moreWriting", x.said) && !x.standsAlone() && !hasHazard(x.said, x.language.Examples().Hazards) {
		return chat(TierTemplate, WriteMore, x.said), true
	}
	if !slices.Contains([]Reason{General, Guess, Health, Personal, Live}, x.last.Reason) {
		return Decision{}, false
	}
	asked := x.last.Decision
	switch {
	case phrase.Is("lookUp", x.said):
		return asked.because(LookUp), true
	case phrase.Is("guess", x.said) && asked.Reason == General:
		return asked.because(Guess), true
	}
	return asked, phrase.Is("guess", x.said) // what could not be guessed still cannot
}

// plainCorrection is for "make it ten", which can be nothing else. A question since the change does not come between.
func (x *reference) plainCorrection() (Decision, bool) {
	if x.action == nil || !phrase.Begins("changes", x.said) && !phrase.Begins("renames", x.said) {
		return Decision{}, false
	}
	changed := x.lastChange()
	if before := len(x.Focus) - 2; before >= 0 && x.Focus[before].ChangesBack && x.Focus[before].At.Equal(changed.At) {
		changed = x.Focus[before] // "make it two hours" moves the end of what is for a while
	}
	next, ok := x.corrected(changed)
	if !ok && x.last.Timing != "" { // the number is for the time, and must not become another value
		return chat(TierTemplate, UnclearChange, x.said), true
	}
	return next, ok
}

// lastChange is the last command or, if that only asked about a kind of thing, the one before it that changed such a thing.
// After a question about one thing by name, it is no change to another.
func (x *reference) lastChange() Spoken {
	askedOfOne := x.askedByName() && !x.last.Moment.IsZero()
	for _, command := range slices.Backward(x.Focus) {
		earlier := x.Action(command.Action)
		asksOfOther := askedOfOne && !command.Moment.IsZero() && !command.Moment.Equal(x.last.Moment)
		isPassedOver := earlier.Changes() && !x.action.Changes() && x.removes(earlier)
		if earlier.Changes() && earlier.Plugin == x.action.Plugin && earlier.sharesThing(x.action) && !isPassedOver && !asksOfOther {
			return command
		}
	}
	return x.last
}

// askedByName reports whether the last command was a question that named its thing.
func (x *reference) askedByName() bool {
	for param := range x.last.Params {
		if slot := x.action.Slot(param); slot != nil && slot.Open {
			return !x.action.Changes()
		}
	}
	return false
}

func (x *reference) correction() (Decision, bool) {
	if x.action == nil || x.standsAlone() {
		return Decision{}, false
	}
	next, ok := x.corrected(x.last)
	if ok && next.EndsOpen() { // any words would do for that, so another reading comes first: "put that in Spanish"
		own := x.classify(x.said)
		ok = !own.Understood() || x.Action(own.Action).Plugin == x.action.Plugin && x.action.Changes() || own.Action == x.last.Action
	}
	return next, ok
}

func (x *reference) corrected(old Spoken) (Decision, bool) {
	// After things were listed, "change that to five" is for one of them, and no new question.
	if listing := x.Action(old.Action); !listing.Changes() && phrase.Begins("alters", x.said) && slices.ContainsFunc(x.actions, func(a *Action) bool {
		return a.Undo != nil && a.Plugin == listing.Plugin && a.sharesThing(listing)
	}) {
		return Decision{}, false
	}
	old.Decision, old.last = old.because(Correction), nil
	next, ok := x.Action(old.Action).Corrected(old.Decision, x.said)
	if old.Undo != nil {
		next.Replaces = &old
	}
	if ok && old.Undo != nil && old.madeSeveral() && next.Latest == x.Action(old.Action).itemParam() {
		oldItems, newItems := telling(x.language.Split(x.textOf(old))), terms.Of(fmt.Sprint(next.Params[next.Latest]))
		keepsAny := slices.ContainsFunc(oldItems, func(item string) bool { return slices.Contains(newItems, item) })
		if !keepsAny {
			next.Reason = Doubtful // the new item may be meant for just one of the old
		}
	}
	return next, ok
}

// instead is for a whole command that takes the place of the last: "set an alarm for seven instead", "text her instead".
func (x *reference) instead() (Decision, bool) {
	end := len(x.said.Words) - 1
	last := x.Focus[len(x.Focus)-1] // a draft that was withdrawn has no time
	if end == 0 || !phrase.Covers("instead", x.said.From(end)) || x.Action(last.Action) == nil {
		return Decision{}, false
	}
	start, _ := phrase.Opening("iWill", x.said.Slice(0, end))
	next, templated := x.Template(x.said.Slice(start, end))
	if found := x.hintsFor(x.said.Slice(0, end), false); !templated && found != nil && found[0].Action == last.Action {
		next = found[0]
	}
	if !next.Understood() {
		return Decision{}, false
	}
	action, earlier := x.Action(next.Action), x.Action(last.Action)
	draft := last.Meant().Params[earlier.unfilledText(nil)]
	if lacking := action.unfilledText(next.Params); lacking != "" && draft != nil && action.has(slots.Contact) && earlier.has(slots.Contact) {
		next = next.With(slots.Value{Param: lacking, Value: draft})
	}
	for _, command := range x.Focus {
		if command.Action == next.Action && command.Undo != nil && x.action != nil && action.sharesThing(x.action) {
			next.Replaces = &command
		} else if action.Undo.GetAction() == command.Action {
			next.Replaces = nil // it may be gone already
		}
	}
	if next.Replaces == nil && action.Undo != nil && action.sharesThing(earlier) {
		next.Reason, next.Unread = Unread, x.said.From(end).Texts()
		return next, true
	}
	return next.because(Correction), true
}

func (x *reference) otherPerson() (Decision, bool) {
	if x.action == nil {
		return Decision{}, false
	}
	next, ok := x.request.otherPerson(x.last.Decision, x.said)
	return next.because(Correction), ok
}

// restated is for a fact that has changed since it was kept: "scratch that, the key is in the shed", "it's in the shed now".
func (x *reference) restated() (Decision, bool) {
	if x.action == nil {
		return Decision{}, false
	}
	kept := x.lastChange()
	param := x.Action(kept.Action).itemParam()
	fact := x.language.Split(x.textOf(kept))
	verb, isFact := phrase.Within("finiteVerb", fact, longestElliptical)
	_, changes := phrase.Within("hasChanged", x.said, len(x.said.Words))
	if param == "" || kept.Undo == nil || !isFact || verb == 0 || !changes || slices.ContainsFunc(clauses(x.said), x.isCommand) {
		return Decision{}, false
	}
	subject := fact.Slice(0, verb)
	for _, clause := range slices.Backward(clauses(x.said)) {
		start, ok := afterSubject(phrase.Plain(clause), subject)
		if !ok {
			continue
		}
		rest := withoutTrailer(phrase.Plain(clause).From(start))
		if mended, _ := words.ReplaceValue(fact.Source, rest); mended == "" && len(rest.Words) > 0 { // a number alone mends its like
			next := Decision{Action: kept.Action, Tier: TierTemplate, Reason: Correction, Replaces: &kept}
			return next.With(slots.Value{Param: param, Value: fact.Slice(0, verb+1).Bare() + " " + rest.Bare()}), true
		}
	}
	return Decision{}, false
}

// afterSubject gives the index after the verb of a statement that begins with "it is", or with the end of a known subject.
func afterSubject(clause, subject words.Sentence) (int, bool) {
	if length, ok := phrase.Opening("itIs", clause); ok {
		return length, true
	}
	verb, ok := phrase.Within("finiteVerb", clause, len(subject.Words)+1)
	own := telling(clause.Slice(0, verb))
	return verb + 1, ok && len(own) > 0 && telling(subject).Cover(own)
}

// amount is for "what is that in stone" after a note or an entry that has an amount in it.
func (x *reference) amount() (Decision, bool) {
	return x.converted(x.textOf(x.last), x.said)
}

// reply is for "say that I am on my way" after messages were read, or after a draft was turned down.
func (x *reference) reply() (Decision, bool) {
	length, dictates := phrase.Opening("dictates", x.said)
	if end, replies := phrase.After("replies", x.said); replies && !x.standsAlone() && !phrase.Starts("towards", x.said.From(end)) {
		length, dictates = end, true
	}
	if !dictates || length == len(x.said.Words) || phrase.Is("sayAgain", x.said) || phrase.Starts("aloud", x.said.From(length)) {
		return Decision{}, false
	}
	if last := x.Focus[len(x.Focus)-1]; !last.Ran && x.Action(last.Action).has(slots.Contact) && x.Action(last.Action).has(slots.Text) {
		next, ok := x.Action(last.Action).Corrected(last.Decision, x.said)
		return next.because(Correction), ok
	}
	if x.action.Changes() || !x.action.has(slots.Contact) {
		return Decision{}, false
	}
	if plain, templated := x.Template(x.said); templated && (plain.values.Has(slots.Contact) || !x.Action(plain.Action).Changes()) {
		return Decision{}, false
	}
	next, ok := x.withinPlugin(x.action.Plugin, x.language.Replying+" "+x.said.From(length).Verbatim(), false)
	return next.because(FollowUp), ok
}

// whatIsLeft goes to the action that lists the things last spoken of.
func (x *reference) whatIsLeft() (Decision, bool) {
	if x.action == nil || !phrase.Is("whatIsLeft", x.said) {
		return Decision{}, false
	}
	for _, action := range x.actions {
		if action.Plugin == x.action.Plugin && !action.Changes() && action.sharesThing(x.action) && action.Missing(nil) == "" {
			listing := Decision{Action: action.Name, Params: map[string]any{}, Tier: TierTemplate, Reason: FollowUp}
			return x.withNamesOf(x.last, listing, x.action.has(slots.Text)), true
		}
	}
	return Decision{}, false
}

// sameOpening is for a second command that leaves out the words with which the last began: "and in an hour to feed the cat".
func (x *reference) sameOpening() (Decision, bool) {
	length, ok := phrase.Opening("followUp", x.said)
	if !ok || x.action == nil || x.last.Opening == "" || x.action.Changes() && x.said.IsQuestion() || x.action.has(slots.Contact) || x.standsAlone() {
		return Decision{}, false
	}
	if own := x.classify(x.said); own.Understood() && x.Action(own.Action).has(slots.Contact) {
		return Decision{}, false // "and let Jo know that I am late tomorrow"
	}
	next := x.single(x.language.Split(x.last.Opening + " " + x.said.From(length).Verbatim()))
	proven := slices.ContainsFunc(next.values, slots.Value.Typed)
	return next.because(FollowUp), next.Understood() && next.Action == x.last.Action && proven
}

// sameFor gives the last command's values to a like action: "same for the volume" after the brightness.
func (x *reference) sameFor() (Decision, bool) {
	length, ok := phrase.After("sameFor", x.said)
	named := withoutDeterminer(withoutTrailer(x.said.From(length))).Plain()
	if !ok || !x.action.Changes() || len(x.last.Params) == 0 {
		return Decision{}, false
	}
	for _, action := range x.actions {
		if action != x.action && action.Changes() && action.Plugin == x.action.Plugin && action.thing() == named && action.canSay(x.last.Params) {
			return Decision{Action: action.Name, Params: x.last.Params, Tier: TierTemplate, Reason: FollowUp}, true
		}
	}
	return Decision{}, false
}

// alsoRemoved is for "and the alarm too" after something was cancelled.
func (x *reference) alsoRemoved() (Decision, bool) {
	length, ok := phrase.Opening("followUp", x.said)
	if !ok || !x.action.Changes() || !x.removes(x.action) || x.standsAlone() {
		return Decision{}, false
	}
	next, _ := x.Template(x.language.Split(x.language.Removing + " " + x.said.From(length).Verbatim()))
	return next.because(FollowUp), next.Understood()
}

func (x *reference) again() (Decision, bool) {
	asks := phrase.Covers("again", x.said) || !x.action.Changes() && phrase.Is("onceMore", x.said)
	if x.action == nil || !asks || x.last.NeedsYes() || x.last.Refused() {
		return Decision{}, false
	}
	said := commandIn(x.said)
	if own, ok := x.concerning(x.last, said, beside(said), false); ok && !own.EndsOpen() { // to a paused timer, "keep going" is no repetition
		return x.withNamesOf(x.last, own, true), true
	}
	return x.last.because(FollowUp), true
}

func (x *reference) sum() (Decision, bool) {
	if x.action == nil || x.last.Value == "" {
		return Decision{}, false
	}
	next, ok := x.action.continued(x.last.Value, x.said)
	return next.because(FollowUp), ok
}

func (x *reference) followUp() (Decision, bool) {
	if x.action == nil || x.last.Refused() || x.standsAlone() {
		return Decision{}, false
	}
	if _, ok := x.alsoRemoved(); ok {
		return Decision{}, false
	}
	next, ok := x.action.followedUp(x.last.Decision, x.said)
	if made := x.lastChange(); !ok && phrase.Begins("another", x.said) {
		next, ok = x.Action(made.Action).followedUp(made.Decision, x.said)
	}
	schedules := x.action.Changes() && x.action.has(slots.When)
	if schedules && next.EndsOpen() && phrase.Starts("whatAbout", x.said) {
		return Decision{}, false // "what about the day after, anything?" names no new event
	}
	if schedules && x.said.IsQuestion() && !phrase.Begins("requests", x.said) {
		return next.because(Doubtful), ok // "and Friday?" may only ask about that day
	}
	return next.because(FollowUp), ok
}

func (x *reference) unclearChange() (Decision, bool) {
	return chat(TierTemplate, UnclearChange, x.said), x.action.Changes() && phrase.Begins("changes", x.said) && !x.standsAlone()
}
