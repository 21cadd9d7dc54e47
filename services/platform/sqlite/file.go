package sqlite

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"pipit/services/platform/disk"
)

// SQLite would take a file that is shorter than its header for a new database.
const headerBytes = 100

// A database is its own file and these beside it.
var companions = []string{"-wal", "-shm"}

// checkLength fails for a file that is missing or has been cut to nothing.
func checkLength(path string) error {
	info, err := os.Stat(path)
	if err == nil && info.Size() < headerBytes {
		return &DamageError{path, fmt.Errorf("it has been cut to %d bytes", info.Size())}
	}
	return err
}

// ensureFile makes a missing database, whole or not at all, so that an empty file always means lost data.
func ensureFile(path string) error {
	if err := checkLength(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	folder, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer folder.Close()
	if err := unix.Flock(int(folder.Fd()), unix.LOCK_EX); err != nil {
		return err
	}
	if err := checkLength(path); !errors.Is(err, fs.ErrNotExist) {
		return err // another process has made it meanwhile
	}
	draft := path + ".new"
	_ = os.Remove(draft)
	defer os.Remove(draft)
	for _, ending := range companions {
		_ = os.Remove(path + ending) // the log of a database that was deleted must not be replayed into this one
	}
	return disk.WithReserve(func() error {
		db := (&source{path: draft, durability: SurvivesPowerLoss}).pool()
		if err := errors.Join(db.Ping(), db.Close()); err != nil {
			return err
		}
		return os.Rename(draft, path)
	})
}

// Check reads a whole database, which may be in use, and gives a DamageError if it is not sound.
func Check(ctx context.Context, path string) error {
	if err := checkLength(path); err != nil {
		return err
	}
	db := (&source{path: path, durability: SurvivesPowerLoss}).pool()
	defer db.Close()
	var verdict string
	if err := db.QueryRowContext(ctx, `PRAGMA integrity_check(1)`).Scan(&verdict); err != nil {
		return err
	}
	if verdict != "ok" {
		return &DamageError{path, errors.New(verdict)}
	}
	return nil
}

// SetAside renames a database that nothing has open, so that the next Open begins a new one.
func SetAside(path string) (newPath string, err error) {
	newPath = path + ".damaged-" + strconv.FormatInt(time.Now().Unix(), 10)
	for _, ending := range companions {
		if err := os.Rename(path+ending, newPath+ending); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
	}
	return newPath, os.Rename(path, newPath)
}
