package logbook

import (
	"context"
	"database/sql"
	"encoding/json"
	"path/filepath"
	"slices"
	"sync"

	"pipit/plugins/sdk"
	"pipit/services/language/terms"
	"pipit/services/platform/sqlite"
)

// Twenty a day for thirteen years.
const mostEntries = 100_000

// IDs are never used again, so a confirmation holds for the very entries that were read back.
const schema = `CREATE TABLE entries (
	id       INTEGER PRIMARY KEY AUTOINCREMENT,
	text     TEXT NOT NULL,
	earliest INTEGER NOT NULL, -- Unix seconds
	latest   INTEGER NOT NULL,
	reminder INTEGER NOT NULL
);
CREATE INDEX by_text ON entries (text, latest)`

type store struct {
	mu sync.Mutex
	db *sql.DB
}

func (s *store) open(call *sdk.Call) (db *sql.DB, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.db == nil {
		s.db, err = sqlite.OpenKeptWhole(filepath.Join(call.DataFolder(), "log.db"), schema)
	}
	return s.db, err
}

// matching gives the newest entries that have all the wanted terms, or of all entries if none is wanted.
func (s *store) matching(ctx context.Context, call *sdk.Call, wanted terms.Terms, most int) ([]entry, error) {
	db, err := s.open(call)
	if err != nil {
		return nil, err
	}
	// A log repeats itself, so each wording is judged once.
	texts, err := sqlite.Select(ctx, db, func(text *string) []any { return []any{text} }, `SELECT DISTINCT text FROM entries`)
	if err != nil {
		return nil, err
	}
	if len(wanted) > 0 {
		texts = slices.DeleteFunc(texts, func(text string) bool {
			has := termsOf(call, text)
			return !has.Cover(wanted) || slices.Contains(has, terms.Not) != slices.Contains(wanted, terms.Not)
		})
	}
	encoded, _ := json.Marshal(append([]string{}, texts...)) // strings always encode
	return sqlite.Select(ctx, db, func(e *entry) []any { return []any{&e.ID, &e.Text, &e.From, &e.To, &e.Reminder} },
		`SELECT id, text, earliest, latest, reminder FROM entries WHERE text IN (SELECT value FROM json_each(?)) ORDER BY latest DESC, id DESC LIMIT ?`,
		string(encoded), most)
}

func (s *store) insert(ctx context.Context, call *sdk.Call, e entry) (id int64, err error) {
	db, err := s.open(call)
	if err != nil {
		return 0, err
	}
	err = sqlite.Transact(ctx, db, func(tx *sql.Tx) error {
		var count int
		if err := tx.QueryRow(`SELECT count(*) FROM entries`).Scan(&count); err != nil {
			return err
		}
		if count >= mostEntries {
			return call.Fail("full", mostEntries)
		}
		return tx.QueryRow(`INSERT INTO entries (text, earliest, latest, reminder) VALUES (?, ?, ?, ?) RETURNING id`, e.Text, e.From, e.To, e.Reminder).Scan(&id)
	})
	return id, err
}

func (s *store) erase(ctx context.Context, call *sdk.Call, ids []int64) (removed int64, err error) {
	db, err := s.open(call)
	if err != nil {
		return 0, err
	}
	encoded, _ := json.Marshal(ids) // numbers always encode
	err = sqlite.Erase(ctx, db, func(tx *sql.Tx) error {
		result, err := tx.Exec(`DELETE FROM entries WHERE id IN (SELECT value FROM json_each(?))`, string(encoded))
		if err == nil {
			removed, err = result.RowsAffected()
		}
		return err
	})
	return removed, err
}
