package router

import (
	"slices"
	"strings"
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
	// Longer requests say enough by themselves.
	longestElliptical = 12
)

// Spoken is a command of the conversation. It holds nothing that a tool said.
type Spoken struct {
	Decision
	// At is when its request came, and so is the same for all commands of one request.
	At  time.Time
	Ran bool `json:",omitempty"`
	// Undo takes it back, if its manifest says how.
	Undo *Decision `json:",omitempty"`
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
	(*reference).pronoun,
	(*reference).again,
	(*reference).correction,
	(*reference).followUp,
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
	for _, resolve := range references {
		if decision, ok := resolve(x); ok {
			return []Decision{decision}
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

// plainCorrection is for "make it ten", which can be nothing else.
func (x *reference) plainCorrection() (Decision, bool) {
	if !phrase.Begins("changes", x.said) {
		return Decision{}, false
	}
	return x.corrected()
}

func (x *reference) correction() (Decision, bool) {
	if x.standsAlone() {
		return Decision{}, false
	}
	return x.corrected()
}

func (x *reference) corrected() (Decision, bool) {
	if x.action == nil {
		return Decision{}, false
	}
	next, ok := x.action.Corrected(x.last.Decision, x.said)
	if x.last.Undo != nil {
		next.Replaces = &x.last
	}
	return next.because(Correction), ok
}

func (x *reference) again() (Decision, bool) {
	return x.last.because(FollowUp), x.action != nil && !x.last.NeedsYes() && !x.last.Refused() && phrase.Covers("again", x.said)
}

func (x *reference) followUp() (Decision, bool) {
	if x.action == nil || x.last.Refused() {
		return Decision{}, false
	}
	if next, ok := x.action.continued(x.last.Decision, x.said); ok && x.last.Ran {
		return next.because(FollowUp), true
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

// pronoun puts a thing of the focus in the place of "it", or of the "one" in "the pasta one".
func (x *reference) pronoun() (Decision, bool) {
	said := phrase.Plain(x.said)
	if len(said.Words) > longestElliptical || phrase.Starts("silences", said) {
		return Decision{}, false
	}
	plain, templated := x.Template(said)
	for at, word := range slices.Backward(said.Words) {
		isOne := at > 1 && x.language.Ones[word.Text]
		if !isOne && !x.language.Things[word.Text] || templated && (plain.EndsOpen() || plain.values.Hold(at, at+1)) && !isOne {
			continue
		}
		rest := said.From(at + 1).Verbatim()
		if phrase.Covers("allOfThem", said.From(at)) {
			rest = ""
		}
		for back, command := range slices.Backward(x.Focus) {
			isLast := back == len(x.Focus)-1
			if x.Action(command.Action) == nil || templated && !isLast {
				continue
			}
			thing := x.thingOf(command)
			if !isOne {
				thing = x.language.Topic + " " + thing
			}
			if decision, ok := x.concerning(command, said.Slice(0, at).Verbatim()+" "+thing+" "+rest, !templated); ok {
				return x.withNamesOf(command, decision, !isOne), true
			}
		}
	}
	return Decision{}, false
}

// fragment is for what leaves its thing out: "resume", "ok off", "down a bit".
func (x *reference) fragment() (Decision, bool) {
	said := phrase.Plain(x.said)
	if x.action == nil || len(said.Words) > 4 || phrase.Starts("silences", said) {
		return Decision{}, false
	}
	plain, templated := x.Template(said)
	if templated && (len(said.Words) > 1 || plain.Action == Chat || x.Action(plain.Action).Plugin == x.action.Plugin) {
		return Decision{}, false
	}
	thing := x.thingOf(x.last)
	for i, text := range []string{thing + " " + said.Bare(), said.Bare() + " " + x.language.Topic + " " + thing} {
		telling := slices.ContainsFunc(said.Texts(), func(word string) bool { return !x.language.Empty[word] })
		mayClassify := i == 1 && telling && !templated && !x.classify(x.said).Understood()
		if decision, ok := x.concerning(x.last, text, mayClassify); ok {
			return x.withNamesOf(x.last, decision, true), true
		}
	}
	return Decision{}, false
}

// concerning routes words that were put together around a command's thing. Only its plugin may take them, and not as a name or free text.
func (x *reference) concerning(command Spoken, text string, mayClassify bool) (Decision, bool) {
	decision, ok := x.withinPlugin(x.Action(command.Action).Plugin, text, mayClassify)
	for _, value := range decision.values {
		if said, _ := value.Value.(string); value.Slot != nil && value.Slot.Open && strings.Contains(said, x.thingOf(command)) {
			return Decision{}, false
		}
	}
	return decision.because(FollowUp), ok
}

func (q *request) withinPlugin(plugin, text string, mayClassify bool) (Decision, bool) {
	sentence := q.language.Split(text)
	if action, values := q.bestPattern(sentence, func(a *Action) bool { return a.Plugin == plugin }); action != nil {
		return action.decision(TierTemplate, sentence, values), true
	}
	if !mayClassify {
		return Decision{}, false
	}
	decision := q.classify(sentence)
	return decision, decision.Understood() && len(decision.Unread) == 0 && q.Action(decision.Action).Plugin == plugin
}

// thingOf gives the noun for what a command is about: "timer" for set_timer. For a sum it is the sum itself.
func (r *Router) thingOf(command Spoken) string {
	action := r.Action(command.Action)
	if sum, ok := action.onlySum(command.Decision); ok {
		return "(" + sum + ")"
	}
	return action.thing()
}

// withNamesOf has a decision pick out the very thing that an earlier command did: the pasta timer, if it was that.
func (r *Router) withNamesOf(earlier Spoken, decision Decision, same bool) Decision {
	action, sources := r.Action(decision.Action), []map[string]any{earlier.Params}
	if earlier.Undo != nil && action.Name != earlier.Action {
		sources = append(sources, earlier.Undo.Params)
	}
	given := decision.Params
	for _, source := range slices.Backward(sources) {
		for name, value := range source {
			slot := action.Slot(name)
			lacking := action.Missing(given) == name && action.Name == earlier.Action && len(given) > 0
			if same && slot != nil && decision.Params[name] == nil && (slot.Kind == slots.Name || lacking) {
				decision = decision.With(slots.Value{Param: name, Value: value})
			}
		}
	}
	return decision
}

// WithoutPronouns puts the person or the item last spoken of in place of "her" or "it". If there is none, the value is dropped, and so asked for.
func (r *Router) WithoutPronouns(decision Decision, focus Focus) Decision {
	action := r.Action(decision.Action)
	for name, value := range decision.Params {
		said, _ := value.(string)
		slot := action.Slot(name)
		isPerson := slot != nil && slot.Kind == slots.Contact && r.language.Pronouns[strings.ToLower(said)]
		isThing := slot != nil && slot.Kind == slots.Text && r.language.Things[strings.ToLower(said)] && !action.has(slots.Contact)
		if isPerson || isThing {
			decision = decision.without(name)
			if found := r.referent(action, name, focus); found != nil {
				decision = decision.With(slots.Value{Param: name, Value: found})
			}
		}
	}
	return decision
}

func (r *Router) referent(action *Action, param string, focus Focus) any {
	kind := action.Slot(param).Kind
	for _, command := range slices.Backward(focus) {
		earlier := r.Action(command.Action)
		if earlier == nil || kind == slots.Text && earlier.Plugin != action.Plugin {
			continue
		}
		if value := command.Params[earlier.ParamOf(kind)]; value != nil {
			return value
		}
		// Messages were read without naming anyone. The plugin has its own word for their sender.
		if kind == slots.Contact && earlier.has(kind) && !earlier.Changes() && earlier.Plugin == action.Plugin {
			return action.fixedValue(param)
		}
	}
	return nil
}
