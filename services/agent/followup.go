package agent

import (
	"context"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	agentv1 "pipit/proto/pipit/agent/v1"
	"pipit/services/agent/router"
	"pipit/services/agent/slots"
	"pipit/services/agent/words"
	"pipit/services/platform/quantity"
)

// recent is the action of the turn before, if that was only just now.
func (t *turn) recent() *done {
	if last := t.before.Last; last != nil && time.Since(last.At) < questionLasts && t.router.Action(last.Decision.Action) != nil {
		return last
	}
	return nil
}

// named puts the person last spoken of in place of "her". If there is none, the value is dropped, and so asked for.
func (t *turn) named(decision router.Decision) router.Decision {
	param := t.router.Action(decision.Action).Contact()
	if said, _ := decision.Params[param].(string); !language().Pronouns[strings.ToLower(said)] {
		return decision
	}
	for _, last := range []*done{t.after.Last, t.recent()} {
		for ; last != nil; last = last.Earlier {
			if name := last.Decision.Params[t.router.Action(last.Decision.Action).Contact()]; name != nil {
				return decision.With(slots.Value{Param: param, Value: name})
			}
		}
	}
	decision.Params = maps.Clone(decision.Params)
	delete(decision.Params, param)
	return decision
}

// followUp handles a request that leans on the last one: "and tomorrow?", "no, make it ten", "undo that".
func (t *turn) followUp(ctx context.Context, said words.Sentence) (handled bool, err error) {
	last := t.recent()
	if last == nil || t.request.Routing == agentv1.Routing_ROUTING_LLM_ONLY {
		return false, nil
	}
	if router.Own("undo").Covers(said) {
		return true, t.undo(ctx, last)
	}
	if _, isCommand := t.router.Template(said); isCommand {
		return false, nil
	}
	action := t.router.Action(last.Decision.Action)
	if next, ok := corrected(action, last.Decision, said); ok {
		return true, t.correct(ctx, last, next)
	}
	if length, ok := router.Own("followUp").Opening(said); ok {
		if next, ok := changed(action, last.Decision, said.From(length), names); ok {
			return true, t.each(ctx, []router.Decision{next})
		}
	}
	return false, nil
}

// undo takes back every command of the last request, last first.
func (t *turn) undo(ctx context.Context, last *done) error {
	var undoing []router.Decision
	stuck := false
	for ran := last; ran != nil; ran = ran.Earlier {
		if ran.Undo != nil {
			undoing = append(undoing, *ran.Undo)
		} else if !ran.Failed && t.router.Action(ran.Decision.Action).Changes() {
			stuck = true
		}
	}
	if undoing == nil {
		t.say(language().Replies.CannotUndo)
		return nil
	}
	err := t.each(ctx, undoing)
	if stuck && err == nil {
		t.replies = append(t.replies, language().Replies.CannotUndoAll)
	}
	return err
}

// correct runs next in place of the last command.
func (t *turn) correct(ctx context.Context, last *done, next router.Decision) error {
	if last.Undo != nil {
		// A correction that cannot be run must not cost the user what they had.
		if _, err := t.prepare(ctx, stepOf(next)); err != nil {
			t.step(next)
			t.after.Last = last
			return err
		}
		if err := t.act(ctx, *last.Undo); err != nil || t.after.Pending != nil {
			return err
		}
		if last.Undo.Action == next.Action {
			t.replies = nil // it tells of a state that is about to change again
		}
	}
	t.after.Last = last.Earlier
	return t.act(ctx, next)
}

// What some words may be taken for. The less that an opening says, the less is assumed.
type latitude int

const (
	typedValues latitude = iota
	names
	freeText
)

// corrected reads "no, make it ten" and "sorry, at eight".
func corrected(action *router.Action, old router.Decision, said words.Sentence) (router.Decision, bool) {
	if length, ok := router.Own("revise").Opening(said); ok {
		return changed(action, old, said.From(length), freeText)
	}
	if length, ok := router.Own("objection").Opening(said); ok && length < len(said.Words) {
		if language().Prepositions[said.Words[length].Text] || said.Capitalised(length) {
			return changed(action, old, said.From(length), names)
		}
		return changed(action, old, said.From(length), typedValues)
	}
	return router.Decision{}, false
}

// changed puts the words in place of the parameter that they fit best, or of two: "in Oslo on Friday".
func changed(action *router.Action, old router.Decision, said words.Sentence, allowed latitude) (router.Decision, bool) {
	if value, ok := fitting(action, old, said, min(allowed, names)); ok {
		return old.With(value), true
	}
	for cut := 1; cut < min(len(said.Words), 8); cut++ {
		first, firstFits := fitting(action, old, said.Slice(0, cut), min(allowed, names))
		second, secondFits := fitting(action, old, said.From(cut), typedValues)
		if firstFits && secondFits && first.Param != second.Param {
			return old.With(first).With(second), true
		}
	}
	value, ok := fitting(action, old, said, allowed)
	return old.With(value), ok
}

// fitting prefers a typed parameter to a name and that to free text, and among those one that was given before.
func fitting(action *router.Action, old router.Decision, said words.Sentence, allowed latitude) (slots.Value, bool) {
	rank := func(name string) int {
		rank := 0
		if slot := action.Slot(name); slot.Kind == slots.Text {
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
		if slot.Open && (allowed == typedValues || old.Params[name] == nil && slot.Kind != slots.Place) {
			continue
		}
		if slot.Kind == slots.Text && allowed == names {
			slot = slots.For(slots.Name, nil) // "and eggs"
		}
		if value, ok := read(name, slot, old.Params[name], said); ok {
			return value, true
		}
	}
	return slots.Value{}, false
}

// pointsTo reports whether some words single out a name: "to the other one", "the party list".
func pointsTo(param string, said words.Sentence) bool {
	return len(said.Words) > 1 && (language().Prepositions[said.Words[0].Text] || said.Words[len(said.Words)-1].Text == param)
}

// read takes an answer such as "for ten minutes, please" as a value, in the light of the one that it replaces.
func read(param string, slot *slots.Slot, old any, said words.Sentence) (slots.Value, bool) {
	end := len(said.Words)
	for at := max(end-4, 1); at < end && slot.Kind != slots.Text; at++ {
		if router.Own("trailer").Covers(said.From(at)) {
			end = at
		}
	}
	for start := 0; start < min(end, 2) && (start == 0 || language().Prepositions[said.Words[0].Text]); start++ {
		if slot.Reach(said, start) < end {
			continue
		}
		own := said.Slice(start, end)
		value, ok := slot.Parse(own)
		count, isNumber := quantity.Number(own.Texts())
		switch earlier, _ := old.(string); {
		case slot.Kind == slots.Duration && isNumber && count > 0:
			value, ok = math.Round(count*unitOf(old)), true
		case slot.Kind == slots.When && ok && earlier != "":
			value = slots.ReviseTime(earlier, value.(string))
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
