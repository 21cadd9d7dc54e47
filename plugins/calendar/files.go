package calendar

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/emersion/go-ical"
	"github.com/google/renameio/v2"

	"pipit/plugins/calendar/ics"
)

// files is one .ics file or a folder of them. A single file is somebody's export, and is only read.
type files struct{ path string }

func (f files) read(_ context.Context, old snapshot) (snapshot, bool, error) {
	root, err := filepath.EvalSymlinks(f.path)
	if err != nil {
		return old, false, fmt.Errorf("I cannot open %s", f.path) //nolint:staticcheck // it begins with "I"
	}
	var known map[string]object
	if len(old.Collections) > 0 {
		known = old.Collections[0].Objects
	}
	now, changed := collection{Path: root, Objects: map[string]object{}}, false
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case path == root:
			now.Writable = entry.IsDir()
		case entry.IsDir() && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case !strings.EqualFold(filepath.Ext(path), ".ics"):
			return nil
		}
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() {
			return nil
		}
		file := known[path]
		if file.Stamp != stampOf(info) {
			file, changed = object{Stamp: stampOf(info)}, true
			if file.Calendar, err = readFile(path, info); err != nil && path == root {
				return err
			} else if err != nil {
				file.Unreadable = 1
			}
		}
		now.Objects[path] = file
		return nil
	})
	return snapshot{Collections: []collection{now}}, changed || len(known) != len(now.Objects), err
}

func readFile(path string, info os.FileInfo) (ics.Calendar, error) {
	if info.Size() > largestFile {
		return ics.Calendar{}, errTooLarge
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return ics.Calendar{}, err
	}
	return ics.Read(content)
}

func checkStamp(path, stamp string) error {
	info, err := os.Stat(path)
	if stamp == "" && errors.Is(err, fs.ErrNotExist) || err == nil && stampOf(info) == stamp {
		return nil
	}
	return errChanged
}

func (files) get(_ context.Context, path, stamp string) (*ical.Calendar, error) {
	content, err := os.ReadFile(path)
	if err != nil || checkStamp(path, stamp) != nil {
		return nil, errChanged
	}
	// Only the first would be written back.
	if bytes.Count(bytes.ToUpper(content), []byte("BEGIN:VCALENDAR")) > 1 {
		return nil, errUnwritable
	}
	return ics.Decode(content)
}

var errUnwritable = errors.New("that event is written in a way that I cannot safely change: change it in your calendar app")

func (files) put(_ context.Context, path, stamp string, file *ical.Calendar) error {
	var content bytes.Buffer
	if ical.NewEncoder(&content).Encode(file) != nil {
		return errUnwritable
	}
	if err := checkStamp(path, stamp); err != nil {
		return err
	}
	return renameio.WriteFile(path, content.Bytes(), 0o600, renameio.WithTempDir(filepath.Dir(path)))
}

func (files) remove(_ context.Context, path, stamp string) error {
	if err := checkStamp(path, stamp); err != nil {
		return err
	}
	return os.Remove(path)
}
