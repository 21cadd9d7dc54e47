// Package sqlite opens a service's database and brings its schema up to date.
// Its errors say in plain words when the disk is full, and name a file that is damaged.
package sqlite

import (
	"context"
	"database/sql"
	"fmt"
)

// Durability is what a commit survives.
type Durability string

// The choices. The second costs a flush to storage for each commit.
const (
	SurvivesKill      Durability = "NORMAL"
	SurvivesPowerLoss Durability = "FULL"
)

// Open applies the migrations that the file has not had. Never edit a
// migration that has been released: append another.
func Open(path string, durability Durability, migrations ...string) (*sql.DB, error) {
	return open(&source{path: path, durability: durability, migrations: migrations})
}

// OpenEssential is Open for the small records without which no request can be answered or confirmed.
// On a full disk, Transact saves them with the home's reserve.
func OpenEssential(path string, durability Durability, migrations ...string) (*sql.DB, error) {
	return open(&source{path: path, durability: durability, migrations: migrations, essential: true})
}

// OpenKeptWhole is Open for a plugin, which ends by being killed and so never closes its database.
// Transact moves each change from the log into the file, so that the file alone can be copied or replaced.
func OpenKeptWhole(path string, migrations ...string) (*sql.DB, error) {
	return open(&source{path: path, durability: SurvivesPowerLoss, migrations: migrations, keptWhole: true})
}

// keepWhole does not fail: what it leaves in the log is safe there, and goes with the next change.
func keepWhole(db *sql.DB) {
	if sourceOf(db).keptWhole && logFits(db) {
		_ = EmptyLog(context.Background(), db)
	}
}

func open(s *source) (*sql.DB, error) {
	db := s.pool()
	err := ensureFile(s.path)
	if err == nil {
		err = WithReserve(db, func() error { return transact(context.Background(), db, s.migrate) })
	}
	if err == nil {
		keepWhole(db)
		return db, nil
	}
	_ = db.Close()
	if IsStorageFault(err) {
		return nil, err
	}
	return nil, fmt.Errorf("opening %s: %w", s.path, err)
}

func (s *source) migrate(tx *sql.Tx) error {
	var applied int
	if err := tx.QueryRow("PRAGMA user_version").Scan(&applied); err != nil {
		return err
	}
	if applied < 0 {
		return &DamageError{s.path, fmt.Errorf("its format is %d", applied)}
	}
	if applied > len(s.migrations) {
		return fmt.Errorf("a newer pipit wrote it (format %d; this one knows %d)", applied, len(s.migrations))
	}
	for i, migration := range s.migrations[applied:] {
		if _, err := tx.Exec(fmt.Sprintf("%s; PRAGMA user_version = %d", migration, applied+i+1)); err != nil {
			return err
		}
	}
	return nil
}

// Transact commits what work does, unless it fails. On an essential database, work may be run twice.
func Transact(ctx context.Context, db *sql.DB, work func(*sql.Tx) error) error {
	if sourceOf(db).essential {
		return WithReserve(db, func() error { return transact(ctx, db, work) })
	}
	if err := transact(ctx, db, work); err != nil {
		return err
	}
	keepWhole(db)
	return nil
}

func transact(ctx context.Context, db *sql.DB, work func(*sql.Tx) error) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	if err = work(tx); err == nil {
		return tx.Commit()
	}
	if fault := tx.Rollback(); IsStorageFault(fault) {
		return fault // alone, without the failures that followed from it
	}
	return err
}

// Querier is a database or a transaction.
type Querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// Select reads every row of a query into a T, whose columns are given by the pointers that fields returns.
func Select[T any](ctx context.Context, db Querier, fields func(*T) []any, query string, args ...any) ([]T, error) {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var all []T
	for rows.Next() {
		var one T
		if err := rows.Scan(fields(&one)...); err != nil {
			return nil, err
		}
		all = append(all, one)
	}
	return all, rows.Err()
}
