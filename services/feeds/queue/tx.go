package queue

import (
	"context"
	"database/sql"
	"errors"
	"slices"

	"pipit/services/platform/sqlite"
)

type posted struct {
	agent string
	entry
}

// Tx is a transaction that can post messages.
type Tx struct {
	// Readings is what counts towards the agent's rate. It starts as the message's size.
	Readings int

	inner      *sql.Tx
	statements *statements
	agent      string
	posted     []posted
	finished   *entry
	dropped    *int64
	rest       []byte
	after      []func()
}

// Transact commits what work does, unless it fails, and wakes the agents that got messages.
func (q *Queue) Transact(work Commit) error {
	q.writing.Lock()
	defer q.writing.Unlock()
	defer q.statements.compileWanted(q.db)
	tx := &Tx{statements: &q.statements}
	if err := sqlite.Transact(context.Background(), q.db, func(inner *sql.Tx) (err error) {
		defer rescue(&err)
		tx.inner = inner
		return work(tx)
	}); err != nil {
		return err
	}
	q.apply(tx)
	for _, then := range tx.after {
		then()
	}
	return nil
}

func (q *Queue) apply(tx *Tx) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, p := range tx.posted {
		box := q.named[p.agent]
		box.waiting = append(box.waiting, &p.entry)
		box.poke()
	}
	backlog := 0
	for _, box := range q.order {
		before := len(box.waiting)
		box.waiting = slices.DeleteFunc(box.waiting, func(e *entry) bool { return e == tx.finished || tx.dropped != nil && e.feed == *tx.dropped })
		if backlog += len(box.waiting); len(box.waiting) < before {
			wakes := box.wakes
			if tx.dropped != nil {
				wakes = q.order // any may have been standing back for what is gone
			}
			for _, other := range wakes {
				if len(other.waiting) > 0 {
					other.poke()
				}
			}
		}
	}
	if (backlog > 0) != (q.backlog > 0) {
		q.busy(backlog > 0)
	}
	q.backlog = backlog
	close(q.changed)
	q.changed = make(chan struct{})
}

// Do is Exec without its result.
func (tx *Tx) Do(query string, args ...any) error {
	_, err := tx.Exec(query, args...)
	return err
}

// Post sends a batch of size readings to each of the agents.
func (tx *Tx) Post(feed int64, size int, body []byte, agents ...string) error {
	for _, agent := range agents {
		result, err := tx.Exec(`INSERT INTO messages (agent, feed, size, body) VALUES (?, ?, ?, ?)`, agent, feed, size, body)
		if err != nil {
			return err
		}
		id, err := result.LastInsertId()
		if err != nil {
			return err
		}
		tx.posted = append(tx.posted, posted{agent, entry{id: id, feed: feed, size: size}})
	}
	return nil
}

// Nudge posts an empty message to each agent that has none for the feed. Such
// an agent must do all its reading in its Commit, or it could miss a nudge.
func (tx *Tx) Nudge(feed int64, agents ...string) error {
	for _, agent := range agents {
		var has bool
		err := tx.QueryRow(`SELECT EXISTS (SELECT 1 FROM messages WHERE feed = ? AND agent = ?)`, feed, agent).Scan(&has)
		if err == nil && !has {
			err = tx.Post(feed, 0, nil, agent)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Continue keeps the message first among its feed's, with this body: long work goes in short steps.
func (tx *Tx) Continue(body []byte) { tx.rest = body }

// After runs then once the transaction has committed. It must not block.
func (tx *Tx) After(then func()) { tx.after = append(tx.after, then) }

// Complain sets the agent's last error.
func (tx *Tx) Complain(text string) error {
	return tx.Do(`INSERT OR REPLACE INTO agent_errors VALUES (?, ?)`, tx.agent, text)
}

// Drop discards a feed's messages, those in hand too.
func (tx *Tx) Drop(feed int64) error {
	tx.dropped = &feed
	return errors.Join(tx.Do(`DELETE FROM messages WHERE feed = ?`, feed), tx.Do(`DELETE FROM set_aside WHERE feed = ?`, feed))
}

func (tx *Tx) finish(e *entry) error {
	tx.finished = e
	return tx.Do(`DELETE FROM messages WHERE id = ?`, e.id)
}

// Retry puts back what was set aside, and returns the number of messages.
func (q *Queue) Retry() (n int, err error) {
	err = q.Transact(func(tx *Tx) error {
		tx.posted, err = sqlite.Select(context.Background(), tx, func(p *posted) []any { return []any{&p.agent, &p.id, &p.feed, &p.size} },
			`INSERT INTO messages (agent, feed, size, body) SELECT agent, feed, size, body FROM set_aside ORDER BY id RETURNING agent, id, feed, size`)
		if err != nil {
			return err
		}
		slices.SortFunc(tx.posted, func(a, b posted) int { return int(a.id - b.id) })
		n = len(tx.posted)
		return tx.Do(`DELETE FROM set_aside`)
	})
	return n, err
}
