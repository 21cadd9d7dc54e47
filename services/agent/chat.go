package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	agentv1 "pipit/proto/pipit/agent/v1"
	llmv1 "pipit/proto/pipit/llm/v1"
	"pipit/proto/rpc"
	"pipit/services/agent/phrase"
	"pipit/services/agent/router"
	"pipit/services/language/words"
)

// The three ways in which the chat model speaks. Each was asked for.

const (
	chatExchanges = 8
	chatTokens    = 256
	// A conversation with the model ends after this much silence, or at the next command.
	conversationLasts = 5 * time.Minute
)

// prompt is a request to the model. What a tool said stays out: it may be untrusted, and a small model imitates it.
type prompt struct {
	system         string
	shown, history []exchange
	text           string
	// lead begins the reply.
	lead string
	// held keeps the reply back until it is whole.
	held bool
}

func (t *turn) conversing() bool { return time.Now().Before(t.before.ChatsUntil) }

// guess answers one question, says that it is a guess, and remembers nothing of it.
func (t *turn) guess(ctx context.Context, step *agentv1.Step, asked router.Decision) error {
	p := prompt{system: t.language.Prompts.Guess, text: asked.Question, lead: t.language.Replies.Guessed}
	for pair := range slices.Chunk(t.language.Prompts.Exchanges, 2) {
		p.shown = append(p.shown, exchange{pair[0], pair[1]})
	}
	written, err := t.generate(ctx, step, p)
	if err == nil {
		t.modelSays(p.lead + written)
	}
	return err
}

// write begins afresh unless it is asked for more of the same.
func (t *turn) write(ctx context.Context, step *agentv1.Step, asked router.Decision) error {
	p := prompt{system: t.language.Prompts.Write, text: asked.Question}
	if asked.Reason == router.WriteMore || t.conversing() {
		p.history = t.before.Chat
	}
	written, err := t.generate(ctx, step, p)
	if err == nil {
		t.keepExchange(p, written)
		t.modelSays(written)
	}
	return err
}

// converse holds back the reply to a remark. Told of something to be done, a small model says that it has done it.
func (t *turn) converse(ctx context.Context, step *agentv1.Step, asked router.Decision) error {
	p := prompt{system: t.language.Prompts.Converse, history: t.after.Chat, text: asked.Question, held: asked.Reason == router.Remark}
	written, err := t.generate(ctx, step, p)
	if err != nil {
		return err
	}
	if p.held && claims(t.language.Split(written)) {
		return errors.New(t.language.Reasons[string(router.NoTool)])
	}
	t.keepExchange(p, written)
	t.modelSays(written)
	return nil
}

// keepExchange starts again when the model repeats itself, or it would go on doing so.
func (t *turn) keepExchange(p prompt, written string) {
	t.after.Chat = nil
	if !slices.ContainsFunc(p.history, func(e exchange) bool { return e.Reply == written }) {
		kept := p.history[max(len(p.history)+1-chatExchanges, 0):]
		t.after.Chat = append(slices.Clone(kept), exchange{p.text, written})
	}
}

func (t *turn) modelSays(text string) {
	t.credit(agentv1.Source_SOURCE_MODEL)
	t.reply(agentv1.Status_STATUS_DONE, text)
}

func (p prompt) request() *llmv1.GenerateRequest {
	messages := []*llmv1.Message{{Role: "system", Content: p.system}}
	for _, e := range slices.Concat(p.shown, p.history) {
		messages = append(messages, &llmv1.Message{Role: "user", Content: e.Request}, &llmv1.Message{Role: "assistant", Content: e.Reply})
	}
	messages = append(messages, &llmv1.Message{Role: "user", Content: p.text})
	return &llmv1.GenerateRequest{Messages: messages, FixedMessages: uint32(1 + 2*len(p.shown)), MaxTokens: chatTokens, TrimHistory: true}
}

// generate sends the words on as they come, if they are the start of the reply.
func (t *turn) generate(ctx context.Context, step *agentv1.Step, p prompt) (string, error) {
	if t.request.Routing == agentv1.Routing_ROUTING_NO_LLM || t.request.Routing == agentv1.Routing_ROUTING_TEMPLATE_ONLY {
		return "", errors.New(t.language.Replies.NoModel)
	}
	t.usedModel, step.Tier = true, router.TierLLM
	streams := !p.held && len(t.replies) == 0
	var written strings.Builder
	for part, err := range rpc.Receive(t.llm.Generate(ctx, p.request())) {
		if err != nil {
			return "", t.modelFailure(step, err)
		}
		delta, lead := part.Text, ""
		if written.Len() == 0 {
			delta, lead = strings.TrimLeft(delta, " \n"), p.lead
		}
		written.WriteString(delta)
		if delta != "" && streams {
			t.credit(agentv1.Source_SOURCE_MODEL)
			if err := t.send(lead + delta); err != nil {
				return "", err
			}
		}
	}
	if written.Len() == 0 {
		return "", errors.New(t.language.Replies.NoAnswer)
	}
	return strings.TrimSpace(written.String()), nil
}

// claims reports whether the model's reply says that something has been or will be done.
func claims(reply words.Sentence) bool {
	for at := range reply.Words {
		length, ok := phrase.Opening("claims", reply.From(at))
		if ok && (length > 1 || at == 0 || reply.Words[at-1].Pause) {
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
	step.Tier = router.TierNone
	if t.request.Routing == agentv1.Routing_ROUTING_LLM_ONLY {
		return err
	}
	return fmt.Errorf("%s: %w", t.language.Replies.NoModel, err)
}
