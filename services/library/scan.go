package library

import (
	"context"
	"database/sql"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"pipit/services/language/search"
	"pipit/services/platform/sqlite"
)

// A batch is committed when it has this many files or this much text. A kill loses at most one.
const (
	batchFiles = 256
	batchBytes = 1 << 20
)

// scan brings the index up to date with some of a source's files. Its memory does not grow with their number.
// Scans may run side by side.
type scan struct {
	store  store
	source source
	others []source // whose files are not this one's, though they may lie within it
	// onFolder is told of each folder before it is read, and onFiles of files that are now up to date.
	onFolder func(path string)
	onFiles  func(count int)
	// mayGoOn is asked after each full batch.
	mayGoOn func() error

	stemmer    search.Stemmer
	pending    []change
	bytes      int
	changed    bool     // the index
	linked     []string // the real paths of the trees that were entered
	unreadable map[string]error
}

func newScan(store store, of source, all []source) *scan {
	s := &scan{
		store: store, source: of, stemmer: search.Stemmer{}, unreadable: map[string]error{},
		onFolder: func(string) {}, onFiles: func(int) {}, mayGoOn: func() error { return nil },
		others: slices.DeleteFunc(slices.Clone(all), func(other source) bool { return other.id == of.id }),
	}
	if real, err := filepath.EvalSymlinks(of.path); err == nil {
		s.linked = []string{real}
	}
	return s
}

// run covers a folder or a file, which need not exist.
func (s *scan) run(ctx context.Context, path string) error {
	type total struct {
		folder string
		stamps int64
	}
	totals, err := sqlite.Select(ctx, s.store.db, func(t *total) []any { return []any{&t.folder, &t.stamps} },
		`SELECT folder, sum(stamp) FROM documents WHERE source = ?2 AND folder >= ?1 AND folder < ?1 || '0' GROUP BY folder`, path, s.source.id)
	if err != nil {
		return err
	}
	unseen := map[string]int64{}
	for _, t := range totals {
		if isWithin(t.folder, path) {
			unseen[t.folder] = t.stamps
		}
	}
	if s.source.kind == kindFile {
		s.onFolder(filepath.Dir(path))
	}
	if isDocument(path) {
		err = s.file(ctx, path)
	}
	if info, missing := os.Stat(path); err == nil && missing == nil && info.IsDir() {
		err = s.tree(ctx, path, unseen)
	}
	for folder := range unseen {
		if err == nil {
			s.changed = true
			err = sqlite.Transact(ctx, s.store.db, func(tx *sql.Tx) error {
				return errors.Join(dropDocuments(tx, `source = ?1 AND folder = ?2`, s.source.id, folder), noteErasure(tx))
			})
		}
	}
	if err != nil {
		return err
	}
	return s.commit(ctx)
}

// tree compares each folder by the sum of its files' stamps, and looks at the files only of one that differs.
func (s *scan) tree(ctx context.Context, folder string, unseen map[string]int64) error {
	s.onFolder(folder)
	var stamps int64
	files := 0
	folders, err := s.list(folder, func(path string) error {
		stamps, files = stamps+stampOf(path), files+1
		return ctx.Err()
	})
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		s.unreadable[folder] = err
		return nil
	}
	stored, known := unseen[folder]
	delete(unseen, folder)
	if stamps == stored {
		s.onFiles(files)
	} else if err := s.compare(ctx, folder, known); err != nil {
		return err
	}
	for _, inner := range folders {
		if err := s.tree(ctx, inner, unseen); err != nil {
			return err
		}
	}
	return nil
}

// list visits a folder's documents, and gives the folders in it.
func (s *scan) list(folder string, visit func(path string) error) (folders []string, err error) {
	open, err := os.Open(folder)
	if err != nil {
		return nil, err
	}
	defer open.Close()
	for {
		entries, err := open.ReadDir(batchFiles)
		if errors.Is(err, io.EOF) {
			return folders, nil
		} else if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			path := filepath.Join(folder, entry.Name())
			switch {
			case isHidden(entry.Name()) || slices.ContainsFunc(s.others, func(other source) bool { return other.path == path }):
			case entry.IsDir() || entry.Type() == fs.ModeSymlink && s.follows(path):
				folders = append(folders, path)
			case isDocument(path):
				if err := visit(path); err != nil {
					return nil, err
				}
			}
		}
	}
}

// follows reports whether a link leads to a folder that the scan has no other way into.
func (s *scan) follows(link string) bool {
	real, err := filepath.EvalSymlinks(link)
	if info, missing := os.Stat(real); err != nil || missing != nil || !info.IsDir() {
		return false
	}
	if slices.ContainsFunc(s.linked, func(entered string) bool { return isWithin(real, entered) || isWithin(entered, real) }) {
		return false
	}
	s.linked = append(s.linked, real)
	return true
}

func (s *scan) compare(ctx context.Context, folder string, known bool) error {
	var failure error
	_, _ = s.list(folder, func(path string) error { // a folder that has just gone is dropped by the next scan
		if known {
			failure = s.file(ctx, path)
		} else {
			failure = s.read(ctx, path, stampOf(path))
		}
		s.onFiles(1)
		return failure
	})
	for after := ""; known && failure == nil; {
		names, err := sqlite.Select(ctx, s.store.db, one[string],
			`SELECT name FROM documents WHERE folder = ? AND name > ? ORDER BY name LIMIT ?`, folder, after, batchFiles)
		if err != nil || len(names) == 0 {
			return err
		}
		for _, after = range names {
			if path := filepath.Join(folder, after); failure == nil && stampOf(path) == 0 {
				failure = s.read(ctx, path, 0)
			}
		}
	}
	return failure
}

// file reads a file again if it is not as it was stored.
func (s *scan) file(ctx context.Context, path string) error {
	var stored int64
	err := s.store.db.QueryRowContext(ctx, `SELECT stamp FROM documents WHERE folder = ? AND name = ?`, filepath.Dir(path), filepath.Base(path)).Scan(&stored)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return err
	}
	stamp := stampOf(path)
	if stamp == stored {
		return nil
	}
	return s.read(ctx, path, stamp)
}

func (s *scan) read(ctx context.Context, path string, stamp int64) error {
	c := readChange(ctx, s.source.id, path, stamp, s.stemmer)
	s.pending = append(s.pending, c)
	for _, p := range c.passages {
		s.bytes += len(p.body)
	}
	if len(s.pending) < batchFiles && s.bytes < batchBytes {
		return ctx.Err()
	}
	if err := s.commit(ctx); err != nil {
		return err
	}
	return s.mayGoOn()
}

func (s *scan) commit(ctx context.Context) error {
	if len(s.pending) == 0 {
		return nil
	}
	changes := s.pending
	s.pending, s.bytes, s.changed = nil, 0, true
	return s.store.apply(ctx, changes)
}

// count gives the number of documents in a folder, for progress. It uses the scan up.
func (s *scan) count(ctx context.Context, folder string) (files int) {
	folders, _ := s.list(folder, func(string) error { // run reports what cannot be read
		files++
		return ctx.Err()
	})
	for _, inner := range folders {
		files += s.count(ctx, inner)
	}
	return files
}
