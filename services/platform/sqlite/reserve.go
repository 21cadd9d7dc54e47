package sqlite

import (
	"context"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"

	"pipit/services/platform/disk"
)

// WithReserve runs work on db and, if that finds the disk full, runs it again with the home's reserve.
// It is for deleting, and for what stops a ring. The work must not call Erase or Scrub, or Transact
// on an essential database, since those borrow the reserve themselves.
func WithReserve(db *sql.DB, work func() error) error {
	err := work()
	if !disk.IsFull(err) {
		return err
	}
	disk.Lend(func() {
		// Moving a long log into the database could use up the reserve, so that is put off until it is known to fit.
		defer suspendCheckpoints(db)()
		err = work()
		if logFits(db) {
			_ = EmptyLog(context.Background(), db) // failing that, the reserve is smaller until there is room
		}
	})
	return err
}

func pragma(db *sql.DB, name string) (value int64) {
	_ = db.QueryRow(`PRAGMA ` + name).Scan(&value) // the work reports a database that cannot be read
	return value
}

func suspendCheckpoints(db *sql.DB) (resume func()) {
	set := func(frames int64) { _, _ = db.Exec(fmt.Sprintf(`PRAGMA wal_autocheckpoint = %d`, frames)) }
	before := pragma(db, "wal_autocheckpoint")
	set(0)
	return func() { set(before) }
}

// logFits reports whether there is room for the pages that so far are only in the log.
func logFits(db *sql.DB) bool {
	path := sourceOf(db).path
	info, err := os.Stat(path)
	free, _ := disk.Free(filepath.Dir(path))
	return err == nil && pragma(db, "page_count")*pragma(db, "page_size") <= info.Size()+free
}
