package agent

import (
	"context"
	"slices"
	"time"

	schedulev1 "pipit/proto/pipit/schedule/v1"
	"pipit/services/agent/phrase"
	"pipit/services/agent/router"
	"pipit/services/language/words"
	"pipit/services/platform/explain"
)

// silencesRing reports whether the request is for something that is ringing, which comes before anything that was spoken of.
func (t *turn) silencesRing(ctx context.Context, said words.Sentence) bool {
	if !phrase.Is("hush", said) {
		return false
	}
	listed, _ := t.schedule.List(ctx, &schedulev1.ListRequest{}) // if that fails, the words have their other meaning
	return slices.ContainsFunc(listed.GetEntries(), (*schedulev1.Entry).GetRinging)
}

// stopRing leaves any question open, and the focus where it was.
func (t *turn) stopRing(ctx context.Context) error {
	stop, _ := t.router.Template(t.language.Split(t.language.Replies.StopRinging))
	err := t.act(ctx, stop)
	t.after.Focus = t.before.Focus
	if waiting := t.before.Pending; waiting != nil && err == nil && time.Now().Before(waiting.Expires) {
		t.askAgain(waiting)
	}
	return err
}

// resume takes the request as the answer to what is pending, if it is one. Any other request ends the wait.
func (t *turn) resume(ctx context.Context, said words.Sentence) (handled bool, err error) {
	waiting, yes := t.before.Pending, router.IsYes(said)
	if waiting == nil {
		return (phrase.Covers("yes", said) && yes || phrase.Covers("no", said)) && t.answersNothing(said), nil
	}
	open := time.Now().Before(waiting.Expires)
	further, hasFurther := t.router.AfterYes(said)
	switch {
	case yes && waiting.wantsYes():
		return true, t.agree(ctx, waiting, open)
	case hasFurther && waiting.wantsYes():
		waiting.Rest = append(waiting.Rest, further)
		return true, t.agree(ctx, waiting, open)
	case t.router.Declines(waiting.Question, said):
		t.drop(ctx, waiting)
		t.say(t.language.Replies.Cancelled)
		return true, nil
	case open && phrase.Is("sayAgain", said):
		t.askAgain(waiting)
		return true, nil
	}
	next, answers := t.router.Answered(ctx, waiting.Question, said, t.routing())
	triesToCorrect := !answers && t.router.TriesToCorrect(ctx, said, t.routing())
	if open && waiting.Decision.Action != router.Chat && (answers || triesToCorrect) {
		return true, t.amend(ctx, waiting, next, answers)
	}
	t.drop(ctx, waiting)
	// Free text could be anything, so after a lapse it is a new request.
	if answers && !next.EndsOpen() {
		t.say(t.language.Replies.Lapsed)
		return true, nil
	}
	return false, nil
}

// drop ends a wait. The command stays in the focus, though with no time, for "call her instead".
func (t *turn) drop(ctx context.Context, waiting *pending) {
	t.withdraw(ctx, waiting)
	if waiting.Decision.Action != router.Chat && !waiting.Decision.NeedsYes() {
		t.after.Focus = t.after.Focus.With(router.Spoken{Decision: waiting.Decision})
	}
}

// answersNothing says so of a yes or a no. But "stop" may be a command, "cancel that" an undo, and either a turn in a conversation.
func (t *turn) answersNothing(said words.Sentence) bool {
	command, _ := t.router.Template(said)
	last, recent := t.before.Focus.Last()
	undoes := recent && last.Action != router.Chat && (phrase.Covers("undo", said) || last.Undo != nil && phrase.Covers("withdraws", said))
	goesOn := recent && (last.Reason == router.Write || last.Reason == router.WriteMore) && phrase.Begins("moreWriting", said)
	readsOn := t.before.Reading != nil && time.Since(t.before.Reading.At) < readingLasts && asksForMore(t.request.Text)
	if t.router.Action(command.Action) != nil || undoes || goesOn || readsOn || t.conversing() {
		return false
	}
	t.say(t.language.Replies.NothingPending)
	return true
}

// agree runs what was read back or offered.
func (t *turn) agree(ctx context.Context, waiting *pending, open bool) error {
	decision := waiting.Decision.Agreed()
	if waiting.CommitID == "" && !open {
		t.say(t.language.Replies.Lapsed)
		return nil
	}
	t.continues(waiting)
	if waiting.CommitID == "" {
		return t.each(ctx, append([]router.Decision{decision}, waiting.Rest...))
	}
	t.unrun = waiting.Rest
	if err := t.commitConfirmed(ctx, decision, t.step(decision), waiting.CommitID); err != nil { // tools knows whether it has expired
		return err
	}
	if decision.Reason == router.Emergency {
		t.replies = append(t.replies, t.language.Replies.EmergencyCall)
	}
	return t.each(ctx, waiting.Rest)
}

// continues counts this turn's commands with those of the request that left the question, so that "undo that" takes back all.
func (t *turn) continues(waiting *pending) {
	t.after.Focus = slices.Clone(t.after.Focus)
	for i, command := range t.after.Focus {
		if command.At.Equal(waiting.Began) {
			t.after.Focus[i].At = t.began
		}
	}
}

// amend goes on with an answer or a correction. If a correction cannot be used, the draft is kept and read back again.
func (t *turn) amend(ctx context.Context, waiting *pending, next router.Decision, understood bool) error {
	if !understood {
		t.say(t.language.Reasons[string(router.UnclearChange)])
		t.askAgain(waiting)
		return nil
	}
	t.continues(waiting)
	err := t.each(ctx, append([]router.Decision{t.asHeard(next)}, waiting.Rest...))
	if err != nil && waiting.CommitID != "" && len(t.answer.Steps) == 1 && ctx.Err() == nil {
		t.replies = append(t.replies, t.language.Sentence(explain.Error(err)))
		t.askAgain(waiting)
		return nil
	}
	t.withdraw(ctx, waiting)
	return err
}
