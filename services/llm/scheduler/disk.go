package scheduler

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"pipit/services/llm/llama"
)

// Disk keeps the state after a prefix for the next process. The zero value keeps nothing.
//
// A file is named by a hash of Identity and the tokens, and ends in a checksum of that name and its content.
// It is renamed into place unsynced: what a power cut damages fails the checksum, and is rebuilt.
type Disk struct {
	Folder string
	// Identity names all else that a state depends on: the model, the library and the context's settings.
	Identity string
	// MostBytes caps the folder. The files that were used longest ago go first.
	MostBytes int64
	// Report is told of a file that could not be written or used. The work goes on without it.
	Report func(error)
}

func (d Disk) path(tokens []llama.Token) string {
	hash := sha256.New()
	hash.Write([]byte(d.Identity))
	_ = binary.Write(hash, binary.LittleEndian, tokens)
	return filepath.Join(d.Folder, fmt.Sprintf("%.16x.state", hash.Sum(nil)))
}

func (d Disk) has(tokens []llama.Token) bool {
	if d.Folder == "" {
		return false
	}
	_, err := os.Stat(d.path(tokens))
	return err == nil
}

// checksum covers the name, so that a file under another's name is refused too.
func checksum(path string, content io.Reader) ([]byte, error) {
	hash := crc32.New(crc32.MakeTable(crc32.Castagnoli))
	hash.Write([]byte(filepath.Base(path)))
	_, err := io.CopyBuffer(hash, struct{ io.Reader }{content}, make([]byte, 256<<10))
	return hash.Sum(nil), err
}

func (d Disk) save(context *llama.Context, sequence int, tokens []llama.Token) {
	if d.Folder == "" {
		return
	}
	if err := errors.Join(d.write(context, sequence, d.path(tokens)), d.trim()); err != nil {
		d.Report(fmt.Errorf("a prefix could not be saved: %w", err))
	}
}

func (d Disk) write(context *llama.Context, sequence int, path string) error {
	if err := os.MkdirAll(d.Folder, 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(d.Folder, "*.partial")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	if err := context.Save(sequence, file.Name()); err != nil {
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
func (d Disk) trim() error {
	entries, err := os.ReadDir(d.Folder)
	var files []fs.FileInfo
	for _, entry := range entries {
		if file, err := entry.Info(); err == nil {
			files = append(files, file)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var total int64
	for _, file := range files {
		if total+file.Size() > d.MostBytes {
			err = errors.Join(err, os.Remove(filepath.Join(d.Folder, file.Name())))
		} else {
			total += file.Size()
		}
	}
	return err
}

// restore reports whether it filled the sequence.
func (d Disk) restore(context *llama.Context, sequence int, tokens []llama.Token) bool {
	path := d.path(tokens)
	err := verify(path)
	if err == nil {
		err = context.Restore(sequence, path)
	}
	if err != nil {
		d.Report(errors.Join(fmt.Errorf("a saved prefix is being rebuilt: %w", err), os.Remove(path)))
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
