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
	toolsv1 "pipit/proto/pipit/tools/v1"
	"pipit/proto/rpc"
	"pipit/services/agent/router"
	values "pipit/services/language"
	"pipit/services/language/words"
)

// An open question lapses after this long, and so does "and tomorrow?", so that a later request is not mistaken for one.
const questionLasts = 2 * time.Minute

// This is enough to encode a new plugin's examples. A new home's take longer than anyone should wait for an answer.
const learningPatience = 3 * time.Second

// turn is the handling of one request. Its methods add to the answer; an error fails the turn.
type turn struct {
	*server
	request *agentv1.AskRequest
	router  *router.Router
	send    func(delta string) error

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
	t.speaker = speakerOf(ctx, t.request.Conversation)
	t.answer = &agentv1.Answer{Id: cmp.Or(t.request.Id, rand.Text()), Heard: t.request.Text, Status: agentv1.Status_STATUS_DONE, Source: agentv1.Source_SOURCE_NONE}
	defer t.track(t.answer.Id)()
	err := t.run(ctx)
	if ctx.Err() != nil && (errors.Is(err, context.Canceled) || status.Code(err) == codes.Canceled) {
		err = errors.New(language().Journal.Stopped)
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
	if t.reply(agentv1.Status_STATUS_FAILED, values.English().Sentence(rpc.Message(err))); len(t.unrun) > 0 {
		t.replies = append(t.replies, language().Replies.RestNotDone)
	}
}

func (t *turn) run(ctx context.Context) (err error) {
	if err := t.openDialogue(ctx); err != nil {
		return err
	}
	t.after.Chat = t.before.Chat
	if t.router, err = t.currentRouter(ctx); err != nil {
		return err
	}
	t.keepYesToItself()
	said := words.English().Split(t.request.Text)
	if handled, err := t.resume(ctx, said); handled || err != nil {
		return err
	}
	if action, asks := t.asksWhetherDone(said); asks {
		t.step(router.Decision{Action: router.Chat, Tier: router.TierTemplate})
		return t.recall(ctx, action)
	}
	if handled, err := t.followUp(ctx, said); handled || err != nil {
		return err
	}
	started := time.Now()
	t.answer.Heard = t.router.Likeliest(t.request.Text, t.request.Alternatives)
	decisions, err := t.router.Route(router.WithPatience(ctx, learningPatience), t.answer.Heard, t.options(t.request.Conversation, t.request.Routing))
	first := decisions[0]
	t.usedModel = first.Tier == router.TierLLM
	if err != nil && (first.Action == router.Chat || ctx.Err() != nil) {
		return t.modelFailure(t.step(first), err)
	}
	t.events.Publish("ROUTE", fmt.Sprintf("%s (tier: %s)", first.Action, first.Tier), time.Since(started))
	return t.each(ctx, decisions)
}

// each runs commands in order, until one fails or waits for the user.
func (t *turn) each(ctx context.Context, decisions []router.Decision) error {
	for t.unrun = decisions; len(t.unrun) > 0 && t.after.Pending == nil; {
		decision, handle := t.unrun[0], t.act
		if t.unrun = t.unrun[1:]; decision.Action == router.Chat {
			handle = t.chat
		}
		if err := handle(ctx, decision); err != nil {
			return err
		}
	}
	return nil
}

func stepOf(decision router.Decision) *agentv1.Step {
	params, _ := rpc.ToStruct(decision.Params) // they came from JSON or from slots
	return &agentv1.Step{Action: decision.Action, Params: params, Tier: decision.Tier, Confidence: float32(decision.Confidence)}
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

func (t *turn) prepare(ctx context.Context, step *agentv1.Step) (*toolsv1.PrepareResponse, error) {
	t.credit(agentv1.Source_SOURCE_TOOL)
	return t.tools.Prepare(ctx, &toolsv1.PrepareRequest{Action: step.Action, Params: step.Params, Client: t.speaker.conversation})
}

// act prepares an action, then runs it or waits for the user.
func (t *turn) act(ctx context.Context, decision router.Decision) error {
	decision = t.named(decision)
	step := t.step(decision)
	if decision.Refusal != "" {
		return errors.New(decision.Refusal)
	}
	prepared, err := t.prepare(ctx, step)
	switch {
	case err != nil:
		t.remember(&done{Decision: decision, At: time.Now(), Failed: true}) // "no, I meant Sam" can mend it
		return err
	case prepared.Question != nil:
		question := prepared.Question
		t.after.Pending = &pending{Decision: decision, Param: question.Param, Choices: question.Choices, Expires: time.Now().Add(questionLasts), Rest: t.unrun}
		t.answer.Choices = question.Choices
		t.reply(agentv1.Status_STATUS_NEEDS_INPUT, question.Text)
	case prepared.ReadBack != "" && !t.request.Yes:
		t.after.Pending = &pending{Decision: decision, CommitID: prepared.Id, Expires: prepared.Expires.AsTime(), Rest: t.unrun}
		t.reply(agentv1.Status_STATUS_NEEDS_CONFIRMATION, prepared.ReadBack)
	case prepared.ReadBack != "":
		return t.commitConfirmed(ctx, decision, step, prepared.Id)
	default:
		return t.commit(ctx, decision, step, prepared.Id)
	}
	return nil
}

// remember keeps a command for the next turn, with those before it in the same request.
func (t *turn) remember(ran *done) {
	ran.Earlier, t.after.Last = t.after.Last, ran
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

func language() *words.Language { return words.English() }
