// Package scheduler runs many jobs on one llama context. It evaluates their tokens
// in shared batches, reads a prefix that they have in common once, keeps prefixes
// in memory and on disk, and pauses batch work while someone is waiting.
package scheduler

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"pipit/services/llm/cache"
	"pipit/services/llm/llama"
)

const (
	// Batch work that sends nothing for this long has ended.
	batchEnded = time.Second
	// A batch of this many tokens is soon over. Only a prompt that is read by itself gets a larger one, which can be cut short.
	shortBatch = 64
)

// Reader takes a job's logits. It runs on the scheduler's goroutine, and must not block.
type Reader interface {
	// Next gives the tokens to evaluate next. None ends the job.
	Next(logits *llama.Logits) []llama.Token
	// Few reports whether the coming Next reads only a few logits.
	Few() bool
}

// Job is a prompt to evaluate and continue.
type Job struct {
	Prompt []llama.Token
	// Writes is the most tokens that the reader will add. With the prompt, they must fit the context.
	Writes int
	// Marks are the lengths of the prefixes that other jobs may begin with. A model that
	// cannot rewind can share only those, and any other model shares whatever is alike.
	Marks []int
	// Saved, if above 0, is the length of a prefix to keep on disk.
	Saved int
	// Chat says that a later job will go on from this one, so its tokens stay even where they slow others.
	Chat bool
	// Batch work waits for all other.
	Batch  bool
	Reader Reader
}

// Cost is what a job took.
type Cost struct {
	Reused                int // tokens of the prompt that it did not evaluate
	PromptTime, WriteTime time.Duration
}

// Options configures a scheduler.
type Options struct {
	Rewinds    bool        // whether the model can cut a sequence short
	LeastBatch int         // fewer tokens than this are quicker one by one
	Threads    func() int  // asked before each batch
	Store      cache.Store // for prefixes
}

// Scheduler owns a context.
type Scheduler struct {
	Options
	context        *llama.Context
	arrivals       chan *task
	stopped        chan struct{}
	spokenArrivals atomic.Int32 // those that the loop has yet to take
	cutBatchWork   atomic.Pointer[context.CancelFunc]

	tasks []*task // spoken before batch, then oldest first
	slots []*slot
	clock int // numbers tokens and uses of slots
}

// task is a job in progress.
type task struct {
	Job
	ctx    context.Context
	tokens []llama.Token // the prompt, and what the reader has added
	slot   *slot         // nil while it waits
	read   int           // tokens of the prompt that it evaluated itself
	primed time.Time     // when its prompt had been read
	wasCut bool          // it then goes on in short batches, so that it cannot be set back for ever
	done   chan error
}

func (t *task) pending() []llama.Token { return t.tokens[len(t.slot.tokens):] }

// precedes puts spoken work first. Of batch tasks over one passage the longer go first, so that none is left to write alone.
func (t *task) precedes(other *task) bool {
	shared := slices.Max(t.Marks)
	return other.Batch && (!t.Batch || t.Writes > other.Writes && shared > 0 && Common(t.Prompt, other.Prompt) >= shared)
}

// New starts a scheduler, which uses the context until Close.
func New(context *llama.Context, options Options) *Scheduler {
	s := &Scheduler{Options: options, context: context, arrivals: make(chan *task, 256), stopped: make(chan struct{})}
	for id := range context.Sequences {
		s.slots = append(s.slots, &slot{id: id})
	}
	go s.loop()
	return s
}

// Close waits for the running jobs. No Run may follow.
func (s *Scheduler) Close() {
	close(s.arrivals)
	<-s.stopped
}

// Run blocks until the job has ended. If the context ends first, it returns within one batch, with the job's sequence freed.
func (s *Scheduler) Run(ctx context.Context, job Job) (Cost, error) {
	started := time.Now()
	job.Marks = append(slices.Clone(job.Marks), job.Saved)
	t := &task{Job: job, ctx: ctx, tokens: slices.Clone(job.Prompt), done: make(chan error, 1)}
	if !job.Batch {
		s.spokenArrivals.Add(1)
		if cut := s.cutBatchWork.Load(); cut != nil {
			(*cut)()
		}
	}
	s.arrivals <- t
	if err := <-t.done; err != nil {
		return Cost{}, err
	}
	return Cost{max(len(job.Prompt)-t.read, 0), t.primed.Sub(started), time.Since(t.primed)}, nil
}

func (s *Scheduler) loop() {
	// Go would move the loop to another thread between tokens, and the kernel may wake that one on a core where the library's own is spinning.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	defer close(s.stopped)
	for {
		for len(s.tasks) == 0 || len(s.arrivals) > 0 {
			waiting := time.Now()
			t, open := <-s.arrivals
			if !open {
				return
			}
			if !t.Batch {
				s.spokenArrivals.Add(-1)
			}
			if time.Since(waiting) > batchEnded {
				s.endBatch()
			}
			at := slices.IndexFunc(s.tasks, t.precedes)
			if at < 0 {
				at = len(s.tasks)
			}
			s.tasks = slices.Insert(s.tasks, at, t)
		}
		for _, t := range slices.Clone(s.tasks) {
			if err := t.ctx.Err(); err != nil {
				s.finish(t, err)
			}
		}
		s.admit()
		s.step()
	}
}

// step evaluates one batch.
func (s *Scheduler) step() {
	// Those that are writing come first, so that a long prompt does not hold up their text.
	ready := slices.DeleteFunc(slices.Clone(s.tasks), func(t *task) bool { return t.slot == nil || t.Batch != s.tasks[0].Batch })
	slices.SortStableFunc(ready, func(a, b *task) int { return cmp.Compare(len(a.pending()), len(b.pending())) })
	if len(ready) == 0 {
		return
	}
	s.context.SetThreads(s.Threads())
	if run := s.nextRun(ready[0], s.largeBatch()); len(run.Tokens) > shortBatch && !ready[0].wasCut {
		s.readAlone(ready[0], run)
		return
	}
	var runs []llama.Run
	size := min(s.context.Batch, shortBatch)
	room := size
	for _, t := range ready {
		if room == 0 {
			break
		}
		run := s.nextRun(t, room)
		runs, room = append(runs, run), room-len(run.Tokens)
	}
	s.makeRoom(size - room)
	if size-room >= s.LeastBatch {
		s.evaluate(ready, runs)
		return
	}
	for _, t := range ready[:len(runs)] {
		s.evaluate([]*task{t}, []llama.Run{s.nextRun(t, 1)})
	}
}

// largeBatch ends at a multiple of the batch size. The library rounds the cells that it attends to
// up to a multiple of 256, so a batch that ends just past one pays for nearly 256 more.
func (s *Scheduler) largeBatch() int {
	return s.context.Batch - s.cellsInUse()%s.context.Batch
}

// evaluate takes a run for each of the first tasks.
func (s *Scheduler) evaluate(ready []*task, runs []llama.Run) {
	logits, err := s.context.Decode(runs)
	for i, run := range runs {
		if t := ready[i]; err != nil {
			s.truncate(t.slot, 0)
			s.finish(t, err)
		} else {
			s.advance(t, run.Tokens, logits[i])
		}
	}
}

// readAlone evaluates a large batch of one task. It stops at once if the task is cancelled, or is batch work and someone is waiting.
func (s *Scheduler) readAlone(t *task, run llama.Run) {
	ctx, cut := context.WithCancel(t.ctx)
	defer cut()
	if t.Batch {
		s.cutBatchWork.Store(&cut)
		if s.spokenArrivals.Load() > 0 {
			return
		}
	}
	s.makeRoom(len(run.Tokens))
	logits, err := s.context.DecodeUntil(ctx, run)
	switch {
	case err == nil:
		s.advance(t, run.Tokens, logits[0])
	case ctx.Err() == nil:
		s.truncate(t.slot, 0)
		s.finish(t, err)
	default:
		if !s.Rewinds {
			s.context.Truncate(t.slot.id, 0) // even if the slot was empty before
			s.truncate(t.slot, 0)
		}
		t.wasCut = true
		s.pause(t)
	}
}

func (s *Scheduler) nextRun(t *task, room int) llama.Run {
	at := len(t.slot.tokens)
	end := min(len(t.tokens), at+room)
	for _, mark := range t.Marks {
		if mark > at && (!s.Rewinds || mark == t.Saved) {
			end = min(end, mark)
		}
	}
	score := end == len(t.tokens)
	return llama.Run{Sequence: t.slot.id, Position: at, Tokens: t.tokens[at:end], Score: score, Few: !score || t.Reader.Few()}
}

func (s *Scheduler) advance(t *task, evaluated []llama.Token, logits *llama.Logits) {
	if t.primed.IsZero() {
		t.read += len(evaluated)
	}
	s.extend(t.slot, evaluated)
	if len(t.slot.tokens) == t.Saved {
		s.save(t.slot)
	}
	if logits != nil {
		if t.primed.IsZero() {
			t.primed = time.Now()
		}
		more := t.Reader.Next(logits)
		if t.tokens = append(t.tokens, more...); len(more) == 0 {
			s.finish(t, logits.Head.Err())
			return
		}
	}
	if s.atMark(t) {
		s.pause(t) // its slot stays as it is, and it goes on from a fork
	}
}

// atMark reports whether a task's state is one that others could not get by rewinding it later.
func (s *Scheduler) atMark(t *task) bool {
	return !s.Rewinds && slices.Contains(t.Marks, len(t.slot.tokens))
}

// pause takes a task's slot from it. What is in the slot stays until the room is needed.
func (s *Scheduler) pause(t *task) {
	s.touch(t.slot)
	if t.slot.batch, t.slot.saved = t.Batch, 0; s.Store.Folder != "" && len(t.slot.tokens) >= t.Saved {
		t.slot.saved = t.Saved
	}
	onDisk := t.slot.saved > 0 && len(t.slot.tokens)-t.slot.saved <= cheapTail
	t.slot.spare = onDisk || !t.Batch && !t.Chat
	t.slot.busy, t.slot = false, nil
}

func (s *Scheduler) finish(t *task, err error) {
	if t.slot != nil {
		if !s.Rewinds && !s.atMark(t) {
			s.truncate(t.slot, 0)
		}
		s.pause(t)
	}
	s.tasks = slices.DeleteFunc(s.tasks, func(other *task) bool { return other == t })
	t.done <- err
}
