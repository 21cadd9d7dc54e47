package agent

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"pipit/services/agent/router"
	"pipit/services/platform/sqlite"
)

const memorySchema = `CREATE TABLE pending (
	conversation TEXT PRIMARY KEY,
	state        TEXT NOT NULL -- JSON
);
CREATE TABLE turns (
	id           INTEGER PRIMARY KEY,
	conversation TEXT NOT NULL,
	at           INTEGER NOT NULL, -- Unix milliseconds
	request      TEXT NOT NULL,
	reply        TEXT NOT NULL
)`

// A chat that has been quiet this long is over.
const chatLasts = 30 * time.Minute

// pending is an action that waits for the user's next turn.
type pending struct {
	Decision router.Decision
	Expires  time.Time
	// CommitID is set if it waits for a yes, and Param if for a value.
	CommitID string
	Param    string
	Choices  []string
}

type exchange struct{ request, reply string }

// memory keeps conversations on disk, so that they outlive the process.
type memory struct{ db *sql.DB }

func openMemory(path string) (memory, error) {
	db, err := sqlite.Open(path, sqlite.SurvivesKill, memorySchema)
	return memory{db}, err
}

func (m memory) wait(ctx context.Context, conversation string, p pending) error {
	state, err := json.Marshal(p)
	if err == nil {
		_, err = m.db.ExecContext(ctx, `INSERT OR REPLACE INTO pending VALUES (?, ?)`, conversation, state)
	}
	return err
}

// take removes what is pending, so only one turn can answer it. It gives nil if nothing is.
func (m memory) take(ctx context.Context, conversation string) (*pending, error) {
	var state []byte
	err := m.db.QueryRowContext(ctx, `DELETE FROM pending WHERE conversation = ? RETURNING state`, conversation).Scan(&state)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	var p pending
	return &p, errors.Join(err, json.Unmarshal(state, &p))
}

func (m memory) record(ctx context.Context, conversation string, e exchange) error {
	return sqlite.Transact(ctx, m.db, func(tx *sql.Tx) error {
		if _, err := tx.Exec(`DELETE FROM turns WHERE at < ?`, time.Now().Add(-chatLasts).UnixMilli()); err != nil {
			return err
		}
		_, err := tx.Exec(`INSERT INTO turns (conversation, at, request, reply) VALUES (?, ?, ?, ?)`, conversation, time.Now().UnixMilli(), e.request, e.reply)
		return err
	})
}

// recent gives the last exchanges of the current chat, oldest first.
func (m memory) recent(ctx context.Context, conversation string, limit int) ([]exchange, error) {
	exchanges, err := sqlite.Select(ctx, m.db, func(e *exchange) []any { return []any{&e.request, &e.reply} },
		`SELECT request, reply FROM turns WHERE conversation = ? AND at >= ? ORDER BY id DESC LIMIT ?`,
		conversation, time.Now().Add(-chatLasts).UnixMilli(), limit)
	slices.Reverse(exchanges)
	return exchanges, err
}
