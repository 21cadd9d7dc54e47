package sqlite

import (
	"errors"
	"fmt"

	modernc "modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"pipit/services/platform/disk"
	"pipit/services/platform/explain"
)

// DamageError means that a database cannot be read as it was written.
type DamageError struct {
	Path  string
	Cause error
}

// Remedy is what the user can do about a DamageError.
const Remedy = "put back a copy from a backup, or run `pipit doctor --fix` to set it aside and begin it again"

func (e *DamageError) Error() string { return "the file " + e.Path + " is damaged: " + Remedy }
func (e *DamageError) Unwrap() error { return e.Cause }

// Diagnostic is for the log.
func (e *DamageError) Diagnostic() string { return fmt.Sprintf("%s: %v", e.Path, e.Cause) }

// failure is any other error of SQLite's, with words for the user in place of its own.
type failure struct {
	words, path string
	cause       error
	inStorage   bool
}

func (f *failure) Error() string      { return f.words }
func (f *failure) Unwrap() error      { return f.cause }
func (f *failure) Diagnostic() string { return fmt.Sprintf("%s: %v", f.path, f.cause) }

// IsDamage reports a DamageError.
func IsDamage(err error) bool { return errors.As(err, new(*DamageError)) }

// IsStorageFault reports a failure that lies with the disk or the file, and not with what was asked.
func IsStorageFault(err error) bool {
	other, ok := errors.AsType[*failure](err)
	return disk.IsFull(err) || IsDamage(err) || ok && other.inStorage
}

var (
	errFull = fmt.Errorf("%w, so this was not saved: make room and try again", disk.ErrFull)
	// SQLite does not tell a quota or a limit on a file's size from a broken disk.
	errUnwritable = fmt.Errorf("%w or failing, so this was not saved: make room and try again", disk.ErrFull)
)

func primaryCode(err *modernc.Error) int { return err.Code() & 0xff }

// inPlainWords replaces an error of SQLite's with one that says what the user can do.
func inPlainWords(path string, err error) error {
	raw, ok := err.(*modernc.Error) //nolint:errorlint // one that is wrapped has been through here
	if !ok {
		return err
	}
	switch raw.Code() {
	case codes.SQLITE_FULL, codes.SQLITE_IOERR_SHMSIZE:
		return errFull
	case codes.SQLITE_IOERR_WRITE, codes.SQLITE_IOERR_SHMOPEN:
		return errUnwritable
	}
	f := &failure{path: path, cause: err}
	switch primaryCode(raw) {
	case codes.SQLITE_CORRUPT, codes.SQLITE_NOTADB:
		return &DamageError{path, err}
	case codes.SQLITE_READONLY, codes.SQLITE_CANTOPEN, codes.SQLITE_PERM:
		f.words = "the file " + path + " cannot be written: check the owner and the permissions of its folder and the files there, then run `pipit down`"
		f.inStorage = true
	case codes.SQLITE_IOERR:
		f.words = "the disk failed at " + path + ": check the disk or the card, and back up your files"
		f.inStorage = true
	case codes.SQLITE_BUSY, codes.SQLITE_LOCKED:
		f.words = "the file " + path + " is in use: close any program that has it open, and try again"
	case codes.SQLITE_INTERRUPT:
		f.words = "it was interrupted"
	default:
		f.words = "the database " + path + " did not take that: run `pipit doctor`, and " + explain.ReportIt
	}
	return f
}
