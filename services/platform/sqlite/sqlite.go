// Package sqlite opens a service's database and brings its schema up to date.
package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"

	driver "modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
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
	source := url.URL{Scheme: "file", Path: path, RawQuery: url.Values{
		"_txlock": {"immediate"},
		"_pragma": {"busy_timeout(5000)", "journal_mode(WAL)", "foreign_keys(ON)", "secure_delete(ON)",
			"journal_size_limit(4194304)", "synchronous(" + string(durability) + ")"},
	}.Encode()}
	db, err := sql.Open("sqlite", source.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1) // writers queue here rather than on SQLite's lock
	if err := migrate(db, migrations); err != nil {
		_ = db.Close()
		return nil, fmt.Errorf("opening %s: %w", path, err)
	}
	return db, nil
}

func migrate(db *sql.DB, migrations []string) error {
	return Transact(context.Background(), db, func(tx *sql.Tx) error {
		var applied int
		if err := tx.QueryRow("PRAGMA user_version").Scan(&applied); err != nil {
			return err
		}
		if applied > len(migrations) {
			return fmt.Errorf("a newer pipit wrote it (format %d; this one knows %d)", applied, len(migrations))
		}
		for i, migration := range migrations[applied:] {
			if _, err := tx.Exec(fmt.Sprintf("%s; PRAGMA user_version = %d", migration, applied+i+1)); err != nil {
				return err
			}
		}
		return nil
	})
}

// Transact commits what work does, unless it fails.
func Transact(ctx context.Context, db *sql.DB, work func(*sql.Tx) error) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return explain(err)
	}
	if err := work(tx); err != nil {
		_ = tx.Rollback()
		return explain(err)
	}
	return explain(tx.Commit())
}

// explain words a full disk, which SQLite may report as a mere I/O error.
func explain(err error) error {
	if failure, ok := errors.AsType[*driver.Error](err); ok && (failure.Code() == codes.SQLITE_FULL || failure.Code() == codes.SQLITE_IOERR_SHMSIZE) {
		return fmt.Errorf("the disk is full, so this was not saved: make room and try again (%w)", err)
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
