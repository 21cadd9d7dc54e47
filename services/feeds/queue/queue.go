// Package queue gives agents durable inboxes in one SQLite file.
//
// An agent's output and the removal of its message are one transaction, so a
// kill at any moment loses nothing and repeats nothing. Each feed's messages
// reach an agent in order, and one feed never holds up another. Agents are
// woken by commits: a copy of the inboxes without their bodies is kept in
// memory, and nothing polls.
package queue

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"sync"
	"time"

	"pipit/services/platform/sqlite"
)

// Schema is the queue's part of the database.
const Schema = `CREATE TABLE messages (
	id       INTEGER PRIMARY KEY,
	agent    TEXT NOT NULL,
	feed     INTEGER NOT NULL,
	size     INTEGER NOT NULL, -- readings
	attempts INTEGER NOT NULL DEFAULT 0,
	body     BLOB
);
CREATE TABLE set_aside (
	id    INTEGER PRIMARY KEY,
	agent TEXT NOT NULL,
	feed  INTEGER NOT NULL,
	size  INTEGER NOT NULL,
	error TEXT NOT NULL,
	body  BLOB
);
CREATE TABLE agent_errors (agent TEXT PRIMARY KEY, error TEXT NOT NULL);`

const (
	// Capacity is how many of one feed's messages an inbox holds before its senders wait.
	Capacity = 8

	smallBatch = 16
	attempts   = 3
	firstDelay = 200 * time.Millisecond // five times that before the third attempt
	faultDelay = 30 * time.Second
)

// Message is one batch for one feed.
type Message struct {
	Feed int64
	Body []byte
}

// Commit writes an agent's output.
type Commit func(*Tx) error

// Agent is one job with its inbox.
type Agent struct {
	Name  string
	Stage string
	// Sends names the agents that it posts to. It waits while one's inbox is full.
	Sends []string
	// Follows names agents that must have finished with a feed before this one starts on it.
	Follows []string
	// Urgent has the others stand back while it has small batches, which are live readings.
	Urgent bool
	// Lanes is how many feeds it serves at once, if more than one.
	Lanes int
	// Handle does the slow part of the work, which must be safe to repeat.
	Handle func(context.Context, Message) (Commit, error)
}

type entry struct {
	id, feed  int64
	size      int
	attempts  int
	notBefore time.Time
	taken     bool
	fault     error // the disk or the database kept its last attempt from being saved
}

type inbox struct {
	Agent
	waiting []*entry
	wake    chan struct{}
	wakes   []*inbox // those that a change of this one may let go on
	working int

	handled, readings int
	spent             time.Duration
}

func (b *inbox) count(feed int64) (n int) {
	for _, e := range b.waiting {
		if e.feed == feed {
			n++
		}
	}
	return n
}

func (b *inbox) poke() {
	select {
	case b.wake <- struct{}{}:
	default:
	}
}

// Queue is the agents and their inboxes.
type Queue struct {
	db    *sql.DB
	order []*inbox
	named map[string]*inbox
	busy  func(bool)

	writing    sync.Mutex // held from a transaction's start until the inboxes agree with it
	statements statements
	body       *sql.Stmt

	mu      sync.Mutex
	backlog int
	changed chan struct{}
}

// Open reads the inboxes. busy is told when there comes to be work, and when there is none left; it must not block.
func Open(db *sql.DB, agents []Agent, busy func(bool)) (*Queue, error) {
	q := &Queue{db: db, named: map[string]*inbox{}, busy: busy, changed: make(chan struct{}), statements: statements{compiled: map[string]*sql.Stmt{}}}
	var err error
	if q.body, err = db.Prepare(`SELECT body FROM messages WHERE id = ?`); err != nil {
		return nil, err
	}
	for _, agent := range agents {
		q.named[agent.Name] = &inbox{Agent: agent, wake: make(chan struct{}, 1)}
		q.order = append(q.order, q.named[agent.Name])
	}
	for _, box := range q.order {
		box.wakes = append(box.wakes, box)
		for _, other := range slices.Concat(box.Sends, box.Follows) {
			q.named[other].wakes = append(q.named[other].wakes, box)
		}
	}
	stored, err := sqlite.Select(context.Background(), db, func(p *posted) []any { return []any{&p.agent, &p.id, &p.feed, &p.size, &p.attempts} },
		`SELECT agent, id, feed, size, attempts FROM messages ORDER BY id`)
	q.apply(&Tx{posted: stored})
	return q, err
}

// Run works until the context ends. What is unfinished then stays in its inbox.
func (q *Queue) Run(ctx context.Context) {
	var all sync.WaitGroup
	for _, box := range q.order {
		all.Go(func() {
			for ctx.Err() == nil {
				if next := q.take(box); next == nil {
					select {
					case <-box.wake:
					case <-ctx.Done():
					}
				} else if box.Lanes > 1 {
					all.Go(func() { q.work(ctx, box, next) })
				} else {
					q.work(ctx, box, next)
				}
			}
		})
	}
	all.Wait()
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.backlog > 0 {
		q.busy(false)
	}
	q.busy = func(bool) {}
}

// take claims the oldest message that is first for its feed and has room downstream.
func (q *Queue) take(box *inbox) *entry {
	q.mu.Lock()
	defer q.mu.Unlock()
	if box.working >= max(box.Lanes, 1) {
		return nil
	}
	var seen []int64
	room := 0 // a full inbox goes on in any case, since an urgent agent may be waiting for it
	if !box.Urgent && box.Lanes <= 1 && q.pressed() {
		room = Capacity
	}
	for _, e := range box.waiting {
		if slices.Contains(seen, e.feed) {
			continue
		}
		seen = append(seen, e.feed)
		if !e.taken && box.count(e.feed) >= room && !time.Now().Before(e.notBefore) && q.below(Capacity, e.feed, box.Sends) && q.below(1, e.feed, box.Follows) {
			e.taken, e.fault = true, nil
			box.working++
			return e
		}
	}
	return nil
}

// pressed reports whether an urgent agent has a small batch that it could be working on.
func (q *Queue) pressed() bool {
	return slices.ContainsFunc(q.order, func(box *inbox) bool {
		return box.Urgent && !slices.ContainsFunc(box.waiting, func(e *entry) bool { return e.attempts > 0 || e.fault != nil }) &&
			slices.ContainsFunc(box.waiting, func(e *entry) bool { return e.size <= smallBatch })
	})
}

func (q *Queue) below(limit int, feed int64, agents []string) bool {
	return !slices.ContainsFunc(agents, func(name string) bool { return q.named[name].count(feed) >= limit })
}

func (q *Queue) work(ctx context.Context, box *inbox, e *entry) {
	started := time.Now()
	readings, err := q.attempt(ctx, box, e)
	if err != nil && ctx.Err() == nil {
		q.failed(box, e, err)
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	if err == nil {
		box.handled++
		box.readings += readings
		box.spent += time.Since(started)
	}
	// One with more to do goes behind the other feeds' messages, which are then not starved.
	if slices.Contains(box.waiting, e) {
		slices.SortStableFunc(box.waiting, func(a, b *entry) int { return rank(a.feed == e.feed) - rank(b.feed == e.feed) })
	}
	e.taken = false
	box.working--
	box.poke()
	if box.Urgent && !q.pressed() {
		for _, other := range q.order {
			if len(other.waiting) > 0 {
				other.poke()
			}
		}
	}
}

func rank(late bool) int {
	if late {
		return 1
	}
	return 0
}

func (q *Queue) attempt(ctx context.Context, box *inbox, e *entry) (readings int, err error) {
	defer rescue(&err)
	message := Message{Feed: e.feed}
	if err := q.body.QueryRow(e.id).Scan(&message.Body); err != nil {
		return 0, err
	}
	if !q.holds(box, e) {
		return 0, nil // its feed was dropped, and the id may be another's by now
	}
	commit, err := box.Handle(ctx, message)
	if err != nil {
		return 0, err
	}
	err = q.Transact(func(tx *Tx) error {
		if !q.holds(box, e) {
			return nil
		}
		tx.agent, tx.Readings = box.Name, e.size
		if err := commit(tx); err != nil {
			return err
		}
		if readings = tx.Readings; tx.rest != nil {
			return tx.Do(`UPDATE messages SET body = ? WHERE id = ?`, tx.rest, e.id)
		}
		return tx.finish(e)
	})
	return readings, err
}

func rescue(err *error) {
	if reason := recover(); reason != nil {
		*err = fmt.Errorf("internal error: %v", reason)
	}
}

func (q *Queue) holds(box *inbox, e *entry) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return slices.Contains(box.waiting, e)
}

func (q *Queue) failed(box *inbox, e *entry, cause error) {
	if sqlite.IsStorageFault(cause) {
		q.postpone(box, e, cause)
		return
	}
	q.mu.Lock()
	e.attempts++
	q.mu.Unlock()
	// If even this cannot be written, the message stays and is tried again.
	err := q.Transact(func(tx *Tx) error {
		if !q.holds(box, e) {
			return nil
		}
		tx.agent = box.Name
		if err := tx.Complain(cause.Error()); err != nil {
			return err
		}
		if e.attempts < attempts {
			return tx.Do(`UPDATE messages SET attempts = ? WHERE id = ?`, e.attempts, e.id)
		}
		if err := tx.Do(`INSERT INTO set_aside (agent, feed, size, error, body) SELECT agent, feed, size, ?, body FROM messages WHERE id = ?`, cause.Error(), e.id); err != nil {
			return err
		}
		return tx.finish(e)
	})
	if sqlite.IsStorageFault(err) {
		q.postpone(box, e, err)
		return
	}
	delay := min(firstDelay*time.Duration(4*e.attempts-3), time.Minute)
	q.mu.Lock()
	defer q.mu.Unlock()
	e.notBefore = time.Now().Add(delay)
	time.AfterFunc(delay, box.poke)
}

// Below reports whether each of these agents has fewer than limit of the feed's messages.
func (q *Queue) Below(limit int, feed int64, agents ...string) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.below(limit, feed, agents)
}

// Await waits until Below holds. It fails if the feed's work cannot be saved, though that work is kept and tried again.
func (q *Queue) Await(ctx context.Context, limit int, feed int64, agents ...string) error {
	for first := true; ; first = false {
		q.mu.Lock()
		reached, changed := q.below(limit, feed, agents), q.changed
		if first && !reached {
			q.retryPostponed(feed) // room may have been made since
		}
		fault := q.faultOf(feed)
		q.mu.Unlock()
		if reached {
			return nil
		}
		if fault != nil {
			return fault
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Status is how an agent is doing since the queue was opened.
type Status struct {
	Name, Stage      string
	Backlog, Handled int
	Rate             float64 // readings a second of working time
}

// Statuses lists the agents in their order.
func (q *Queue) Statuses() (all []Status) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, box := range q.order {
		all = append(all, Status{box.Name, box.Stage, len(box.waiting), box.handled, float64(box.readings) / max(box.spent.Seconds(), 1e-9)})
	}
	return all
}
