package lists

import (
	"context"
	"database/sql"
	"path/filepath"
	"slices"
	"sync"

	"pipit/plugins/sdk"
	"pipit/services/platform/sqlite"
)

// IDs are never used again, so a confirmation holds for the very items that were read back.
const schema = `CREATE TABLE items (
	id   INTEGER PRIMARY KEY AUTOINCREMENT,
	list TEXT NOT NULL,
	text TEXT NOT NULL
)`

type item struct {
	ID         int64
	List, Text string
}

// items is every item of every list, oldest first. A list exists while it has an item.
type items []item

func (all items) lists() (names []string) {
	seen := map[string]bool{}
	for _, it := range all {
		if !seen[it.List] {
			names, seen[it.List] = append(names, it.List), true
		}
	}
	return names
}

func (all items) on(list string) items {
	return slices.DeleteFunc(slices.Clone(all), func(it item) bool { return it.List != list })
}

func (all items) texts() []string {
	texts := []string{}
	for _, it := range all {
		texts = append(texts, it.Text)
	}
	return texts
}

type store struct {
	mu sync.Mutex
	db *sql.DB
}

func (s *store) open(call *sdk.Call) (db *sql.DB, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.db == nil {
		s.db, err = sqlite.OpenKeptWhole(filepath.Join(call.DataFolder(), "lists.db"), schema)
		if err == nil {
			err = keepNames(context.Background(), call, s.db)
		}
	}
	return s.db, err
}

func selectAll(ctx context.Context, from sqlite.Querier) (items, error) {
	return sqlite.Select(ctx, from, func(it *item) []any { return []any{&it.ID, &it.List, &it.Text} }, `SELECT id, list, text FROM items ORDER BY id`)
}

func (s *store) load(ctx context.Context, call *sdk.Call) (items, error) {
	db, err := s.open(call)
	if err != nil {
		return nil, err
	}
	return selectAll(ctx, db)
}

func (s *store) change(ctx context.Context, call *sdk.Call, work func(*sql.Tx) error) error {
	db, err := s.open(call)
	if err != nil {
		return err
	}
	return sqlite.Transact(ctx, db, keepingNames(ctx, call, work))
}

// erase is change for work that removes items, which leaves no trace of them on the disk.
func (s *store) erase(ctx context.Context, call *sdk.Call, work func(*sql.Tx) error) error {
	db, err := s.open(call)
	if err != nil {
		return err
	}
	return sqlite.Erase(ctx, db, keepingNames(ctx, call, work))
}
