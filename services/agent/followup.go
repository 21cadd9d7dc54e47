package agent

import (
	"context"
	"maps"
	"strings"
	"time"

	agentv1 "pipit/proto/pipit/agent/v1"
	"pipit/services/agent/router"
	"pipit/services/agent/slots"
	"pipit/services/language/words"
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
	param := t.router.Action(decision.Action).ParamOf(slots.Contact)
	if said, _ := decision.Params[param].(string); !language().Pronouns[strings.ToLower(said)] {
		return decision
	}
	var waiting *done
	if t.before.Pending != nil {
		waiting = &done{Decision: t.before.Pending.Decision}
	}
	for _, last := range []*done{t.after.Last, waiting, t.recent()} {
		for ; last != nil; last = last.Earlier {
			if name := last.Decision.Params[t.router.Action(last.Decision.Action).ParamOf(slots.Contact)]; name != nil {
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
	// After "add a minute", "cancel it" means the timer and not the minute.
	undoes := router.Own("undo").Covers(said)
	action := t.router.Action(last.Decision.Action)
	corrected, corrects := action.Corrected(last.Decision, said)
	if (!undoes || last.Undo == nil || last.Undo.Action == last.Decision.Action) && (!corrects || !router.Begins("changes", said)) {
		if next, ok := t.router.OnTopic(last.Decision, said); ok {
			return true, t.each(ctx, []router.Decision{next})
		}
	}
	if undoes {
		return true, t.undo(ctx, last)
	}
	if router.Own("again").Covers(said) {
		return true, t.each(ctx, []router.Decision{last.Decision})
	}
	if next, ok := action.Continued(last.Decision, said); ok && !last.Failed {
		return true, t.each(ctx, []router.Decision{next})
	}
	if _, isCommand := t.router.Template(said); isCommand {
		return false, nil
	}
	if corrects {
		return true, t.correct(ctx, last, corrected)
	}
	if next, ok := action.FollowedUp(last.Decision, said); ok {
		return true, t.each(ctx, []router.Decision{next})
	}
	if action.Changes() && router.Begins("changes", said) {
		t.after.Last = last
		t.say(language().Replies.UnclearChange)
		return true, nil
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
