// Package cache keeps what was derived from a model for the next process.
package cache

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// Store is a folder of such files. The zero value keeps nothing.
//
// A file is named by a hash of Identity and its key, and ends in a checksum of that name and its content.
// It is renamed into place unsynced: what a power cut damages fails the checksum, and is rebuilt.
type Store struct {
	Folder string
	// Identity names the model and the library.
	Identity string
	// MostBytes caps the folder. The files that were used longest ago go first.
	MostBytes int64
	// Report is told of a file that could not be written or used. The work goes on without it.
	Report func(error)
}

// Path is where a key's file is, or would be.
func (s Store) Path(key []byte) string {
	return filepath.Join(s.Folder, fmt.Sprintf("%.16x", sha256.Sum256(append([]byte(s.Identity), key...))))
}

// Has reports whether a key has a file, sound or not.
func (s Store) Has(key []byte) bool {
	if s.Folder == "" {
		return false
	}
	_, err := os.Stat(s.Path(key))
	return err == nil
}

// checksum covers the name, so that a file under another's name is refused too.
func checksum(path string, content io.Reader) ([]byte, error) {
	hash := crc32.New(crc32.MakeTable(crc32.Castagnoli))
	hash.Write([]byte(filepath.Base(path)))
	_, err := io.CopyBuffer(hash, struct{ io.Reader }{content}, make([]byte, 256<<10))
	return hash.Sum(nil), err
}

// Save has fill write a file, and keeps that under the key.
func (s Store) Save(key []byte, fill func(path string) error) {
	if s.Folder == "" {
		return
	}
	if err := errors.Join(s.write(s.Path(key), fill), s.trim()); err != nil {
		s.Report(fmt.Errorf("the model's cache could not be written: %w", err))
	}
}

func (s Store) write(path string, fill func(path string) error) error {
	if err := os.MkdirAll(s.Folder, 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(s.Folder, "*.partial")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	if err := fill(file.Name()); err != nil {
		return err
	}
	sum, err := checksum(path, file)
	if err != nil {
		return err
	}
	if _, err := file.Write(sum); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

// trim counts every file, so that one left by a process that was killed while writing goes in its turn.
func (s Store) trim() error {
	entries, err := os.ReadDir(s.Folder)
	var files []fs.FileInfo
	for _, entry := range entries {
		if file, err := entry.Info(); err == nil {
			files = append(files, file)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var total int64
	for _, file := range files {
		if total+file.Size() > s.MostBytes {
			err = errors.Join(err, os.Remove(filepath.Join(s.Folder, file.Name())))
		} else {
			total += file.Size()
		}
	}
	return err
}

// Load has read use a key's file, which begins with what was saved, and reports whether it did.
func (s Store) Load(key []byte, read func(path string) error) bool {
	if !s.Has(key) {
		return false
	}
	path := s.Path(key)
	err := verify(path)
	if err == nil {
		err = read(path)
	}
	if err != nil {
		s.Report(errors.Join(fmt.Errorf("a file in the model's cache is being rebuilt: %w", err), os.Remove(path)))
		return false
	}
	_ = os.Chtimes(path, time.Time{}, time.Now()) // only the order of trimming depends on it
	return true
}

func verify(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	sum, err := checksum(path, io.LimitReader(file, info.Size()-crc32.Size))
	if stated, _ := io.ReadAll(file); err == nil && !bytes.Equal(stated, sum) {
		return errors.New("its checksum is wrong")
	}
	return err
}
