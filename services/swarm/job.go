package swarm

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	swarmv1 "pipit/proto/pipit/swarm/v1"
	"pipit/services/platform/explain"
	"pipit/services/swarm/roles"
)

const (
	// How often a sub-task is tried when a model's process dies under it.
	attempts = 8
	// The pace of an old phone, in units of cost a second, until the job's own is known.
	firstPace = 100
	mostGaps  = 50
)

var errCancelled = errors.New("the job was cancelled")

// job is one analysis in progress. It implements roles.Job.
type job struct {
	*coordinator
	id      int64
	request *swarmv1.SubmitRequest
	cancel  context.CancelCauseFunc
	ended   chan struct{}

	mu             sync.Mutex
	view           *swarmv1.Job
	changed        chan struct{}
	expected, done map[string]float64 // cost, by role
	worked         float64            // the part of done that this process did
	started        time.Time
	uncounted      int // gaps past mostGaps
}

func (j *job) change(apply func()) {
	j.mu.Lock()
	defer j.mu.Unlock()
	apply()
	close(j.changed)
	j.changed = make(chan struct{})
}

// snapshot gives the job as it is, and a channel that closes when that is out of date.
func (j *job) snapshot() (*swarmv1.Job, <-chan struct{}) {
	j.mu.Lock()
	defer j.mu.Unlock()
	view := proto.CloneOf(j.view)
	done, left := 0.0, 0.0
	for _, role := range append(view.Roles, roles.Reading) {
		if done += j.done[role]; !slices.Contains(view.FinishedRoles, role) {
			left += max(j.expected[role]-j.done[role], 0)
		}
	}
	if view.State == swarmv1.State_STATE_RUNNING && done+left > 0 {
		// The first seconds say little, so the assumed pace counts as two of them.
		pace := (j.worked + 2*firstPace) / (time.Since(j.started).Seconds() + 2)
		view.Progress, view.Remaining = float32(done/(done+left)), durationpb.New(time.Duration(left/pace*float64(time.Second)))
	}
	return view, j.changed
}

func (j *job) Expect(role string, cost float64) { j.change(func() { j.expected[role] = cost }) }

func (j *job) Update(apply func(*swarmv1.Report)) { j.change(func() { apply(j.view.Report) }) }

func (j *job) Do(ctx context.Context, task roles.Task) ([]byte, error) {
	result, err := j.store.result(j.id, task.Role, task.Part)
	if result == nil && err == nil {
		result, err = j.assign(ctx, task)
	}
	if err != nil && ctx.Err() != nil {
		return nil, err
	}
	j.change(func() {
		j.done[task.Role] += task.Cost
		switch report := j.view.Report; {
		case err == nil || task.Role == roles.Reading: // the roles that needed it say so
		case len(report.Gaps) < mostGaps:
			report.Gaps = append(report.Gaps, &swarmv1.Gap{Role: task.Role, Part: task.Part, Reason: strings.ToValidUTF8(explain.Error(err), "?")})
		default:
			j.uncounted++
		}
	})
	return result, err
}

// assign has a worker run a sub-task. Spoken jobs go first, then short ones, and within a job the cheap sub-tasks, so that results come early.
func (j *job) assign(ctx context.Context, task roles.Task) ([]byte, error) {
	rank := [3]float64{1, float64(len(j.request.Text)), task.Cost}
	if j.request.Spoken {
		rank[0] = 0
	}
	if task.Role == roles.Translation {
		rank[2] = 1e9 // last, and in the order of the text
	}
	for attempt := 1; ; attempt++ {
		if err := j.awaitGoAhead(ctx); err != nil {
			return nil, err
		}
		result, err := j.attempt(ctx, task, rank)
		// After a death the launcher may refuse for a moment, or for as long as memory is short.
		code := status.Code(err)
		passing := code == codes.Unavailable || code == codes.ResourceExhausted || code == codes.FailedPrecondition && attempt > 1
		if !passing || attempt == attempts {
			return result, err
		}
		select {
		case <-time.After(10 * time.Millisecond << attempt):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (j *job) attempt(ctx context.Context, task roles.Task, rank [3]float64) ([]byte, error) {
	number, dismiss, err := j.pool.hire(ctx, task.Role, rank)
	if err != nil {
		return nil, err
	}
	defer dismiss()
	name, started := fmt.Sprintf("%s-%d", task.Role, number), time.Now()
	worker := &swarmv1.Worker{} // reading is the coordinator's own work
	j.change(func() {
		if at := slices.IndexFunc(j.view.Workers, func(w *swarmv1.Worker) bool { return w.Name == name }); at >= 0 {
			worker = j.view.Workers[at]
		}
		worker.Doing = task.Part
	})
	result, err := task.Run(ctx)
	if err == nil {
		err = j.store.saveResult(j.id, task.Role, task.Part, result)
	}
	if err == nil {
		j.service.Events.Publish("WORKER DONE", fmt.Sprintf("job %d, %s: %s", j.id, task.Part, name), time.Since(started))
	}
	j.change(func() {
		if worker.Doing == task.Part {
			worker.Doing = ""
		}
		if err == nil {
			worker.Done++
			j.worked += task.Cost
		}
	})
	return result, err
}

// awaitGoAhead holds batch work back while the launcher says that the phone cannot afford it.
func (j *job) awaitGoAhead(ctx context.Context) error {
	for reason := ""; !j.request.Spoken; {
		if now := j.service.BatchDelay(ctx); now != reason {
			reason = now
			j.change(func() { j.view.Waiting = reason })
		}
		if reason == "" {
			break
		}
		select {
		case <-time.After(5 * time.Second):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}
