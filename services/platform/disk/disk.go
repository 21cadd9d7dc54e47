// Package disk keeps pipit usable on a disk that is full.
//
// Even deleting a row takes room, since a database logs the change first. So the launcher
// keeps a file of empty space, the reserve, which is lent to the few writes that must not fail.
package disk

import (
	"errors"
	"os"
	"syscall"

	"golang.org/x/sys/unix"

	"pipit/services/platform/homedir"
)

// ErrFull means that a write found no room.
var ErrFull = errors.New("the disk is full")

// IsFull also knows the system's own ways of saying so.
func IsFull(err error) bool {
	return errors.Is(err, ErrFull) || errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}

const (
	// The feeds' log alone may hold 16 MB.
	reserveBytes = 32 << 20
	// On a small disk, the reserve is at most one in this many of the free bytes.
	reserveShare = 4
	blockBytes   = 4096
)

// Free is the bytes that can still be written under a folder. It is false if the disk does not say.
func Free(folder string) (int64, bool) {
	var usage unix.Statfs_t
	if unix.Statfs(folder, &usage) != nil || usage.Blocks == 0 {
		return 0, false
	}
	return int64(usage.Bavail) * usage.Bsize, true
}

// KeepReserve makes the home's reserve, or tops it up as far as there is room.
func KeepReserve(home homedir.Home) {
	reserve, size, err := lock(home.Reserve(), os.O_CREATE, unix.LOCK_NB)
	if err != nil {
		return // it is on loan, or there is no room for it at all
	}
	defer reserve.Close()
	free, _ := Free(home.State)
	grow(reserve, size, min(reserveBytes, (free+size)/reserveShare))
}

// WithReserve runs work and, if that finds the disk full, runs it again with the reserve.
func WithReserve(work func() error) error {
	err := work()
	if IsFull(err) {
		Lend(func() { err = work() })
	}
	return err
}

// Lend frees the reserve while work runs, and takes back whatever is left. Without a reserve it runs nothing.
// One borrower waits for another, so work must not borrow again.
func Lend(work func()) {
	reserve, size, err := lock(homedir.Find().Reserve(), 0, 0)
	if err != nil {
		return
	}
	defer reserve.Close()
	if reserve.Truncate(0) == nil {
		work()
		grow(reserve, 0, size)
	}
}

func lock(path string, openFlags, lockFlags int) (reserve *os.File, size int64, err error) {
	if reserve, err = os.OpenFile(path, os.O_RDWR|openFlags, 0o600); err != nil {
		return nil, 0, err
	}
	var info os.FileInfo
	if err = unix.Flock(int(reserve.Fd()), unix.LOCK_EX|lockFlags); err == nil {
		info, err = reserve.Stat()
	}
	if err != nil {
		_ = reserve.Close()
		return nil, 0, err
	}
	return reserve, info.Size(), nil
}

// grow allocates blocks without writing them, in ever smaller steps once a step does not fit.
func grow(reserve *os.File, size, target int64) {
	for step := int64(reserveBytes); step >= blockBytes; {
		if size+step <= target && unix.Fallocate(int(reserve.Fd()), 0, size, step) == nil {
			size += step
		} else {
			step /= 2
		}
	}
}
