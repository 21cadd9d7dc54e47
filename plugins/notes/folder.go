package notes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/renameio/v2"

	"pipit/plugins/sdk"
	"pipit/proto/settings"
	"pipit/services/language/alike"
	"pipit/services/language/terms"
	"pipit/services/platform/wallclock"
)

const (
	mostNotes = 20_000
	// A larger file is a document, which the library reads.
	largestNote = 64 << 10
	wordsInName = 3
	longestWord = 40
)

// folder reads each file again only when it has changed.
type folder struct {
	refresh func(ctx context.Context, call *sdk.Call, folder string) error

	mu    sync.Mutex
	known map[string]*note
}

func folderPath(call *sdk.Call) (string, error) {
	var config settings.Notes
	err := call.Settings(&config)
	return config.Path(), err
}

// notes gives them all, newest first.
func (f *folder) notes(call *sdk.Call) ([]*note, error) {
	root, err := folderPath(call)
	if err != nil {
		return nil, err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	var all []*note
	current := map[string]*note{}
	// The slash follows a link to the folder, as Termux's ~/storage has them.
	err = filepath.WalkDir(root+"/", func(path string, entry fs.DirEntry, err error) error {
		hidden := err == nil && path != root+"/" && strings.HasPrefix(entry.Name(), ".")
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return err
		case hidden && entry.IsDir():
			return fs.SkipDir
		case hidden || !entry.Type().IsRegular() || !slices.Contains([]string{".md", ".markdown", ".txt"}, strings.ToLower(filepath.Ext(path))):
			return nil
		case len(all) == mostNotes:
			return fmt.Errorf("it has more than %d notes", mostNotes)
		}
		n, err := f.load(root, path, entry)
		if n != nil {
			all, current[path] = append(all, n), n
		}
		return err
	})
	if err != nil {
		return nil, call.Fail("unreadable", root, reason(err))
	}
	f.known = current
	slices.SortFunc(all, func(a, b *note) int { return cmp.Or(b.changed.Compare(a.changed), cmp.Compare(b.path, a.path)) })
	return all, nil
}

// load gives nil for a file that is no note, or has just gone.
func (f *folder) load(root, path string, entry fs.DirEntry) (*note, error) {
	info, err := entry.Info()
	if err != nil || info.Size() == 0 || info.Size() > largestNote {
		return nil, nil
	}
	if n := f.known[path]; n != nil && n.changed.Equal(info.ModTime()) && n.size == info.Size() {
		return n, nil
	}
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	text := strings.TrimPrefix(string(content), "\ufeff")
	return &note{folder: root, path: path, changed: info.ModTime(), size: info.Size(), text: text, lines: linesOf(text)}, err
}

// reason leaves out the path, which the sentence has already.
func reason(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}

// write makes a new file, named for the note's first telling words. The name is read aloud when the note is cited.
func (f *folder) write(call *sdk.Call, text string, now time.Time) (*note, error) {
	root, err := folderPath(call)
	if err != nil {
		return nil, err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	telling := slices.DeleteFunc(alike.Words(text), func(word string) bool { return len(terms.Of(word)) == 0 || len(word) > longestWord })
	name := strings.TrimSpace(call.Say("file_name", strings.Join(telling[:min(len(telling), wordsInName)], " ")))
	n := &note{folder: root, path: filepath.Join(root, name+".md"), text: text + "\n"}
	for number := 2; exists(n.path); number++ {
		n.path = filepath.Join(root, fmt.Sprintf("%s (%d).md", name, number))
	}
	if err = os.MkdirAll(root, 0o700); err == nil {
		err = renameio.WriteFile(n.path, []byte(n.text), 0o600, renameio.WithTempDir(root))
	}
	if err != nil {
		return nil, call.Fail("unwritable", root, reason(err))
	}
	// The file system's own clock may be too coarse to order two notes.
	_ = os.Chtimes(n.path, now, now)
	return n, nil
}

func (f *folder) rewrite(call *sdk.Call, n *note, text string) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := renameio.WriteFile(n.path, []byte(text+"\n"), 0o600, renameio.WithTempDir(n.folder)); err != nil {
		return call.Fail("unwritable", n.folder, reason(err))
	}
	now := wallclock.Now()
	_ = os.Chtimes(n.path, now, now)
	return nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// remove deletes the notes that are still as they were, and gives them.
func (f *folder) remove(call *sdk.Call, references []string) (removed []*note, err error) {
	all, err := f.notes(call)
	wanted := map[string]bool{}
	for _, reference := range references {
		wanted[reference] = true
	}
	for _, n := range all {
		if !wanted[n.reference()] {
			continue
		}
		if err := os.Remove(n.path); err != nil {
			return removed, call.Fail("unwritable", n.folder, reason(err))
		}
		removed = append(removed, n)
	}
	return removed, err
}
