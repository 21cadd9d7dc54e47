package queue

import (
	"context"
	"database/sql"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"pipit/services/platform/sqlite"
)

func start(t *testing.T, agents ...Agent) (*Queue, *sql.DB) {
	db, err := sqlite.Open(filepath.Join(t.TempDir(), "q.db"), sqlite.SurvivesKill, Schema+`CREATE TABLE output (body TEXT)`)
	if err != nil {
		t.Fatal(err)
	}
	q, err := Open(db, agents, func(bool) {})
	if err != nil {
		t.Fatal(err)
	}
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		q.Run(t.Context())
	}()
	t.Cleanup(func() {
		<-stopped
		_ = db.Close()
	})
	return q, db
}

func post(t *testing.T, q *Queue, feed int64, agent string, bodies ...string) {
	for _, body := range bodies {
		if err := q.Transact(func(tx *Tx) error { return tx.Post(feed, 1, []byte(body), agent) }); err != nil {
			t.Fatal(err)
		}
	}
}

func column(t *testing.T, db *sql.DB, query string) []string {
	all, err := sqlite.Select(t.Context(), db, func(text *string) []any { return []any{text} }, query)
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func TestAFailingMessageIsSetAsideWithoutItsOutputAndCanBeRetried(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var mended atomic.Bool
		q, db := start(t, Agent{Name: "a", Handle: func(_ context.Context, m Message) (Commit, error) {
			return func(tx *Tx) error {
				err := tx.Do(`INSERT INTO output VALUES (?)`, string(m.Body))
				if string(m.Body) == "bad" && !mended.Load() {
					panic("broken")
				}
				return err
			}, nil
		}})
		post(t, q, 1, "a", "bad", "behind it")
		post(t, q, 2, "a", "another feed")
		_ = q.Await(t.Context(), 1, 1, "a")
		if got := column(t, db, `SELECT error FROM set_aside`); !slices.Equal(got, []string{"internal error: broken"}) {
			t.Errorf("set aside: %q", got)
		}
		mended.Store(true)
		if n, err := q.Retry(); n != 1 || err != nil {
			t.Fatal(n, err)
		}
		_ = q.Await(t.Context(), 1, 1, "a")
		if got := column(t, db, `SELECT body FROM output UNION ALL SELECT error FROM set_aside`); !slices.Equal(got, []string{"another feed", "behind it", "bad"}) {
			t.Errorf("the output is %q", got)
		}
	})
}

func TestASenderWaitsForRoom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		open := make(chan struct{})
		q, _ := start(t,
			Agent{Name: "fast", Urgent: true, Sends: []string{"slow"}, Handle: func(_ context.Context, m Message) (Commit, error) {
				return func(tx *Tx) error { return tx.Post(m.Feed, 1, m.Body, "slow") }, nil
			}},
			Agent{Name: "slow", Handle: func(context.Context, Message) (Commit, error) {
				<-open
				return func(*Tx) error { return nil }, nil
			}})
		post(t, q, 1, "fast", make([]string, 30)...)
		synctest.Wait()
		if backlog := q.Statuses()[1].Backlog; backlog != Capacity {
			t.Errorf("the slow agent has %d", backlog)
		}
		close(open)
		synctest.Wait()
		if handled := q.Statuses()[1].Handled; handled != 30 {
			t.Errorf("the slow agent handled %d", handled)
		}
	})
}
