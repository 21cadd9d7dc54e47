package router

import (
	"slices"
	"strings"
	"time"
	"unicode"

	pluginv1 "pipit/proto/pipit/plugin/v1"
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
	// A longer text names too many days for "that day" to mean one.
	longestMessage = 320 // bytes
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

func momentOf(result map[string]any) time.Time {
	moment, _ := time.Parse(time.RFC3339, firstText(result, momentFields)) // most results have none
	return moment
}

// Fetched is a command whose outcome is untrusted. Only a time is taken from that, since a time holds no words:
// the result's own, or a day that its one document names.
func (r *Router) Fetched(decision Decision, at time.Time, outcome *pluginv1.Outcome) Spoken {
	command := Spoken{Decision: decision, At: at, Ran: true, Moment: momentOf(outcome.GetResult().AsMap())}
	if documents := outcome.GetDocuments(); command.Moment.IsZero() && len(documents) == 1 && len(documents[0].Body) <= longestMessage {
		command.Moment, _ = momentIn(r.language.Split(documents[0].Body), hasDay)
	}
	return command
}

// Ran is a command with what its result says of it.
func (r *Router) Ran(decision Decision, at time.Time, result map[string]any) Spoken {
	command := Spoken{Decision: decision, At: at, Ran: true, Undo: r.undoing(decision, result)}
	command.Moment, command.Subject = momentOf(result), firstText(result, subjectFields)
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

// Named is a decision to read back. Where it points to a thing as only that thing's undo does, by an id, it has the user's name for it or none.
func (f Focus) Named(decision Decision) Decision {
	for _, command := range f.made() {
		for param, value := range command.Undo.Params {
			id, _ := value.(string)
			if !strings.ContainsFunc(id, unicode.IsDigit) || decision.Params[param] != id {
				continue
			}
			if decision = decision.without(param); command.Params[param] != nil {
				decision.Params[param] = command.Params[param]
			}
		}
	}
	return decision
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

func (q *request) referring(said words.Sentence) *reference {
	last, _ := q.Focus.Last()
	return &reference{request: q, said: said, last: last, action: q.Action(last.Action)}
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
	(*reference).sameFor,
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
	x := q.referring(said)
	if x.last.Timing != "" && x.last.Refused() && phrase.Is("atOnce", said) {
		now := x.last.because(Correction)
		now.Timing, now.Replaces = "", &x.last
		return []Decision{now}
	}
	if x.action != nil && (phrase.Covers("undo", said) || x.last.Undo != nil && phrase.Covers("withdraws", said)) {
		return x.undo()
	}
	if decisions := x.undoneFirst(); decisions != nil {
		return decisions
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

// undoneFirst is for "scratch that, set an alarm for six".
func (x *reference) undoneFirst() []Decision {
	length, ok := phrase.Opening("retracts", x.said)
	if !ok || length == len(x.said.Words) || x.last.Undo == nil {
		return nil
	}
	rest := x.said.From(length)
	if phrase.Covers("alone", rest.From(len(rest.Words)-1)) { // "forget it, leave the wifi alone"
		return x.undo()
	}
	isNoun := len(rest.Words) == 1 && x.language.AlsoNouns[rest.Words[0].Text] // "scrap that list"
	if isNoun || !x.language.Verbs[phrase.Plain(rest).Words[0].Text] {
		return nil
	}
	next := x.asSaid(rest)
	if !next[0].Understood() && next[0].Timing == "" {
		return nil
	}
	if next[0].Replaces != nil || x.removes(x.Action(next[0].Action)) {
		return next
	}
	return append([]Decision{*x.last.Undo}, next...)
}

// beforeCommand is for words that lean on the focus and go on to a whole command: "put it at 60 and play the music".
func (x *reference) beforeCommand() []Decision {
	for at := 2; at < min(len(x.said.Words)-1, longestElliptical); at++ {
		length, joins := phrase.Opening("joiner", x.said.From(at))
		if !joins || at+length == len(x.said.Words) || x.standsAlone() {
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
	if isStatement(said) {
		return Decision{}, false
	}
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

func (x *reference) standsAlone() bool {
	_, ok := x.Template(x.said)
	return ok
}
