package router

import (
	"slices"
	"time"

	"pipit/services/agent/phrase"
	"pipit/services/agent/slots"
	"pipit/services/language/words"
)

const (
	// A request that only goes on from the last one has this long, so that a later one is not mistaken for it.
	followUpWithin = 2 * time.Minute
	// "Her" and "the pasta one" may reach this many commands back.
	mostInFocus = 8
	// plainResult is the field of a sum's result that can be read as a sum again.
	plainResult = "plain"
	// Longer requests say enough by themselves.
	longestElliptical = 12
)

// Spoken is a command of the conversation. It holds nothing that a tool fetched.
type Spoken struct {
	Decision
	// At is when its request came, and so is the same for all commands of one request.
	At  time.Time
	Ran bool `json:",omitempty"`
	// Undo takes it back, if its manifest says how.
	Undo *Decision `json:",omitempty"`
	// Value is the result of a sum, from which the next may go on.
	Value string `json:",omitempty"`
}

// Ran is a command with what its result says of it.
func (r *Router) Ran(decision Decision, at time.Time, result map[string]any) Spoken {
	command := Spoken{Decision: decision, At: at, Ran: true, Undo: r.undoing(decision, result)}
	if action := r.Action(decision.Action); action.has(slots.Expression) && !action.has(slots.Unit) {
		command.Value, _ = result[plainResult].(string)
	}
	return command
}

// Focus is what a conversation has been about, the latest last: its things, its people and its draft.
type Focus []Spoken

// With adds a command.
func (f Focus) With(command Spoken) Focus {
	command.Replaces = nil
	return append(slices.Clone(f[max(len(f)+1-mostInFocus, 0):]), command)
}

// Last is the latest command, if that was only just now.
func (f Focus) Last() (Spoken, bool) {
	if len(f) == 0 || time.Since(f[len(f)-1].At) > followUpWithin {
		return Spoken{}, false
	}
	return f[len(f)-1], true
}

// reference is a request that may lean on the focus.
type reference struct {
	*request
	said words.Sentence
	// last is the latest command, and action its action. That is nil if it ran no tool, or is too long ago.
	last   Spoken
	action *Action
}

// references is the ways of leaning on the focus. The first that gives a decision wins.
var references = []func(*reference) (Decision, bool){
	(*reference).talk,
	(*reference).plainCorrection,
	(*reference).sum,
	(*reference).instead,
	(*reference).whatIsLeft,
	(*reference).pronoun,
	(*reference).again,
	(*reference).correction,
	(*reference).followUp,
	(*reference).sameOpening,
	(*reference).fragment,
	(*reference).unclearChange,
}

// inFocus gives nil for a request that stands by itself.
func (q *request) inFocus(said words.Sentence) []Decision {
	if len(q.Focus) == 0 || len(said.Words) == 0 {
		return nil
	}
	last, _ := q.Focus.Last()
	x := &reference{request: q, said: said, last: last, action: q.Action(last.Action)}
	if x.action != nil && phrase.Covers("undo", said) {
		return x.undo()
	}
	if two := x.beforeCommand(); two != nil {
		return two
	}
	for _, resolve := range references {
		if decision, ok := resolve(x); ok {
			return []Decision{decision}
		}
	}
	return nil
}

// beforeCommand is for words that lean on the focus and go on to a whole command: "put it at 60 and play the music".
func (x *reference) beforeCommand() []Decision {
	for at := 2; at < min(len(x.said.Words)-1, longestElliptical); at++ {
		length, joins := phrase.Opening("joiner", x.said.From(at))
		if !joins || at+length == len(x.said.Words) {
			continue
		}
		second, _ := x.Template(x.said.From(at + length))
		if !second.Understood() || !x.language.Verbs[x.said.Words[at+length].Text] {
			continue
		}
		if first := x.inFocus(x.said.Slice(0, at)); len(first) == 1 && first[0].Understood() && !first[0].EndsOpen() {
			return append(first, second)
		}
	}
	return nil
}

// undo takes back every command of the last request, last first.
func (x *reference) undo() (undoing []Decision) {
	// After "add a minute", "cancel it" means the timer and not the minute.
	if x.last.Undo == nil || x.last.Undo.Action == x.last.Action {
		if decision, ok := x.pronoun(); ok {
			return []Decision{decision}
		}
	}
	stuck := false
	for _, command := range slices.Backward(x.Focus) {
		if command.At.Equal(x.last.At) && command.Undo != nil {
			undoing = append(undoing, *command.Undo)
		} else if command.At.Equal(x.last.At) && command.Ran && x.Action(command.Action).Changes() {
			stuck = true
		}
	}
	switch {
	case undoing == nil:
		return []Decision{chat(TierTemplate, CannotUndo, x.said)}
	case stuck:
		return append(undoing, chat(TierTemplate, CannotUndoAll, x.said))
	}
	return undoing
}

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

func (x *reference) standsAlone() bool {
	_, ok := x.Template(x.said)
	return ok
}

// plainCorrection is for "make it ten", which can be nothing else. A question since the change does not come between.
func (x *reference) plainCorrection() (Decision, bool) {
	if x.action == nil || !phrase.Begins("changes", x.said) {
		return Decision{}, false
	}
	for _, command := range slices.Backward(x.Focus) {
		if earlier := x.Action(command.Action); earlier.Changes() && earlier.Plugin == x.action.Plugin && earlier.sharesThing(x.action) {
			return x.corrected(command)
		}
	}
	return x.corrected(x.last)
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
	old.Decision = old.because(Correction)
	next, ok := x.Action(old.Action).Corrected(old.Decision, x.said)
	if old.Undo != nil {
		next.Replaces = &old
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
	next, _ := x.Template(x.said.Slice(0, end))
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
	if !ok || x.action == nil || x.last.Opening == "" || x.action.has(slots.Contact) || x.standsAlone() {
		return Decision{}, false
	}
	next, _ := x.Template(x.language.Split(x.last.Opening + " " + x.said.From(length).Verbatim()))
	proven := slices.ContainsFunc(next.values, slots.Value.Typed)
	return next.because(FollowUp), next.Understood() && next.Action == x.last.Action && proven
}

func (x *reference) again() (Decision, bool) {
	return x.last.because(FollowUp), x.action != nil && !x.last.NeedsYes() && !x.last.Refused() && phrase.Covers("again", x.said)
}

func (x *reference) sum() (Decision, bool) {
	if x.action == nil || x.last.Value == "" {
		return Decision{}, false
	}
	next, ok := x.action.continued(x.last.Value, x.said)
	return next.because(FollowUp), ok
}

func (x *reference) followUp() (Decision, bool) {
	if x.action == nil || x.last.Refused() {
		return Decision{}, false
	}
	if x.standsAlone() {
		return Decision{}, false
	}
	next, ok := x.action.followedUp(x.last.Decision, x.said)
	return next.because(FollowUp), ok
}

func (x *reference) unclearChange() (Decision, bool) {
	return chat(TierTemplate, UnclearChange, x.said), x.action.Changes() && phrase.Begins("changes", x.said) && !x.standsAlone()
}
