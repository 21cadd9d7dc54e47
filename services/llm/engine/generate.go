package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	llmv1 "pipit/proto/pipit/llm/v1"
	"pipit/services/llm/grammar"
	"pipit/services/llm/scheduler"
	"pipit/services/llm/writer"
)

// DefaultMaxTokens is the length of an answer whose request names none.
const DefaultMaxTokens = 256

const mostStops = 32

// Generate hands text to emit as it is written, in whole characters. A slow emit holds up no other request.
func (e *Engine) Generate(ctx context.Context, request *llmv1.GenerateRequest, emit func(string) error) (*llmv1.Usage, error) {
	if len(request.Stop) > mostStops || slices.Contains(request.Stop, "") || len(request.Stop) > 0 && request.JsonSchema != "" {
		return nil, badRequest("there may be %d stop strings, none of them empty, and none with a schema", mostStops)
	}
	wanted := int(cmp.Or(request.MaxTokens, DefaultMaxTokens))
	p, job, err := e.generation(request, wanted)
	if err != nil {
		return nil, err
	}
	output := &writer.Output{Limit: min(wanted, e.context.Tokens-len(p.tokens))}
	pieces := make(chan string, output.Limit+2) // as many as can be written
	output.Emit = func(text string) { pieces <- text }
	sampler := writer.NewSampler(request.Temperature, request.Seed)
	run := func(ctx context.Context) (scheduler.Cost, error) {
		job.Writes = output.Limit
		job.Reader = &writer.Free{Output: output, Vocabulary: e.vocabulary, Sampler: sampler, Stop: request.Stop, IgnoreEnd: request.IgnoreEnd}
		return e.scheduler.Run(ctx, job)
	}
	if request.JsonSchema != "" {
		rule, err := compile(request.JsonSchema)
		if err != nil {
			return nil, badRequest("the schema: %w", err)
		}
		run = func(ctx context.Context) (scheduler.Cost, error) {
			guided := &writer.Guided{Output: output, Vocabulary: e.vocabulary, Sampler: sampler}
			cost, err := e.guide(ctx, job, rule, guided)
			if err == nil {
				err = Validate(request.JsonSchema, output.Text())
			}
			return cost, err
		}
	}
	cost, err := relay(ctx, run, pieces, emit)
	used := usage(len(p.tokens), cost, output)
	used.DroppedMessages = uint32(len(request.Messages) - len(p.messages))
	return used, err
}

func (e *Engine) generation(request *llmv1.GenerateRequest, answer int) (p prompt, job scheduler.Job, err error) {
	c, err := newConversation(request.Messages, request.AnswerPrefix, request.Priority)
	if err != nil {
		return p, job, err
	}
	if c.fix(int(request.FixedMessages)); c.batch && !request.TrimHistory {
		c.fix(len(c.messages))
	}
	if request.TrimHistory {
		p, err = e.trimmed(c, answer)
	} else {
		p, err = e.prompt(c)
	}
	if err != nil {
		return p, job, err
	}
	job = e.job(p)
	job.Chat = request.TrimHistory
	if request.TrimHistory && !e.model.Rewinds() {
		job.Marks = []int{e.turnMark(p)}
	}
	return p, job, nil
}

// relay passes on the pieces that run writes, and stops it if that fails.
func relay(ctx context.Context, run func(context.Context) (scheduler.Cost, error), pieces chan string, emit func(string) error) (cost scheduler.Cost, err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() {
		defer close(pieces)
		cost, err = run(ctx)
	}()
	for piece := range pieces {
		if ctx.Err() == nil {
			if err := emit(piece); err != nil {
				cancel(err)
			}
		}
	}
	return cost, cmp.Or(context.Cause(ctx), err)
}

// guide has the model write a text of the rule.
func (e *Engine) guide(ctx context.Context, job scheduler.Job, rule *grammar.Rule, guided *writer.Guided) (cost scheduler.Cost, err error) {
	if forced, more := guided.Begin(rule); more {
		job.Prompt, job.Writes, job.Reader = slices.Concat(job.Prompt, forced), guided.Limit-len(forced), guided
		cost, err = e.scheduler.Run(ctx, job)
	}
	if err == nil && guided.Truncated {
		err = ErrUnfinished
	}
	return cost, err
}

func compile(text string) (*grammar.Rule, error) {
	schema, err := grammar.Parse(text)
	if err != nil {
		return nil, err
	}
	return grammar.JSON(schema, grammar.Options{})
}

// Validate catches in a finished answer what a grammar cannot see, such as branches of a oneOf that overlap.
func Validate(schemaText, answer string) error {
	schema, err := grammar.Parse(schemaText)
	if err != nil {
		return badRequest("the schema: %w", err)
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		return badRequest("the schema: %w", err)
	}
	var value any
	if err = json.Unmarshal([]byte(answer), &value); err == nil {
		err = resolved.Validate(value)
	}
	if err != nil {
		return badRequest("the model could not be held to the schema: %w", err)
	}
	return nil
}
