// Package roles says how each kind of worker does its part of an analysis.
//
// The chat model reads as little as the job allows: the encoder reads
// everything, once, and picks the sentences that a role needs. A role cuts its
// work into sub-tasks and merges their results; the Job decides who runs each
// and when, and remembers those that are finished.
package roles

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"sync"

	"golang.org/x/sync/errgroup"

	swarmv1 "pipit/proto/pipit/swarm/v1"
	"pipit/services/language/passage"
)

// Task is one sub-task.
type Task struct {
	Role string
	// Part names it for people. With Role it is the key of the result, so it must be the same on every run.
	Part string
	// Cost is in tokens that the chat model reads, or their worth in time.
	Cost float64
	Run  func(context.Context) ([]byte, error)
}

// Job is the coordinator, as a role sees it.
type Job interface {
	// Expect sets the cost of all of a role's sub-tasks, for the time estimate.
	Expect(role string, cost float64)
	// Do has a worker run the task, unless its result is known. A failure is in the report by the time it returns.
	Do(context.Context, Task) ([]byte, error)
	// Update changes the report.
	Update(func(*swarmv1.Report))
}

// The costs, relative to reading one token with the chat model.
const (
	bytesInToken = 4.2
	writeCost    = 3.5
	encodeCost   = 0.06
)

func modelCost(bytesRead, tokensWritten int) float64 {
	return float64(bytesRead)/bytesInToken + writeCost*float64(tokensWritten)
}

func encoderCost(bytes int) float64 { return encodeCost * float64(bytes) / bytesInToken }

// The passages of a text up to article length are about this size.
const (
	passageBytes = 2000
	// A text up to this size is read whole: picking from it would save little.
	shortBytes = 600
)

// Work is one text being analysed.
type Work struct {
	job       Job
	models    Models
	request   *swarmv1.SubmitRequest
	sentences []passage.Sentence
	passages  []passage.Passage

	reading sync.Once
	vectors []vector
	unread  error
}

// NewWork splits the text. It is the budget too: past article length the number
// of passages grows with the root of the size, and the chat model's work with it.
func NewWork(job Job, models Models, request *swarmv1.SubmitRequest) *Work {
	models.turns = &turns{}
	w := &Work{job: job, models: models, request: request, sentences: passage.Sentences(request.Text)}
	count := float64(passage.Size(w.sentences)) / passageBytes
	w.passages = passage.Divide(w.sentences, int(math.Ceil(min(count, math.Sqrt(3*count)))))
	return w
}

// Role does one part of the analysis. It returns when its sub-tasks have; a failed one leaves a gap.
type Role func(context.Context, *Work)

// Builtin has the roles that need code, by name.
var Builtin = map[string]Role{
	"sentiment": sentiment, "topics": topics, "keywords": keywords, "summary": summary, "answers": answers, "translation": translation,
}

func (w *Work) in(p passage.Passage) []passage.Sentence { return w.sentences[p.From:p.To] }

func (w *Work) span(start, end int) *swarmv1.Span {
	return &swarmv1.Span{Text: w.request.Text[start:end], Start: uint32(start), End: uint32(end)}
}

func part(noun string, index int) string { return fmt.Sprintf("%s %d", noun, index+1) }

// do is Job.Do for a result of any type that JSON can hold.
func do[T any](ctx context.Context, w *Work, role, part string, cost float64, run func(context.Context) (T, error)) (result T, ok bool) {
	stored, err := w.job.Do(ctx, Task{role, part, cost, func(ctx context.Context) ([]byte, error) {
		result, err := run(ctx)
		if err != nil {
			return nil, err
		}
		return json.Marshal(result)
	}})
	return result, err == nil && json.Unmarshal(stored, &result) == nil
}

// each offers more sub-tasks at a time than any role has workers, and returns when all are done.
func each(ctx context.Context, count int, one func(int)) {
	var group errgroup.Group
	group.SetLimit(MostWorkers + 1)
	for i := 0; i < count && ctx.Err() == nil; i++ {
		group.Go(func() error {
			one(i)
			return nil
		})
	}
	_ = group.Wait()
}

// MostWorkers is the most that one role can have.
const MostWorkers = 16
