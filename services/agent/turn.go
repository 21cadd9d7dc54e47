package agent

import (
	"context"
	"fmt"
	"time"

	agentv1 "pipit/proto/pipit/agent/v1"
	toolsv1 "pipit/proto/pipit/tools/v1"
	"pipit/proto/rpc"
	"pipit/services/agent/router"
	"pipit/services/agent/words"
)

// An open question lapses after this long, so that a later request is not taken for its answer.
const questionLasts = 2 * time.Minute

// turn is the handling of one request. Its methods fill in the answer; an error fails the turn.
type turn struct {
	*server
	request   *agentv1.AskRequest
	router    *router.Router
	send      func(delta string) error
	answer    *agentv1.Answer
	usedModel bool
}

func (t *turn) run(ctx context.Context) error {
	if handled, err := t.resume(ctx); handled || err != nil {
		return err
	}
	started := time.Now()
	decision, err := t.router.Route(ctx, t.request.Text, t.request.Routing)
	t.usedModel = decision.Tier == router.TierLLM
	if err != nil {
		return t.modelFailure(t.step(decision), err)
	}
	t.events.Publish("ROUTE", fmt.Sprintf("%s (tier: %s)", decision.Action, decision.Tier), time.Since(started))
	if decision.Action == router.Chat {
		return t.chat(ctx, decision)
	}
	return t.act(ctx, decision)
}

func stepOf(decision router.Decision) *agentv1.Step {
	params, _ := rpc.ToStruct(decision.Params) // they came from JSON or from slots
	return &agentv1.Step{Action: decision.Action, Params: params, Tier: decision.Tier}
}

// step lists a decision in the answer, whatever comes of it.
func (t *turn) step(decision router.Decision) *agentv1.Step {
	step := stepOf(decision)
	t.answer.Steps = append(t.answer.Steps, step)
	return step
}

func (t *turn) reply(status agentv1.Status, text string) error {
	t.answer.Status, t.answer.Reply = status, text
	return nil
}

// act prepares an action, then runs it or waits for the user.
func (t *turn) act(ctx context.Context, decision router.Decision) error {
	step := t.step(decision)
	prepared, err := t.tools.Prepare(ctx, &toolsv1.PrepareRequest{Action: step.Action, Params: step.Params, Client: t.request.Conversation})
	switch {
	case err != nil:
		return err
	case prepared.Question != nil:
		question := prepared.Question
		return t.await(ctx, agentv1.Status_STATUS_NEEDS_INPUT, question.Text,
			pending{Decision: decision, Param: question.Param, Choices: question.Choices, Expires: time.Now().Add(questionLasts)})
	case prepared.ReadBack != "" && !t.request.Yes:
		return t.await(ctx, agentv1.Status_STATUS_NEEDS_CONFIRMATION, prepared.ReadBack,
			pending{Decision: decision, CommitID: prepared.Id, Expires: prepared.Expires.AsTime()})
	}
	return t.commit(ctx, step, prepared.Id)
}

func (t *turn) await(ctx context.Context, status agentv1.Status, question string, p pending) error {
	if err := t.memory.wait(ctx, t.request.Conversation, p); err != nil {
		return err
	}
	return t.reply(status, question)
}

func (t *turn) commit(ctx context.Context, step *agentv1.Step, id string) error {
	outcome, err := rpc.Commit(ctx, t.tools, id)
	if err != nil {
		return err
	}
	step.Result = outcome.GetResult()
	return t.reply(agentv1.Status_STATUS_DONE, outcome.GetReply())
}

// say answers without a tool or the model.
func (t *turn) say(text string) error {
	t.step(router.Decision{Action: router.Chat, Tier: router.TierTemplate})
	return t.reply(agentv1.Status_STATUS_DONE, text)
}

func language() *words.Language { return words.English() }
