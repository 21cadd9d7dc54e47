package agent

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	agentv1 "pipit/proto/pipit/agent/v1"
	"pipit/proto/rpc"
	"pipit/services/agent/router"
	"pipit/services/platform/explain"
)

// An open question lapses after this long, so that a later request is not mistaken for its answer.
const questionLasts = 2 * time.Minute

// This is enough to encode a new plugin's examples. A new home's take longer than anyone should wait for an answer.
const learningPatience = 3 * time.Second

// turn is the handling of one request. Its methods add to the answer; an error fails the turn.
type turn struct {
	*server
	request *agentv1.AskRequest
	router  *router.Router
	send    func(delta string) error

	began         time.Time
	before, after dialogue
	answer        *agentv1.Answer
	replies       []string
	unrun         []router.Decision // the commands after the one in hand
	usedModel     bool
	untrusted     bool

	speaker   speaker
	foreign   *pending // what waits in this dialogue, but was not put to this client
	contests  bool     // a read-back waited that was given in another way; see thread
	committed bool     // it has been stored, before a confirmed call
}

// take handles the request and stores what came of it.
func (t *turn) take(ctx context.Context) {
	t.began, t.speaker = time.Now().Round(0), speakerOf(ctx, t.request.Conversation)
	t.answer = &agentv1.Answer{Id: cmp.Or(t.request.Id, rand.Text()), Heard: t.request.Text, Status: agentv1.Status_STATUS_DONE, Source: agentv1.Source_SOURCE_NONE}
	defer t.track(t.answer.Id)()
	err := t.run(ctx)
	if ctx.Err() != nil && (errors.Is(err, context.Canceled) || status.Code(err) == codes.Canceled) {
		err = errors.New(t.language.Journal.Stopped)
	}
	t.failIf(err)
	t.closeDialogue(ctx)
	err = t.record(context.WithoutCancel(ctx))
	if t.after.Pending != nil {
		t.failIf(err)
	} else if err != nil {
		t.events.Publish("HISTORY FAILURE", err.Error(), 0) // what was done is still done
	}
	t.answer.Reply, t.answer.Warning = strings.Join(t.replies, " "), t.memory.warning()
	if t.after.Pending == nil && t.returnToDisk != nil {
		t.returnToDisk()
	}
}

func (t *turn) failIf(err error) {
	if err == nil {
		return
	}
	if t.reply(agentv1.Status_STATUS_FAILED, t.language.Sentence(explain.Error(err))); len(t.unrun) > 0 {
		t.replies = append(t.replies, t.language.Replies.RestNotDone)
	}
}

func (t *turn) run(ctx context.Context) (err error) {
	if err := t.openDialogue(ctx); err != nil {
		return err
	}
	if t.router, err = t.currentRouter(ctx); err != nil {
		return err
	}
	t.keepYesToItself()
	t.after.Focus = t.before.Focus
	ctx = router.WithPatience(ctx, learningPatience)
	said := t.language.Split(t.request.Text)
	if t.silencesRing(ctx, said) {
		return t.stopRing(ctx)
	}
	if handled, err := t.resume(ctx, said); handled || err != nil {
		return err
	}
	started := time.Now()
	t.answer.Heard = t.router.Likeliest(t.request.Text, t.request.Alternatives)
	options := t.routing()
	options.Ask = func(lookup router.Decision) (map[string]any, bool) {
		outcome, ok := t.consult(ctx, lookup)
		return outcome.GetResult().AsMap(), ok
	}
	decisions, err := t.router.Route(ctx, t.answer.Heard, options)
	first := decisions[0]
	t.usedModel = first.Tier == router.TierLLM
	if err != nil && (first.Action == router.Chat || ctx.Err() != nil) {
		return t.modelFailure(t.step(first), err)
	}
	t.events.PublishStep(ctx, "ROUTE", fmt.Sprintf("%s (tier: %s)", first.Action, first.Tier), time.Since(started))
	for i := range decisions {
		decisions[i] = t.asHeard(decisions[i])
	}
	if t.answerByLookup(ctx, decisions) || t.answerFromSources(ctx, decisions) {
		return nil
	}
	return t.each(ctx, decisions)
}

func (t *turn) routing() router.Options {
	options := t.options(t.request.Conversation, t.request.Routing)
	options.Focus, options.SecondOpinion = t.after.Focus, true
	return options
}

// asHeard has a change read back if a value in it may have been misheard.
func (t *turn) asHeard(decision router.Decision) router.Decision {
	if t.request.Doubtful && decision.Understood() && t.router.Action(decision.Action).Changes() {
		decision.Reason = router.Doubtful
	}
	return decision
}

// each runs commands in order, until one fails or waits for the user.
func (t *turn) each(ctx context.Context, decisions []router.Decision) error {
	for t.unrun = decisions; len(t.unrun) > 0 && t.after.Pending == nil; {
		decision, handle := t.unrun[0], t.act
		if t.unrun = t.unrun[1:]; decision.Action == router.Chat {
			handle = t.talk
		}
		if err := handle(ctx, decision); err != nil {
			return err
		}
	}
	return nil
}

func stepOf(decision router.Decision) *agentv1.Step {
	params, _ := rpc.ToStruct(decision.Params) // they came from JSON or from slots
	return &agentv1.Step{
		Action: decision.Action, Params: params, Tier: decision.Tier, Confidence: float32(decision.Confidence),
		Reason: string(decision.Reason), Unread: decision.Unread,
	}
}

// step lists a decision in the answer, whatever comes of it.
func (t *turn) step(decision router.Decision) *agentv1.Step {
	step := stepOf(decision.Meant())
	t.answer.Steps = append(t.answer.Steps, step)
	return step
}

func (t *turn) reply(status agentv1.Status, text string) {
	t.answer.Status, t.replies = status, append(t.replies, text)
}

// say answers without a tool or the model.
func (t *turn) say(text string) {
	t.step(router.Decision{Action: router.Chat, Tier: router.TierTemplate})
	t.reply(agentv1.Status_STATUS_DONE, text)
}

func actionsOf(answer *agentv1.Answer) (names []string) {
	for _, step := range answer.Steps {
		names = append(names, step.Action)
	}
	return slices.Compact(names)
}
