package agent

import (
	"context"
	"slices"
	"strings"

	agentv1 "pipit/proto/pipit/agent/v1"
	pluginv1 "pipit/proto/pipit/plugin/v1"
	toolsv1 "pipit/proto/pipit/tools/v1"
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
		t.contests = waiting.wantsYes() && !kinship.SameWay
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
	if !t.untrusted {
		t.after.Reply, t.after.Source = strings.Join(t.replies, " "), t.answer.Source
		t.after.Failed = t.answer.Status == agentv1.Status_STATUS_FAILED
	}
	if t.memory.retention > 0 {
		return
	}
	// With no history, a dialogue reaches back one request.
	t.after.Focus = slices.DeleteFunc(slices.Clone(t.after.Focus), func(command router.Spoken) bool { return !command.At.Equal(t.began) })
	if slices.ContainsFunc(t.after.Focus, t.reachesOut) {
		t.after.Focus, t.after.Reply = slices.DeleteFunc(t.after.Focus, t.reachesOut), "" // they hold the message
	}
}

// keepYesToItself stops a request that is confirmed in advance from sending the words of an earlier one, as "again" would.
func (t *turn) keepYesToItself() {
	if t.request.Yes && slices.ContainsFunc(t.before.Focus, t.reachesOut) {
		t.before.Focus = nil
	}
}

// reachesOut reports whether a command may have been for another person.
func (t *turn) reachesOut(command router.Spoken) bool {
	if t.router == nil {
		return false
	}
	action := t.router.Action(command.Action)
	return action.Confirmed() && action.Effect != pluginv1.Effect_EFFECT_DESTRUCTIVE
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
