package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	agentv1 "pipit/proto/pipit/agent/v1"
	"pipit/services/agent/router"
	"pipit/services/agent/slots"
)

// lookUpAction is the tool that a general question may be sent to.
const lookUpAction = "search_web"

// talk answers a request that runs no tool. The chat model speaks only where it was asked to.
func (t *turn) talk(ctx context.Context, decision router.Decision) error {
	switch decision.Reason {
	case router.SayAgain:
		return t.sayAgain(ctx, decision)
	case router.LookUp:
		return t.lookUp(ctx, decision)
	}
	step := t.step(decision)
	if decision.Reason != router.Remark && decision.Reason != router.UnclearChange {
		t.focusOn(decision)
	}
	if t.conversing() && decision.Reason != router.Goodbye {
		t.after.Chat, t.after.ChatsUntil = t.before.Chat, time.Now().Add(conversationLasts)
		if slices.Contains([]router.Reason{router.Remark, router.General, router.Converse}, decision.Reason) {
			return t.converse(ctx, step, decision)
		}
	}
	fixed := t.language.Reasons[string(decision.Reason)]
	switch decision.Reason {
	case router.Write, router.WriteMore:
		return t.write(ctx, step, decision)
	case router.Converse:
		t.after.ChatsUntil = time.Now().Add(conversationLasts)
		return t.converse(ctx, step, decision)
	case router.Guess:
		return t.guess(ctx, step, decision)
	case router.General:
		return t.offer(ctx, step, decision)
	case router.Emergency:
		t.emergency(ctx)
	case router.Whether:
		return t.recall(ctx, decision.About)
	case router.HowTo:
		t.reply(agentv1.Status_STATUS_DONE, fmt.Sprintf(t.language.Replies.HowTo, t.router.Action(decision.About).Sample.Text))
	case router.Abilities:
		t.reply(agentv1.Status_STATUS_DONE, t.abilities())
	case router.Remark, router.NoTool:
		return errors.New(fixed + " " + t.nearest(decision))
	case router.Health:
		return errors.New(fixed + " " + fmt.Sprintf(t.language.Replies.IfUrgent, t.emergencyNumber().said) + t.mayLookUp())
	case router.Live:
		return errors.New(fixed + t.mayLookUp())
	case router.Personal, router.UnclearChange:
		return errors.New(fixed)
	default:
		t.reply(agentv1.Status_STATUS_DONE, fixed)
	}
	return nil
}

func (t *turn) nearest(decision router.Decision) string {
	if action := t.router.Action(decision.About); action != nil && action.Sample != nil {
		return fmt.Sprintf(t.language.Replies.Nearest, action.Sample.Text)
	}
	return t.language.Replies.NoneNear
}

func (t *turn) abilities() string {
	const shown = 4
	actions := t.router.Actions()
	var samples []string
	for i, action := range actions {
		if action.Sample != nil && i%max(len(actions)/shown, 1) == 0 {
			samples = append(samples, fmt.Sprintf("%q", action.Sample.Text))
		}
	}
	return fmt.Sprintf(t.language.Replies.Abilities, len(actions), strings.Join(samples, ", "))
}

// sayAgain reads an untrusted reply afresh, since none is kept.
func (t *turn) sayAgain(ctx context.Context, decision router.Decision) error {
	last, recent := t.before.Focus.Last()
	if action := t.router.Action(last.Action); t.before.Reply == "" && recent && action != nil && !action.Changes() {
		return t.act(ctx, last.Decision)
	}
	t.step(decision)
	t.after.Chat, t.after.ChatsUntil = t.before.Chat, t.before.ChatsUntil
	if t.before.Reply == "" {
		return errors.New(t.language.Replies.NothingSaid)
	}
	t.credit(t.before.Source)
	t.reply(agentv1.Status_STATUS_DONE, t.before.Reply)
	return nil
}

func (t *turn) canLookUp() bool {
	return !t.settings.Offline && t.router.Action(lookUpAction) != nil && !slices.Contains(t.routing().SwitchedOff, lookUpAction)
}

func (t *turn) mayLookUp() string {
	if !t.canLookUp() {
		return ""
	}
	t.answer.Choices = []string{t.language.Replies.LookUpChoice}
	return " " + t.language.Replies.MayLookUp
}

func (t *turn) lookUp(ctx context.Context, asked router.Decision) error {
	search := router.Decision{Action: lookUpAction, Tier: asked.Tier, Reason: router.FollowUp}
	action := t.router.Action(lookUpAction)
	if action == nil {
		return errors.New(t.language.Reasons[string(router.NoTool)])
	}
	focus := t.after.Focus
	err := t.act(ctx, search.With(slots.Value{Param: action.ParamOf(slots.Text), Value: asked.Question}))
	if err != nil {
		t.after.Focus = focus // it can still be guessed
	}
	return err
}

// offer is for a general question. Unless a setting or --llm has already said yes, it neither leaves the device nor reaches the model.
func (t *turn) offer(ctx context.Context, step *agentv1.Step, asked router.Decision) error {
	replies, guesses := t.language.Replies, t.settings.Guess || t.request.Routing == agentv1.Routing_ROUTING_LLM_ONLY
	if t.settings.LookUp && t.canLookUp() {
		if err := t.lookUp(ctx, asked); err == nil || !guesses {
			return err
		}
	}
	if guesses {
		return t.guess(ctx, step, asked)
	}
	question, choices := replies.OfferGuess, []string{replies.GuessChoice}
	asked.Reason = router.Guess
	if t.canLookUp() {
		question, choices = replies.OfferLookUp+" "+replies.OrGuess, []string{replies.LookUpChoice, replies.GuessChoice}
		asked.Reason = router.LookUp
	}
	t.ask(agentv1.Status_STATUS_NEEDS_INPUT, t.language.Reasons[string(router.General)]+" "+question, &pending{Question: router.Question{Decision: asked, Choices: choices}})
	return nil
}
