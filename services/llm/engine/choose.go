package engine

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	llmv1 "pipit/proto/pipit/llm/v1"
	"pipit/services/llm/llama"
	"pipit/services/llm/writer"
)

const (
	mostLabels     = 256
	mostLabelBytes = 256
)

// CheckLabels fails unless the labels are fit to choose among.
func CheckLabels(labels []string) error {
	if len(labels) < 2 || len(labels) > mostLabels {
		return badRequest("there are %d labels, and there must be from 2 to %d", len(labels), mostLabels)
	}
	for i, label := range labels {
		if label == "" || len(label) > mostLabelBytes || slices.Contains(labels[:i], label) {
			return badRequest("label %d is empty, longer than %d bytes, or given twice", i+1, mostLabelBytes)
		}
	}
	return nil
}

// fork is a place where labels part: after the same tokens, each goes on with one of the options.
type fork struct {
	after   []llama.Token
	options []llama.Token
	labels  [][]int // for each option, the labels that take it
	shares  []float64
}

func (f *fork) Next(logits *llama.Logits) []llama.Token {
	f.shares = writer.Shares(writer.Gather(logits, f.options))
	return nil
}

func (f *fork) Few() bool { return true }

// forks lists where some labels part, from a depth on; the first is where they all do.
func forks(spelled [][]llama.Token, labels []int, depth int) (found []*fork) {
	if len(labels) < 2 || depth == len(spelled[labels[0]]) {
		return nil
	}
	f := &fork{after: spelled[labels[0]][:depth]}
	for _, label := range labels {
		at := slices.Index(f.options, spelled[label][depth])
		if at < 0 {
			at, f.options, f.labels = len(f.options), append(f.options, spelled[label][depth]), append(f.labels, nil)
		}
		f.labels[at] = append(f.labels[at], label)
	}
	if len(f.options) > 1 {
		found = append(found, f)
	}
	for _, group := range f.labels {
		found = append(found, forks(spelled, group, depth+1)...)
	}
	return found
}

// Choose reads logits only where labels part, so those with different first tokens cost nothing beyond the prompt.
func (e *Engine) Choose(ctx context.Context, request *llmv1.ChooseRequest) (*llmv1.ChooseResponse, error) {
	if err := CheckLabels(request.Labels); err != nil {
		return nil, err
	}
	c, err := newConversation(request.Messages, request.AnswerPrefix, request.Priority)
	if err != nil {
		return nil, err
	}
	c.fix(len(c.messages))
	p, err := e.prompt(c)
	if err != nil {
		return nil, err
	}
	spelled, all := make([][]llama.Token, len(request.Labels)), make([]int, len(request.Labels))
	for i, label := range request.Labels {
		// The end of the turn tells a label from a longer one that begins with it.
		spelled[i], all[i] = append(e.vocabulary.Continuation(e.template.Defuse(label)), max(e.model.EOS(), 0)), i
		if err := e.checkTokens(len(p.tokens) + len(spelled[i]) - 1); err != nil {
			return nil, err
		}
	}
	places := forks(spelled, all, 0)
	if len(places) == 0 {
		return nil, badRequest("the model cannot tell the labels apart")
	}
	used, err := e.weigh(ctx, p, places)
	if err != nil {
		return nil, err
	}
	probabilities := slices.Repeat([]float32{1}, len(all))
	for _, f := range places {
		for option, labels := range f.labels {
			for _, label := range labels {
				probabilities[label] *= float32(f.shares[option])
			}
		}
	}
	return &llmv1.ChooseResponse{Probabilities: probabilities, Best: uint32(slices.Index(probabilities, slices.Max(probabilities))), Usage: used}, nil
}

// weigh has the model score the first fork, then the others together from where that one ended.
func (e *Engine) weigh(ctx context.Context, p prompt, places []*fork) (*llmv1.Usage, error) {
	job := e.job(p)
	job.Prompt, job.Reader = slices.Concat(p.tokens, places[0].after), places[0]
	if len(places) > 1 {
		job.Marks = append(job.Marks, len(job.Prompt))
	}
	cost, err := e.scheduler.Run(ctx, job)
	if err != nil {
		return nil, err
	}
	started := time.Now()
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(e.context.Sequences)
	for _, f := range places[1:] {
		branch := job
		branch.Prompt, branch.Reader = slices.Concat(p.tokens, f.after), f
		group.Go(func() error {
			_, err := e.scheduler.Run(ctx, branch)
			return err
		})
	}
	err = group.Wait()
	cost.WriteTime = time.Since(started)
	return usage(len(p.tokens), cost, &writer.Output{}), err
}
