package agent

import (
	"context"
	"time"

	agentv1 "pipit/proto/pipit/agent/v1"
	pluginv1 "pipit/proto/pipit/plugin/v1"
	toolsv1 "pipit/proto/pipit/tools/v1"
	"pipit/proto/rpc"
	"pipit/services/agent/router"
)

// openDialogue loads the speaker's dialogue into t.before, without a question that this request may not answer.
func (t *turn) openDialogue(ctx context.Context) error {
	key, kinship, err := t.memory.find(ctx, t.speaker)
	if err != nil {
		return err
	}
	if t.before, err = t.memory.take(ctx, key); err != nil {
		return err
	}
	waiting := t.before.Pending
	switch {
	case waiting == nil:
	case t.request.Yes:
		t.before.Pending = nil
		t.withdraw(ctx, waiting)
	case t.request.Answers != nil && *t.request.Answers != waiting.AskedBy:
		t.before.Pending, t.foreign = nil, waiting
	default:
		t.contests = waiting.CommitID != "" && !kinship.SameWay
	}
	return nil
}

// closeDialogue settles what t.after leaves open.
func (t *turn) closeDialogue(ctx context.Context) {
	if ctx.Err() != nil {
		t.withdraw(ctx, t.after.Pending) // nobody will see the read-back, so no yes can mean it
		t.after.Pending = nil
	}
	if t.after.Pending == nil {
		t.after.Pending = t.foreign
	} else {
		t.after.Pending.AskedBy = t.answer.Id
		t.withdraw(ctx, t.foreign)
	}
	if t.memory.retention == 0 && t.reachedOut(t.after.Last) {
		t.after.Last = nil // it holds the message
	}
}

// keepYesToItself stops a request that is confirmed in advance from sending the words of an earlier one, as "again" would.
func (t *turn) keepYesToItself() {
	if t.request.Yes && t.reachedOut(t.before.Last) {
		t.before.Last = nil
	}
}

// reachedOut reports whether any command of a request may have been for another person.
func (t *turn) reachedOut(last *done) bool {
	for ; last != nil && t.router != nil; last = last.Earlier {
		action := t.router.Action(last.Decision.Action)
		if action != nil && needsYes(action) && action.Effect != pluginv1.Effect_EFFECT_DESTRUCTIVE {
			return true
		}
	}
	return false
}

func needsYes(action *router.Action) bool {
	return action.Effect != pluginv1.Effect_EFFECT_READ && action.Effect != pluginv1.Effect_EFFECT_LOCAL
}

// withdraw has the tools service drop the call that a read-back was for. Should that fail, nobody holds its ID any more, and it expires.
func (s *server) withdraw(ctx context.Context, waiting *pending) {
	if waiting != nil && waiting.CommitID != "" {
		_, _ = s.tools.Discard(context.WithoutCancel(ctx), &toolsv1.DiscardRequest{Id: waiting.CommitID})
	}
}

// commitConfirmed runs a call that needed a yes. The turn is stored first, and goes on if its client
// leaves, so whatever is killed, the history knows where in the journal to look.
func (t *turn) commitConfirmed(ctx context.Context, decision router.Decision, step *agentv1.Step, id string) error {
	ctx = context.WithoutCancel(ctx)
	if err := t.recordCommit(ctx, id); err != nil {
		t.withdraw(ctx, &pending{CommitID: id})
		return err
	}
	return t.commit(ctx, decision, step, id)
}

func (t *turn) commit(ctx context.Context, decision router.Decision, step *agentv1.Step, id string) error {
	outcome, err := rpc.Commit(ctx, t.tools, id)
	t.credit(sourceOf(outcome))
	if err != nil {
		return err
	}
	step.Result, t.untrusted = outcome.GetResult(), t.untrusted || outcome.GetUntrusted()
	ran := &done{Decision: decision, At: time.Now()}
	if !outcome.GetUntrusted() {
		ran.Undo = t.router.Undoing(decision, outcome.GetResult().AsMap())
	}
	t.remember(ran)
	t.reply(agentv1.Status_STATUS_DONE, outcome.GetReply())
	return nil
}
