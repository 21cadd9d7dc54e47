package sqlite

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log"
)

// Erase is Transact and then Scrub, for work that removes what a user wants gone from the disk.
// It works on a full disk, where work is run twice.
// Once the work is committed it is done, so a scrub that fails is logged and left to the next one.
func Erase(ctx context.Context, db *sql.DB, work func(*sql.Tx) error) error {
	if err := WithReserve(db, func() error { return transact(ctx, db, work) }); err != nil {
		return err
	}
	if err := Scrub(context.WithoutCancel(ctx), db); err != nil {
		log.Print(err)
	}
	return nil
}

// Scrub leaves nothing that was deleted or overwritten in the database's files. It rewrites the whole
// database: secure_delete misses the copies that a row leaves behind when it is moved between pages.
func Scrub(ctx context.Context, db *sql.DB) error {
	err := WithReserve(db, func() error {
		_, err := db.ExecContext(ctx, `VACUUM`)
		return err
	})
	// The log is emptied even so, since that seldom needs free space.
	if err = cmp.Or(err, EmptyLog(ctx, db)); err != nil {
		return fmt.Errorf("what was erased may still be on the disk: %w", err)
	}
	return nil
}

// EmptyLog moves the write-ahead log, which holds pages as they were before, into the database.
func EmptyLog(ctx context.Context, db *sql.DB) error {
	var blocked bool
	var frames, moved int
	err := db.QueryRowContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&blocked, &frames, &moved)
	if err == nil && blocked {
		return errors.New("another program is reading the database")
	}
	return err
}
