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
	// Moment and Subject are when the thing of its result is, and what that is called.
	Moment  time.Time `json:",omitzero"`
	Subject string    `json:",omitempty"`
}

// The fields of a result that give its Moment and its Subject.
var (
	momentFields  = []string{"start", "due", "time"}
	subjectFields = []string{"title", "label"}
)

func firstText(result map[string]any, fields []string) string {
	for _, field := range fields {
		if text, _ := result[field].(string); text != "" {
			return text
		}
	}
	return ""
}

// Ran is a command with what its result says of it.
func (r *Router) Ran(decision Decision, at time.Time, result map[string]any) Spoken {
	command := Spoken{Decision: decision, At: at, Ran: true, Undo: r.undoing(decision, result)}
	command.Moment, _ = time.Parse(time.RFC3339, firstText(result, momentFields)) // most results have none
	command.Subject = firstText(result, subjectFields)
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
	(*reference).otherPerson,
	(*reference).plainCorrection,
	(*reference).sum,
	(*reference).amount,
	(*reference).reply,
	(*reference).instead,
	(*reference).whatIsLeft,
	(*reference).pronoun,
	(*reference).again,
	(*reference).correction,
	(*reference).followUp,
	(*reference).sameOpening,
	(*reference).alsoRemoved,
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
	if x.last.Timing != "" && x.last.Refused() && phrase.Is("atOnce", said) {
		now := x.last.because(Correction)
		now.Timing, now.Replaces = "", &x.last
		return []Decision{now}
	}
	if x.action != nil && (phrase.Covers("undo", said) || x.last.Undo != nil && phrase.Covers("withdraws", said)) {
		return x.undo()
	}
	if decisions := x.picked(true); decisions != nil {
		return decisions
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

// unlessAboutFocus has a second look at a request that seemed to stand by itself, if no pattern covers it.
// "Cancel the lunch" may name something of the focus, and "stop it soon" is not for a timer if the talk was of music.
func (q *request) unlessAboutFocus(said words.Sentence, own Decision) []Decision {
	last, _ := q.Focus.Last()
	x := &reference{request: q, said: said, last: last, action: q.Action(last.Action)}
	if own.Tier == TierTemplate && own.Reason != Hint {
		return []Decision{own}
	}
	if own.Reason != Examples || !slices.ContainsFunc(own.values, slots.Value.IsOpen) {
		if decisions := x.picked(false); decisions != nil && (own.Reason != Examples || decisions[0].Action == own.Action) {
			return decisions
		}
	}
	if item, ok := x.furtherItem(own); ok {
		return []Decision{item}
	}
	if action := q.Action(own.Action); own.Reason == Examples && x.action != nil && action.Plugin != x.action.Plugin && x.mayMeanFocus(own) {
		own.Reason = Doubtful
	}
	return []Decision{own}
}

// mayMeanFocus reports that a request for another plugin's action has a pronoun where that action's subject should be, or removes what it does not name.
func (x *reference) mayMeanFocus(own Decision) bool {
	action := x.Action(own.Action)
	subject := x.learner.lexicon(action.Name).Subject
	namesSubject := slices.ContainsFunc(x.said.Texts(), func(word string) bool {
		return !x.language.Counts(word) && !x.language.Verbs[word] && subject[keysOf(x.language, word, "")[0]]
	})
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
	earlier, isItem := x.last.Params[param].(string)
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
	wasTask := slices.ContainsFunc(x.language.Split(earlier).Texts(), x.language.Determiners.Has) || x.language.Verbs[x.language.Split(earlier).Words[0].Text]
	if !goesOn && len(rest.Words) == len(x.said.Words) || own.Reason == NoTool && !wasTask {
		next.Reason = Doubtful
	}
	return next, true
}

func (x *reference) otherPerson() (Decision, bool) {
	if x.action == nil {
		return Decision{}, false
	}
	next, ok := x.request.otherPerson(x.last.Decision, x.said)
	return next.because(Correction), ok
}

// amount is for "what is that in stone" after a note or an entry that has an amount in it.
func (x *reference) amount() (Decision, bool) {
	return x.converted(x.textOf(x.last), x.said)
}

// reply is for "say that I am on my way" after messages were read, or after a draft was turned down.
func (x *reference) reply() (Decision, bool) {
	length, dictates := phrase.Opening("dictates", x.said)
	if !dictates || length == len(x.said.Words) || phrase.Is("sayAgain", x.said) {
		return Decision{}, false
	}
	if last := x.Focus[len(x.Focus)-1]; !last.Ran && x.Action(last.Action).has(slots.Contact) && x.Action(last.Action).has(slots.Text) {
		next, ok := x.Action(last.Action).Corrected(last.Decision, x.said)
		return next.because(Correction), ok
	}
	if x.action.Changes() || !x.action.has(slots.Contact) {
		return Decision{}, false
	}
	if plain, _ := x.Template(x.said); plain.values.Has(slots.Contact) || !x.Action(plain.Action).Changes() {
		return Decision{}, false
	}
	next, ok := x.withinPlugin(x.action.Plugin, x.language.Replying+" "+x.said.From(length).Verbatim(), false)
	return next.because(FollowUp), ok
}

// beforeCommand is for words that lean on the focus and go on to a whole command: "put it at 60 and play the music".
func (x *reference) beforeCommand() []Decision {
	for at := 2; at < min(len(x.said.Words)-1, longestElliptical); at++ {
		length, joins := phrase.Opening("joiner", x.said.From(at))
		if !joins || at+length == len(x.said.Words) {
			continue
		}
		tail := x.said.From(at + length)
		if !x.language.Verbs[tail.Words[0].Text] && !phrase.Starts("asks", tail) {
			continue
		}
		first := x.inFocus(x.said.Slice(0, at))
		if len(first) != 1 || !first[0].Understood() || first[0].endsIn(slots.Text) && !x.removes(x.Action(first[0].Action)) {
			continue
		}
		if second, ok := x.following(first[0], tail); ok {
			return append(first, second)
		}
		if slices.ContainsFunc(tail.Texts(), x.language.Things.Has) && slices.ContainsFunc(x.said.Slice(0, at).Texts(), x.language.Things.Has) {
			first[0].Reason, first[0].Unread = Unread, []string{tail.Bare()} // both are about the focus, so neither stands alone
			return first
		}
		if second, _ := x.Template(tail); second.Understood() {
			return append(first, second)
		}
	}
	return nil
}

// following reads words that lean on a command of the same request: "turn the wifi off and put it back on at seven".
func (q *request) following(first Decision, said words.Sentence) (Decision, bool) {
	after := *q
	after.Focus = q.Focus.With(Spoken{Decision: first, At: time.Now()})
	found := after.inFocus(said)
	if len(found) != 1 || found[0].Action == Chat || found[0].Reason == Correction || found[0].NeedsYes() {
		return Decision{}, false
	}
	return found[0], true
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
func (x *reference) lastChange() Spoken {
	for _, command := range slices.Backward(x.Focus) {
		earlier := x.Action(command.Action)
		isPassedOver := earlier.Changes() && !x.action.Changes() && x.removes(earlier)
		if earlier.Changes() && earlier.Plugin == x.action.Plugin && earlier.sharesThing(x.action) && !isPassedOver {
			return command
		}
	}
	return x.last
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
	old.Decision, old.last = old.because(Correction), nil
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
	next := x.single(x.language.Split(x.last.Opening + " " + x.said.From(length).Verbatim()))
	proven := slices.ContainsFunc(next.values, slots.Value.Typed)
	return next.because(FollowUp), next.Understood() && next.Action == x.last.Action && proven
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
	return x.last.because(FollowUp), x.action != nil && !x.last.NeedsYes() && !x.last.Refused() && asks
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
	return next.because(FollowUp), ok
}

func (x *reference) unclearChange() (Decision, bool) {
	return chat(TierTemplate, UnclearChange, x.said), x.action.Changes() && phrase.Begins("changes", x.said) && !x.standsAlone()
}
