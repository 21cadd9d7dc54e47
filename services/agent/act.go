package agent

import (
	"context"
	"errors"
	"fmt"
	"time"

	agentv1 "pipit/proto/pipit/agent/v1"
	pluginv1 "pipit/proto/pipit/plugin/v1"
	toolsv1 "pipit/proto/pipit/tools/v1"
	"pipit/services/agent/router"
	"pipit/services/platform/calljournal"
)

func (t *turn) prepare(ctx context.Context, step *agentv1.Step, later *toolsv1.Later) (*toolsv1.PrepareResponse, error) {
	return t.tools.Prepare(ctx, &toolsv1.PrepareRequest{Action: step.Action, Params: step.Params, Client: t.speaker.conversation, Later: later})
}

// act prepares an action, then runs it or waits for the user.
func (t *turn) act(ctx context.Context, decision router.Decision) error {
	decision = t.withMessageTime(t.router.WithoutPronouns(ctx, decision, t.after.Focus, t.lastReply()))
	step, action := t.step(decision), t.router.Action(decision.Action)
	planned, err := t.planFor(decision)
	if err != nil {
		return err
	}
	if decision.Reason == router.Unread && !action.Changes() && action.Missing(decision.Params) != "" {
		return errors.New(t.doubt(decision))
	}
	// What the tools service reads back needs no second yes. A yes in advance is for a change, and cannot make a question understood.
	if decision.NeedsYes() && !action.Confirmed() && (!t.request.Yes || !action.Changes()) {
		t.askIfMeant(decision)
		return nil
	}
	prepared, err := t.prepare(ctx, step, planned.later)
	if decision.Reason == router.Unread && prepared.GetQuestion() == nil {
		t.replies = append(t.replies, t.doubt(decision))
	}
	if err != nil && t.answerByOtherTool(ctx, decision) {
		return nil
	}
	t.credit(agentv1.Source_SOURCE_TOOL)
	switch {
	case err != nil:
		if decision.Replaces == nil {
			t.focusOn(decision) // "no, I meant Sam" can mend it
		}
		return err
	case prepared.Question != nil:
		question := prepared.Question
		t.ask(agentv1.Status_STATUS_NEEDS_INPUT, question.Text, &pending{Question: router.Question{Decision: decision, Param: question.Param, Choices: question.Choices}})
	case prepared.ReadBack != "" && !t.request.Yes:
		t.waitForYes(decision, prepared)
	case prepared.ReadBack != "":
		return t.commitConfirmed(ctx, decision, step, prepared.Id)
	default:
		return t.commit(ctx, decision, step, prepared.Id)
	}
	return nil
}

// lastReply is what "that" may stand for: the reply to the command before, unless it holds words from outside.
func (t *turn) lastReply() string {
	switch {
	case t.untrusted, len(t.replies) == 0 && t.before.Failed:
		return ""
	case len(t.replies) == 0:
		return t.before.Reply
	}
	return t.replies[len(t.replies)-1]
}

// ask leaves a question open.
func (t *turn) ask(status agentv1.Status, text string, question *pending) {
	question.Status, question.Text, question.Began, question.Rest = status, text, t.began, t.unrun
	if question.Expires.IsZero() {
		question.Expires = time.Now().Add(questionLasts)
	}
	t.askAgain(question)
}

// askAgain repeats the open question, so that the next yes is still for what was last read back.
func (t *turn) askAgain(question *pending) {
	t.after.Pending, t.answer.Choices = question, question.Choices
	t.reply(question.Status, question.Text)
}

func (t *turn) waitForYes(decision router.Decision, prepared *toolsv1.PrepareResponse) {
	waiting := &pending{Question: router.Question{Decision: decision}, CommitID: prepared.Id, Expires: prepared.Expires.AsTime()}
	t.ask(agentv1.Status_STATUS_NEEDS_CONFIRMATION, prepared.ReadBack, waiting)
}

// askIfMeant reads back a request that was not wholly understood.
func (t *turn) askIfMeant(decision router.Decision) {
	format := t.language.Replies.ConfirmQuestion
	if t.router.Action(decision.Action).Changes() {
		format = t.language.Replies.ConfirmChange
	}
	question := t.doubt(decision) + " " + fmt.Sprintf(format, t.router.Wording(t.after.Focus.Named(decision)))
	t.ask(agentv1.Status_STATUS_NEEDS_CONFIRMATION, question, &pending{Question: router.Question{Decision: decision}})
}

func (t *turn) doubt(decision router.Decision) string {
	if len(decision.Unread) == 0 {
		return t.language.Replies.Doubtful
	}
	return fmt.Sprintf(t.language.Replies.Unread, t.language.Quoted(decision.Unread))
}

func (t *turn) focusOn(decision router.Decision) {
	t.after.Focus = t.after.Focus.With(router.Spoken{Decision: decision, At: t.began})
}

func (t *turn) commit(ctx context.Context, decision router.Decision, step *agentv1.Step, id string) error {
	if decision.Replaces != nil {
		return t.replace(ctx, decision, step, id)
	}
	outcome, err := calljournal.Commit(ctx, t.tools, id)
	if err == nil && outcome.GetUnanswered() && t.answerInstead(ctx, decision) {
		return nil
	}
	if err != nil {
		t.credit(sourceOf(outcome))
		return err
	}
	return t.report(ctx, decision, step, outcome)
}

// report says what came of a command, and keeps it in focus.
func (t *turn) report(ctx context.Context, decision router.Decision, step *agentv1.Step, outcome *pluginv1.Outcome) (err error) {
	t.credit(sourceOf(outcome))
	step.Result, t.untrusted = outcome.GetResult(), t.untrusted || outcome.GetUntrusted()
	t.keepDocuments(decision, outcome)
	var ran router.Spoken
	if outcome.GetUntrusted() {
		ran = t.router.Fetched(decision, t.began, outcome)
	} else {
		ran = t.router.Ran(decision, t.began, outcome.GetResult().AsMap())
	}
	t.reply(agentv1.Status_STATUS_DONE, outcome.GetReply())
	if decision.Timing != "" {
		ran.Undo, err = t.followThrough(ctx, decision, outcome.GetResult().AsMap(), ran.Undo)
	}
	t.after.Focus = t.after.Focus.With(ran)
	return err
}

// answerByLookup asks the tools whose hints cover a question, until one knows.
func (t *turn) answerByLookup(ctx context.Context, decisions []router.Decision) bool {
	if len(decisions) > 1 {
		return false
	}
	for _, lookup := range decisions[0].Lookups {
		if outcome, ok := t.consult(ctx, lookup); ok {
			t.failIf(t.report(ctx, lookup, t.step(lookup), outcome))
			return true
		}
	}
	return false
}

// answerByOtherTool is for a lone question that the classifier gave to a tool which refuses it: "what is Rex's chip number" is no contact's.
func (t *turn) answerByOtherTool(ctx context.Context, refused router.Decision) bool {
	if len(t.answer.Steps) > 1 || len(t.unrun) > 0 || t.router.Action(refused.Action).Changes() || refused.Reason != router.Examples {
		return false
	}
	steps := t.answer.Steps
	t.answer.Steps = nil
	if t.answerByLookup(ctx, []router.Decision{{Lookups: t.router.Lookups(ctx, t.answer.Heard)}}) {
		return true
	}
	t.answer.Steps = steps
	return false
}

// consult runs an action that only reads, unless it would have to ask the user something. It reports whether that knew the answer.
func (t *turn) consult(ctx context.Context, lookup router.Decision) (*pluginv1.Outcome, bool) {
	prepared, err := t.prepare(ctx, stepOf(lookup), nil)
	if err != nil || prepared.Question != nil || prepared.ReadBack != "" {
		t.withdraw(ctx, &pending{CommitID: prepared.GetId()})
		return nil, false
	}
	outcome, err := calljournal.Commit(ctx, t.tools, prepared.Id)
	return outcome, err == nil && !outcome.GetUnanswered()
}

// answerInstead tries the user's documents for a lone question that its tool could not answer.
func (t *turn) answerInstead(ctx context.Context, decision router.Decision) bool {
	alone := len(t.answer.Steps) == 1 && len(t.unrun) == 0 && t.before.Pending == nil
	if !alone || t.router.Action(decision.Action).Changes() {
		return false
	}
	replies := t.replies
	answered := t.answerFromSources(ctx, []router.Decision{{Action: router.Chat, Tier: decision.Tier, Reason: router.Personal, Question: t.answer.Heard}})
	if !answered {
		t.replies = replies // the tool's own answer needs no excuse for the library
	}
	return answered
}

// replace runs a correction that is ready. Only now is the command that it corrects taken back, and that is done again if the correction fails.
func (t *turn) replace(ctx context.Context, correction router.Decision, step *agentv1.Step, id string) error {
	old, replies := correction.Replaces, t.replies
	correction.Replaces = nil
	t.answer.Steps = t.answer.Steps[:len(t.answer.Steps)-1]
	if err := t.act(ctx, *old.Undo); err != nil || t.after.Pending != nil {
		t.withdraw(ctx, &pending{CommitID: id})
		return err
	}
	t.after.Focus = t.after.Focus[:len(t.after.Focus)-1].Without(*old) // "undo that" is to mean the correction
	if old.Undo.Action == correction.Action {
		t.replies = replies // the undo's reply tells of a state that is about to change again
	}
	t.answer.Steps = append(t.answer.Steps, step)
	err := t.commit(ctx, correction, step, id)
	if err != nil {
		return errors.Join(err, t.act(ctx, old.Decision))
	}
	return nil
}
