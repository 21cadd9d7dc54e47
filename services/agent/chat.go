package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	agentv1 "pipit/proto/pipit/agent/v1"
	llmv1 "pipit/proto/pipit/llm/v1"
	"pipit/proto/rpc"
	"pipit/services/agent/router"
	"pipit/services/language/words"
)

const (
	chatExchanges = 8
	chatTokens    = 256
)

// chat answers a request that runs nothing.
func (t *turn) chat(ctx context.Context, decision router.Decision) error {
	step, question := t.step(decision), cmp.Or(decision.Question, t.answer.Heard)
	switch {
	case decision.Reply != "":
		t.reply(agentv1.Status_STATUS_DONE, decision.Reply)
		return nil
	case decision.Whether != "":
		return t.recall(ctx, decision.Whether)
	case asksOfOwnAffairs(question, t.before.Chat):
		t.reply(agentv1.Status_STATUS_DONE, language().Replies.CannotCheck)
		return nil
	case t.request.Routing == agentv1.Routing_ROUTING_NO_LLM || t.request.Routing == agentv1.Routing_ROUTING_TEMPLATE_ONLY:
		return errors.New(language().Replies.NotUnderstood)
	}
	t.usedModel, step.Tier = true, router.TierLLM
	// Told to do something, a small model says that it has. So the answer to an order is read before it is shown.
	mayStream := len(t.replies) == 0 && router.Begins("wantsWords", words.English().Split(question))
	var written strings.Builder
	request := &llmv1.GenerateRequest{Messages: chatPrompt(t.before.Chat, question), FixedMessages: uint32(1 + len(language().Prompts.Exchanges)), MaxTokens: chatTokens, TrimHistory: true}
	for part, err := range rpc.Receive(t.llm.Generate(ctx, request)) {
		if err != nil {
			return t.modelFailure(step, err)
		}
		delta := part.Text
		if written.Len() == 0 {
			delta = strings.TrimLeft(delta, " \n")
		}
		if written.WriteString(delta); delta != "" && mayStream {
			t.credit(agentv1.Source_SOURCE_MODEL)
			if err := t.send(delta); err != nil {
				return err
			}
		}
	}
	reply := cmp.Or(strings.TrimSpace(written.String()), language().Replies.NoAnswer)
	if !mayStream && claims(reply) {
		reply = language().Replies.NoTool
	} else if written.Len() > 0 {
		t.credit(agentv1.Source_SOURCE_MODEL)
	}
	t.after.Chat = append(t.after.Chat, exchange{question, reply})
	t.after.Chat = t.after.Chat[max(len(t.after.Chat)-chatExchanges, 0):]
	t.reply(agentv1.Status_STATUS_DONE, reply)
	return nil
}

// asksOfOwnAffairs reports a question such as "what is my balance" or "is the oven on", to which the model would invent an answer.
// It may know if the user has spoken of themselves in this chat.
func asksOfOwnAffairs(question string, history []exchange) bool {
	said := words.English().Split(question)
	state := router.Begins("isIt", said) && language().States[said.Words[len(said.Words)-1].Text]
	return state || router.Begins("ownAffairs", said) && !slices.ContainsFunc(history, func(e exchange) bool {
		told := words.English().Split(e.Request)
		return !router.Begins("asks", told) && slices.ContainsFunc(told.Texts(), func(word string) bool { return language().Selves[word] })
	})
}

// chatPrompt holds earlier chat only. What a tool said stays out: it may be untrusted, and a small model imitates it.
func chatPrompt(history []exchange, text string) []*llmv1.Message {
	messages := []*llmv1.Message{{Role: "system", Content: language().Prompts.Chat}}
	var shown []exchange
	for pair := range slices.Chunk(language().Prompts.Exchanges, 2) {
		shown = append(shown, exchange{pair[0], pair[1]})
	}
	for _, e := range append(shown, history...) {
		messages = append(messages, &llmv1.Message{Role: "user", Content: e.Request}, &llmv1.Message{Role: "assistant", Content: e.Reply})
	}
	return append(messages, &llmv1.Message{Role: "user", Content: text})
}

// claims reports whether the model's reply says that something has been or will be done.
func claims(reply string) bool {
	said := words.English().Split(reply)
	for at := range said.Words {
		if length, ok := router.Own("claims").Opening(said.From(at)); ok && (length > 1 || at == 0 || said.Words[at-1].Pause) {
			return true
		}
	}
	return false
}

// modelFailure says why the model was wanted, where the trouble is that there is none.
func (t *turn) modelFailure(step *agentv1.Step, err error) error {
	if status.Code(err) != codes.FailedPrecondition {
		return err
	}
	if step.Tier = router.TierNone; t.request.Routing == agentv1.Routing_ROUTING_LLM_ONLY {
		return err
	}
	return fmt.Errorf("%s: %w", language().Replies.NotUnderstood, err)
}
