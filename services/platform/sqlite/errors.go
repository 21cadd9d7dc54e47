package sqlite

import (
	"errors"
	"fmt"

	modernc "modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"pipit/services/platform/disk"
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

// IsDamage reports a DamageError.
func IsDamage(err error) bool { return errors.As(err, new(*DamageError)) }

// IsStorageFault reports a failure that lies with the disk or the file, and not with what was asked.
func IsStorageFault(err error) bool { return disk.IsFull(err) || IsDamage(err) }

var (
	errFull = fmt.Errorf("%w, so this was not saved: make room and try again", disk.ErrFull)
	// SQLite does not tell a quota or a limit on a file's size from a broken disk.
	errUnwritable = fmt.Errorf("%w or failing, so this was not saved: make room and try again", disk.ErrFull)
)

func primaryCode(failure *modernc.Error) int { return failure.Code() & 0xff }

// explain puts the failures that a user can mend into words.
func explain(path string, err error) error {
	failure, ok := errors.AsType[*modernc.Error](err)
	switch {
	case !ok:
		return err
	case failure.Code() == codes.SQLITE_FULL || failure.Code() == codes.SQLITE_IOERR_SHMSIZE:
		return errFull
	case failure.Code() == codes.SQLITE_IOERR_WRITE || failure.Code() == codes.SQLITE_IOERR_SHMOPEN:
		return errUnwritable
	case primaryCode(failure) == codes.SQLITE_CORRUPT || primaryCode(failure) == codes.SQLITE_NOTADB:
		return &DamageError{path, err}
	}
	return err
}
