package schedule

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"log"
	"slices"

	"pipit/services/platform/sqlite"
)

const schema = `CREATE TABLE entries (
	id    INTEGER PRIMARY KEY AUTOINCREMENT,
	entry TEXT NOT NULL -- JSON
)`

// store holds the entries in memory. What adds a ring is changed there only once the disk has it.
// What ends one takes effect at once, and is saved as soon as the disk allows. It is not for concurrent use.
type store struct {
	db      *sql.DB
	entries []entry        // by ID
	unsaved map[int64]bool // the IDs of entries that have changed or gone, in memory only
}

func openStore(path string) (*store, error) {
	db, err := sqlite.Open(path, sqlite.SurvivesPowerLoss, schema)
	if err != nil {
		return nil, err
	}
	type row struct {
		id      int64
		encoded []byte
	}
	rows, err := sqlite.Select(context.Background(), db, func(r *row) []any { return []any{&r.id, &r.encoded} }, `SELECT id, entry FROM entries ORDER BY id`)
	s := &store{db: db, unsaved: map[int64]bool{}}
	for _, r := range rows {
		e := entry{ID: r.id}
		if err := json.Unmarshal(r.encoded, &e); err != nil {
			return nil, &sqlite.DamageError{Path: path, Cause: err}
		}
		s.entries = append(s.entries, e)
	}
	return s, err
}

func (s *store) find(id int64) (at int, found bool) {
	return slices.BinarySearchFunc(s.entries, id, func(e entry, id int64) int { return cmp.Compare(e.ID, id) })
}

func (s *store) get(id int64) (entry, bool) {
	if at, found := s.find(id); found {
		return s.entries[at], true
	}
	return entry{}, false
}

// where gives copies of the entries that pass.
func (s *store) where(passes func(entry) bool) (passed []entry) {
	for _, e := range s.entries {
		if passes(e) {
			passed = append(passed, e)
		}
	}
	return passed
}

// put saves an entry, and gives a new one its ID.
func (s *store) put(e *entry) error {
	encoded, err := json.Marshal(e)
	if err != nil {
		return err
	}
	if err := s.db.QueryRow(`INSERT OR REPLACE INTO entries VALUES (NULLIF(?, 0), ?) RETURNING id`, e.ID, string(encoded)).Scan(&e.ID); err != nil {
		return err
	}
	s.remember(*e)
	return nil
}

// update saves entries that have their IDs: all of them, in one write, or none.
func (s *store) update(changed []entry) error {
	err := sqlite.Transact(context.Background(), s.db, func(tx *sql.Tx) error {
		for _, e := range changed {
			if err := rewrite(tx, e); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, e := range changed {
		s.remember(e)
	}
	return nil
}

func (s *store) remember(e entry) {
	if at, found := s.find(e.ID); found {
		s.entries[at] = e
	} else {
		s.entries = slices.Insert(s.entries, at, e)
	}
}

// settle changes an entry, whether or not the disk takes the change.
func (s *store) settle(e entry) {
	s.remember(e)
	s.unsaved[e.ID] = true
	s.save()
}

// remove takes entries away, whether or not the disk takes the change.
func (s *store) remove(gone []entry) {
	for _, e := range gone {
		if at, found := s.find(e.ID); found {
			s.entries, s.unsaved[e.ID] = slices.Delete(s.entries, at, at+1), true
		}
	}
	s.save()
}

// save writes what is unsaved, if it can.
func (s *store) save() {
	if len(s.unsaved) == 0 {
		return
	}
	if err := s.commitUnsaved(); err != nil {
		log.Printf("what has rung or was cancelled is not on record, and would ring after a restart: %v", err)
		return
	}
	clear(s.unsaved)
}

func (s *store) commitUnsaved() error {
	for id := range s.unsaved {
		if _, found := s.find(id); !found {
			return sqlite.Erase(context.Background(), s.db, s.writeUnsaved)
		}
	}
	return sqlite.WithReserve(s.db, func() error { return sqlite.Transact(context.Background(), s.db, s.writeUnsaved) })
}

func (s *store) writeUnsaved(tx *sql.Tx) (err error) {
	for id := range s.unsaved {
		if e, found := s.get(id); found {
			err = rewrite(tx, e)
		} else {
			_, err = tx.Exec(`DELETE FROM entries WHERE id = ?`, id)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func rewrite(tx *sql.Tx, e entry) error {
	encoded, err := json.Marshal(e)
	if err == nil {
		_, err = tx.Exec(`UPDATE entries SET entry = ? WHERE id = ?`, string(encoded), e.ID)
	}
	return err
}
