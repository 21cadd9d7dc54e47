package engine

import (
	"context"
	"slices"

	"google.golang.org/protobuf/proto"

	llmv1 "pipit/proto/pipit/llm/v1"
	"pipit/services/llm/chat"
	"pipit/services/llm/grammar"
	"pipit/services/llm/scheduler"
	"pipit/services/llm/toolcall"
	"pipit/services/llm/writer"
)

// Samples give way until this much of the context is left for a request and its answer.
const requestRoom = 256

// menu is a set of actions with the prompt that shows them.
type menu struct {
	actions []*llmv1.Action
	form    *toolcall.Form
	prompt
}

func (e *Engine) menuOf(actions []*llmv1.Action) (*menu, error) {
	if m := e.menu.Load(); m != nil && slices.EqualFunc(m.actions, actions, func(a, b *llmv1.Action) bool { return proto.Equal(a, b) }) {
		return m, nil
	}
	form, err := toolcall.New(actions)
	if err != nil {
		return nil, badRequest("%w", err)
	}
	m := &menu{actions: actions, form: form}
	for samples := form.Samples(); ; samples -= max(samples/8, 1) {
		instruction, answered := form.Prompt(samples)
		m.prompt, err = e.prompt(conversation{messages: []chat.Message{{Role: "user", Content: instruction}}, opening: answered})
		if err == nil && (samples == 0 || len(m.tokens)+requestRoom <= e.context.Tokens) {
			e.menu.Store(m)
			return m, nil
		} else if samples == 0 {
			return nil, err
		}
	}
}

// question is a request, made ready for the model.
type question struct {
	*menu
	asked string // what follows the menu's prompt
	rule  *grammar.Rule
}

func (e *Engine) question(request *llmv1.PickActionRequest) (q question, err error) {
	if q.menu, err = e.menuOf(request.GetActions()); err != nil {
		return q, err
	}
	if err := e.checkBytes(len(q.text) + len(request.Request)); err != nil {
		return q, err
	}
	q.asked = e.template.Defuse(toolcall.Ask(request.Request))
	if q.rule, err = q.form.Rule(request.Request, request.Shortlist); err != nil {
		return q, badRequest("%w", err)
	}
	return q, nil
}

// PickAction has the model write a call in the form of package toolcall.
func (e *Engine) PickAction(ctx context.Context, request *llmv1.PickActionRequest) (*llmv1.PickActionResponse, error) {
	q, err := e.question(request)
	if err != nil {
		return nil, err
	}
	job := scheduler.Job{
		Prompt: slices.Concat(q.tokens, e.vocabulary.Continuation(q.asked)), Saved: len(q.tokens), Batch: request.Priority == llmv1.Priority_PRIORITY_BATCH,
	}
	if err := e.checkTokens(len(job.Prompt)); err != nil {
		return nil, err
	}
	output := &writer.Output{Limit: min(e.context.Tokens-len(job.Prompt), requestRoom+2*len(request.Request))}
	guided := &writer.Guided{Output: output, Vocabulary: e.vocabulary}
	cost, err := e.guide(ctx, job, q.rule, guided)
	if err != nil {
		return nil, err
	}
	call, err := q.form.Parse(request.Request, output.Text())
	if err != nil {
		return nil, err
	}
	return &llmv1.PickActionResponse{
		Action: call.Action, ParamsJson: call.Params, Probability: float32(guided.Probability(call.NameBytes)),
		Answer: output.Text(), Usage: usage(len(job.Prompt), cost, output),
	}, nil
}

// ExplainPick shows what PickAction would put to the model.
func (e *Engine) ExplainPick(request *llmv1.PickActionRequest) (*llmv1.ExplainPickResponse, error) {
	q, err := e.question(request)
	if err != nil {
		return nil, err
	}
	messages, schema, err := q.form.JSONPrompt(request.Request, request.Shortlist)
	return &llmv1.ExplainPickResponse{Prompt: q.text + q.asked, Grammar: q.rule.GBNF(), Messages: messages, JsonSchema: schema}, err
}
