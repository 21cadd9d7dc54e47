package models

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"github.com/gofrs/flock"
	"golang.org/x/sys/unix"

	"pipit/services/platform/homedir"
)

// Installer puts models into a store.
type Installer struct {
	Store Store
	// Say is told each step.
	Say func(format string, values ...any)
	// Progress is told of each download, and returns what to tell how far that has come, and that it has ended.
	Progress func(name string, total int64) (at func(done int64), end func())
}

// Compiled on use, as Unicode classes would cost every process 130 KB.
const validName = `^[\pL\pN][\pL\pN ._+()-]*$`

// install has fill gather a model in a hidden folder, checks it, and renames that into view.
// The folder stays after a failure, so that the next try resumes.
func (in Installer) install(ctx context.Context, name string, fill func(staging string) (Model, error)) (Model, error) {
	if !regexp.MustCompile(validName).MatchString(name) {
		return Model{}, fmt.Errorf("%q cannot be a model's name: use letters, digits, dots and dashes", name)
	}
	staging := filepath.Join(in.Store.Folder, ".partial", name)
	// Not in the store, since shared storage has no locks.
	lock := flock.New(filepath.Join(homedir.SystemTemp(), fmt.Sprintf("pipit-%d-%.8x.lock", os.Getuid(), sha256.Sum256([]byte(staging)))))
	if locked, err := lock.TryLock(); err != nil {
		return Model{}, err
	} else if !locked {
		return Model{}, fmt.Errorf("another pipit is installing %s", name)
	}
	defer lock.Close()
	if _, err := in.Store.Get(name); err == nil {
		return Model{}, fmt.Errorf("a model called %s is installed already", name)
	}
	if err := os.MkdirAll(staging, 0o755); err != nil {
		return Model{}, err
	}
	defer os.Remove(staging) // only if it is empty
	model, err := fill(staging)
	if err != nil {
		return Model{}, err
	}
	report, err := model.selfCheck(ctx)
	if err != nil {
		return Model{}, err
	}
	in.Say("%s: %s", name, report)
	if model.SHA256, err = hashTree(model.Path); err != nil {
		return Model{}, err
	}
	if inside, err := filepath.Rel(staging, model.Path); err == nil && filepath.IsLocal(inside) {
		model.Path = inside
	}
	record, _ := json.MarshalIndent(model, "", "  ")
	if err := os.WriteFile(filepath.Join(staging, recordName), record, 0o644); err != nil {
		return Model{}, err
	}
	if err := errors.Join(os.RemoveAll(downloads(staging)), flush(staging)); err != nil {
		return Model{}, err
	}
	if err := os.Rename(staging, filepath.Join(in.Store.Folder, name)); err != nil {
		return Model{}, err
	}
	return in.Store.Get(name)
}

// downloads is where files wait to be converted or unpacked.
func downloads(staging string) string { return filepath.Join(staging, "downloads") }

// flush keeps a power cut from leaving the rename on disk without the content.
func flush(folder string) error {
	return filepath.WalkDir(folder, func(path string, entry os.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		return errors.Join(file.Sync(), file.Close())
	})
}

// Add installs the user's own GGUF file or Vosk folder where it lies. An empty name is taken from the path.
func (in Installer) Add(ctx context.Context, path, name string) (Model, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return Model{}, err
	}
	model, err := Identify(path)
	if err != nil {
		return Model{}, err
	}
	if name == "" {
		name = model.Name
	}
	return in.install(ctx, name, func(string) (Model, error) { return model, nil })
}

// needSpace fails unless the folder could grow to that many bytes.
func needSpace(folder string, bytes int64) error {
	var disk unix.Statfs_t
	if err := unix.Statfs(folder, &disk); err != nil {
		return err
	}
	if free := int64(disk.Bavail) * disk.Bsize; free < bytes-Size(folder) {
		return fmt.Errorf("installing it takes %d MB, and only %d MB are free: make room, or set PIPIT_MODELS to another disk", bytes/1e6, free/1e6)
	}
	return nil
}

// Size is the bytes in a file, or in the files under a folder.
func Size(root string) (total int64) {
	root, _ = filepath.EvalSymlinks(root) // the walk would not follow a link to a folder
	_ = filepath.WalkDir(root, func(path string, _ os.DirEntry, _ error) error {
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			total += info.Size()
		}
		return nil
	})
	return total
}
