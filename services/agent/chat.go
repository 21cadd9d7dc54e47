package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	agentv1 "pipit/proto/pipit/agent/v1"
	llmv1 "pipit/proto/pipit/llm/v1"
	"pipit/proto/rpc"
	"pipit/services/agent/router"
)

const (
	chatExchanges = 8
	chatBytes     = 3000 // of history and request together, well inside the default context
	chatTokens    = 256
)

// chat has the model answer. It sees earlier chat only: shown a tool's replies, a small model imitates them.
func (t *turn) chat(ctx context.Context, decision router.Decision) error {
	if decision.Reply != "" {
		return t.say(decision.Reply)
	}
	step := t.step(decision)
	if t.request.Routing == agentv1.Routing_ROUTING_NO_LLM {
		return errors.New(language().Replies.NotUnderstood)
	}
	history, err := t.memory.recent(ctx, t.request.Conversation, chatExchanges)
	if err != nil {
		return err
	}
	t.usedModel, step.Tier = true, router.TierLLM
	var written strings.Builder
	for part, err := range rpc.Receive(t.llm.Generate(ctx, &llmv1.GenerateRequest{Messages: chatPrompt(history, t.request.Text), MaxTokens: chatTokens})) {
		if err != nil {
			return t.modelFailure(step, err)
		}
		delta := part.Text
		if written.Len() == 0 {
			delta = strings.TrimLeft(delta, " \n")
		}
		if written.WriteString(delta); delta != "" {
			if err := t.send(delta); err != nil {
				return err
			}
		}
	}
	reply := cmp.Or(strings.TrimSpace(written.String()), language().Replies.NoAnswer)
	if err := t.memory.record(ctx, t.request.Conversation, exchange{t.request.Text, reply}); err != nil {
		return err
	}
	return t.reply(agentv1.Status_STATUS_DONE, reply)
}

func chatPrompt(history []exchange, text string) []*llmv1.Message {
	messages := []*llmv1.Message{{Role: "user", Content: text}}
	for size, i := len(text), len(history)-1; i >= 0; i-- {
		if size += len(history[i].request) + len(history[i].reply); size > chatBytes {
			break
		}
		messages = append([]*llmv1.Message{{Role: "user", Content: history[i].request}, {Role: "assistant", Content: history[i].reply}}, messages...)
	}
	return append([]*llmv1.Message{{Role: "system", Content: language().Prompts.Chat}}, messages...)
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
