package schedule

import (
	"context"
	"database/sql"
	"time"

	"pipit/services/platform/sqlite"
)

const schema = `CREATE TABLE entries (
	id     INTEGER PRIMARY KEY AUTOINCREMENT,
	label  TEXT NOT NULL,
	due    INTEGER NOT NULL, -- Unix milliseconds
	length INTEGER NOT NULL  -- nanoseconds
);
CREATE INDEX entries_by_due ON entries (due)`

type entry struct {
	id        int64
	label     string
	dueMillis int64
	length    time.Duration
}

func (e entry) due() time.Time { return time.UnixMilli(e.dueMillis) }

// store holds what has not rung yet.
type store struct{ db *sql.DB }

func openStore(path string) (store, error) {
	db, err := sqlite.Open(path, sqlite.SurvivesPowerLoss, schema)
	return store{db}, err
}

func (s store) add(ctx context.Context, label string, length time.Duration) (entry, error) {
	e := entry{label: label, dueMillis: time.Now().Add(length).UnixMilli(), length: length}
	result, err := s.db.ExecContext(ctx, `INSERT INTO entries (label, due, length) VALUES (?, ?, ?)`, e.label, e.dueMillis, e.length)
	if err == nil {
		e.id, err = result.LastInsertId()
	}
	return e, err
}

// soonest lists entries in the order that they come due; a negative limit is none.
func (s store) soonest(ctx context.Context, limit int) ([]entry, error) {
	return sqlite.Select(ctx, s.db, func(e *entry) []any { return []any{&e.id, &e.label, &e.dueMillis, &e.length} },
		`SELECT id, label, due, length FROM entries ORDER BY due, id LIMIT ?`, limit)
}

func (s store) remove(ctx context.Context, id int64) (found bool, err error) {
	result, err := s.db.ExecContext(ctx, `DELETE FROM entries WHERE id = ?`, id)
	if err != nil {
		return false, err
	}
	removed, err := result.RowsAffected()
	return removed > 0, err
}
