package swarm

import (
	"context"
	"errors"
	"fmt"
	"log"
	"sync"
	"time"

	launcherv1 "pipit/proto/pipit/launcher/v1"
	llmv1 "pipit/proto/pipit/llm/v1"
	swarmv1 "pipit/proto/pipit/swarm/v1"
	"pipit/services/language/passage"
	"pipit/services/platform/lifecycle"
	"pipit/services/swarm/roles"
)

// If the service is stopped with a job unfinished, the launcher starts it again after this long.
const resumeAfter = 10 * time.Second

// coordinator runs the jobs. A job is a function of its request whose sub-tasks
// are remembered, so resuming one is just running it again.
type coordinator struct {
	lifetime context.Context
	service  *lifecycle.Service
	launcher launcherv1.LauncherServiceClient
	models   roles.Models
	store    *store
	roster   roster
	pool     *pool

	running sync.Map // of *job, by ID
	all     sync.WaitGroup
}

func (c *coordinator) find(id int64) (*job, bool) {
	found, ok := c.running.Load(id)
	j, _ := found.(*job)
	return j, ok
}

func (c *coordinator) start(view *swarmv1.Job, request *swarmv1.SubmitRequest) {
	ctx, cancel := context.WithCancelCause(c.lifetime)
	j := &job{
		coordinator: c, id: view.Id, request: request, cancel: cancel, ended: make(chan struct{}),
		view: view, changed: make(chan struct{}), expected: map[string]float64{}, done: map[string]float64{}, started: time.Now(),
	}
	j.view.Report = &swarmv1.Report{Words: uint32(len(passage.Words(j.request.Text)))}
	for _, role := range c.roster.names() {
		for number := range c.roster[role].workers {
			j.view.Workers = append(j.view.Workers, &swarmv1.Worker{Name: fmt.Sprintf("%s-%d", role, number+1), Role: role})
		}
	}
	c.running.Store(j.id, j)
	release := c.service.Hold()
	c.all.Go(func() {
		defer release()
		defer cancel(nil)
		defer close(j.ended)
		c.run(ctx, j)
		if c.lifetime.Err() == nil || errors.Is(context.Cause(ctx), errCancelled) {
			c.end(ctx, j)
		}
	})
}

func (c *coordinator) run(ctx context.Context, j *job) {
	models := c.models
	if models.Priority = llmv1.Priority_PRIORITY_BATCH; j.request.Spoken {
		models.Priority = llmv1.Priority_PRIORITY_SPOKEN
	}
	work := roles.NewWork(j, models, j.request)
	var working sync.WaitGroup
	for _, name := range j.view.Roles {
		working.Go(func() {
			if role, ok := c.roster[name]; ok {
				role.run(ctx, work)
			} else {
				j.Update(func(r *swarmv1.Report) {
					r.Gaps = append(r.Gaps, &swarmv1.Gap{Role: name, Part: "the whole text", Reason: "the role has left the roster"})
				})
			}
			if ctx.Err() == nil {
				j.change(func() { j.view.FinishedRoles = append(j.view.FinishedRoles, name) })
			}
		})
	}
	working.Wait()
}

// end puts the report on disk before any watcher is told that the job has ended.
func (c *coordinator) end(ctx context.Context, j *job) {
	final, _ := j.snapshot()
	final.Remaining, final.Waiting = nil, ""
	if j.uncounted > 0 {
		final.Report.Gaps = append(final.Report.Gaps, &swarmv1.Gap{Part: fmt.Sprintf("%d more sub-tasks", j.uncounted), Reason: "they failed too"})
	}
	switch {
	case len(final.FinishedRoles) < len(final.Roles) && ctx.Err() != nil:
		final.State = swarmv1.State_STATE_CANCELLED
	case len(final.Report.Gaps) > 0:
		final.State, final.Progress = swarmv1.State_STATE_PARTIAL, 1
	default:
		final.State, final.Progress = swarmv1.State_STATE_DONE, 1
	}
	err := c.store.end(final)
	j.change(func() { j.view = final })
	if err != nil {
		log.Printf("the report of job %d is only in memory: %v", j.id, err)
		return
	}
	c.running.Delete(j.id)
	c.service.Events.Publish("JOB END", fmt.Sprintf("job %d: %s", j.id, final.State), time.Since(j.started))
	_, _ = c.launcher.ReleaseModel(c.lifetime, &launcherv1.ReleaseModelRequest{}) // failing that, the model leaves when idle
}

// unfinished lists the jobs in memory.
func (c *coordinator) unfinished() (jobs []*job) {
	for _, found := range c.running.Range {
		jobs = append(jobs, found.(*job))
	}
	return jobs
}

// leave waits for the jobs to stop, and asks to be started again if any is unfinished.
func (c *coordinator) leave() {
	c.all.Wait()
	var at time.Time
	if len(c.unfinished()) > 0 {
		at = time.Now().Add(resumeAfter)
	}
	c.service.WakeAt(at)
	_ = c.store.db.Close()
}
