package library

import (
	"context"
	"database/sql"
	"path/filepath"
	"slices"
	"strings"

	"pipit/services/language/search"
	"pipit/services/platform/document"
	"pipit/services/platform/explain"
	"pipit/services/platform/plaintext"
	"pipit/services/platform/sqlite"
)

// The terms are made in Go, so that the index and the reader agree on them. The index
// keeps no positions, since it only has to say which passages have a term.
const schema = `
CREATE TABLE sources (
	id INTEGER PRIMARY KEY AUTOINCREMENT,
	path TEXT NOT NULL UNIQUE,
	kind TEXT NOT NULL,
	complete INTEGER NOT NULL DEFAULT 0, -- it has been read through at least once
	articles INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE documents (
	id INTEGER PRIMARY KEY,
	source INTEGER NOT NULL REFERENCES sources,
	folder TEXT NOT NULL,
	name TEXT NOT NULL,
	stamp INTEGER NOT NULL,
	title TEXT NOT NULL,
	subject TEXT NOT NULL, -- the title's terms, sorted
	problem TEXT NOT NULL,
	UNIQUE (folder, name)
);
CREATE INDEX documents_by_source ON documents (source, folder, stamp);
CREATE INDEX documents_by_subject ON documents (subject);
CREATE INDEX documents_skipped ON documents (source) WHERE problem != '';
CREATE TABLE passages (
	id INTEGER PRIMARY KEY,
	document INTEGER NOT NULL,
	start INTEGER NOT NULL, -- its place in the document
	terms TEXT NOT NULL,
	title TEXT NOT NULL, -- with its section's heading
	body TEXT NOT NULL
);
CREATE INDEX passages_by_document ON passages (document);
CREATE TABLE totals (
	passages INTEGER NOT NULL,
	erased INTEGER NOT NULL -- text has been dropped since the last scrub
);
INSERT INTO totals VALUES (0, 0);
CREATE VIRTUAL TABLE search USING fts5 (terms, content=passages, content_rowid=id, detail=none, columnsize=0, tokenize=ascii)`

// The kinds of source.
const (
	kindFolder = "folder"
	kindFile   = "file"
	kindZIM    = "zim"
)

type source struct {
	id         int64
	path, kind string
	complete   bool
	articles   uint32
}

type store struct{ db *sql.DB }

func openStore(path string) (store, error) {
	db, err := sqlite.Open(path, sqlite.SurvivesKill, schema)
	return store{db}, err
}

func (s store) sources(ctx context.Context) ([]source, error) {
	return sqlite.Select(ctx, s.db, func(s *source) []any { return []any{&s.id, &s.path, &s.kind, &s.complete, &s.articles} },
		`SELECT id, path, kind, complete, articles FROM sources ORDER BY path`)
}

// under selects the documents at or below the path in ?1, of the folder and name in ?2 and ?3. "0" follows "/".
const under = `(folder = ?1 OR folder >= ?1 || '/' AND folder < ?1 || '0' OR folder = ?2 AND name = ?3)`

func underArguments(path string) []any { return []any{path, filepath.Dir(path), filepath.Base(path)} }

// addSource takes over what an outer folder had indexed of the path.
func (s store) addSource(ctx context.Context, path, kind string, articles uint32) (added source, err error) {
	added = source{path: path, kind: kind, articles: articles}
	err = sqlite.Transact(ctx, s.db, func(tx *sql.Tx) error {
		err := tx.QueryRow(`INSERT INTO sources (path, kind, articles, complete) VALUES (?1, ?2, ?3, ?2 = 'zim')
			ON CONFLICT DO UPDATE SET kind = ?2, articles = ?3 RETURNING id, complete`, path, kind, articles).Scan(&added.id, &added.complete)
		if err != nil {
			return err
		}
		_, err = tx.Exec(`UPDATE documents SET source = ?4 WHERE `+under+` AND source IN (SELECT id FROM sources WHERE length(path) < length(?1))`,
			append(underArguments(path), added.id)...)
		return err
	})
	return added, err
}

func (s store) removeSource(ctx context.Context, id int64) error {
	return sqlite.Erase(ctx, s.db, func(tx *sql.Tx) error {
		if err := dropDocuments(tx, `source = ?1`, id); err != nil {
			return err
		}
		_, err := tx.Exec(`DELETE FROM sources WHERE id = ?; INSERT INTO search (search) VALUES ('optimize')`, id)
		return err
	})
}

// hasTraces reports whether text has been dropped since the last scrub.
func (s store) hasTraces(ctx context.Context) (erased bool, err error) {
	err = s.db.QueryRowContext(ctx, `SELECT erased FROM totals`).Scan(&erased)
	return erased, err
}

// scrub leaves no word of what was deleted in the files. Until its parts are merged, the index only notes a deletion.
func (s store) scrub(ctx context.Context) error {
	if due, err := s.hasTraces(ctx); err != nil || !due {
		return err
	}
	return sqlite.Erase(ctx, s.db, func(tx *sql.Tx) error {
		_, err := tx.Exec(`INSERT INTO search (search) VALUES ('optimize'); UPDATE totals SET erased = 0`)
		return err
	})
}

func noteErasure(tx *sql.Tx) error {
	_, err := tx.Exec(`UPDATE totals SET erased = 1`)
	return err
}

// noteLoss calls for a scrub, which takes long, unless the file has only been added to.
func noteLoss(ctx context.Context, tx *sql.Tx, document string, c change) error {
	before, err := sqlite.Select(ctx, tx, one[string], `SELECT body FROM passages WHERE document = ? ORDER BY id`, document)
	if err != nil {
		return err
	}
	for i, body := range before {
		if i >= len(c.passages) || !strings.HasPrefix(c.passages[i].body, body) {
			return noteErasure(tx)
		}
	}
	return nil
}

func dropDocuments(tx *sql.Tx, where string, args ...any) error {
	theirs := ` FROM passages WHERE document IN (SELECT id FROM documents WHERE ` + where + `)`
	for _, statement := range []string{
		`INSERT INTO search (search, rowid, terms) SELECT 'delete', id, terms` + theirs + ` ORDER BY id`,
		`DELETE` + theirs,
		`UPDATE totals SET passages = passages - changes()`,
		`DELETE FROM documents WHERE ` + where,
	} {
		if _, err := tx.Exec(statement, args...); err != nil {
			return err
		}
	}
	return nil
}

// change is a file as it was read. One with no stamp is gone.
type change struct {
	source         int64
	path           string
	stamp          int64
	title, problem string
	passages       []storedPassage
}

type storedPassage struct {
	start              int
	terms, title, body string
}

func readChange(ctx context.Context, source int64, path string, stamp int64, stemmer search.Stemmer) change {
	c := change{source: source, path: path, stamp: stamp}
	if stamp == 0 {
		return c
	}
	outline, err := readFile(ctx, path)
	if c.title = outline.Title; err != nil {
		c.problem = explain.Error(err)
		return c
	}
	names := stemmer.Terms(plaintext.Opening(nameOf(path)+" "+strings.Join(outline.Aliases, " "), longestTitle))
	offset := 0
	for _, section := range outline.Sections {
		title := titleOf(outline, section, nameOf(path))
		for _, sentences := range search.Cut(section.Body) {
			start := sentences[0].Start
			body := section.Body[start:sentences[len(sentences)-1].End]
			terms := stemmer.Terms(title + " " + body)
			for _, name := range names {
				if !slices.Contains(terms, name) {
					terms = append(terms, name)
				}
			}
			c.passages = append(c.passages, storedPassage{offset + start, strings.Join(terms, " "), title, body})
		}
		offset += len(section.Body) + len(sectionGap)
	}
	return c
}

// titleOf tells the reader what a section is about. A file's name counts where the title does not have its words.
func titleOf(outline document.Outline, section document.Section, name string) string {
	parts := []string{outline.Title}
	titled := search.Words(outline.Title)
	if slices.ContainsFunc(search.Words(name), func(word string) bool { return !slices.Contains(titled, word) }) {
		parts = append(parts, name)
	}
	if parts = append(parts, outline.Aliases...); section.Heading != "" {
		parts = append(parts, section.Heading)
	}
	return plaintext.Opening(plaintext.Line(strings.Join(parts, ", ")), longestTitle)
}

func subjectOf(title string) string {
	terms := search.Terms(title)
	slices.Sort(terms)
	return strings.Join(slices.Compact(terms), " ")
}

// apply stores a batch of changes, all or none.
func (s store) apply(ctx context.Context, changes []change) error {
	return sqlite.Transact(ctx, s.db, func(tx *sql.Tx) error {
		find, err := tx.Prepare(`SELECT id FROM documents WHERE folder = ? AND name = ?`)
		if err != nil {
			return err
		}
		var current []change
		var replaced []string
		for _, c := range changes {
			// A file that has changed since it was read is left to whoever sees that change, who may have stored it already.
			if stampOf(c.path) != c.stamp {
				continue
			}
			current = append(current, c)
			var id string
			if find.QueryRow(filepath.Dir(c.path), filepath.Base(c.path)).Scan(&id) != nil {
				continue
			}
			replaced = append(replaced, id)
			if err := noteLoss(ctx, tx, id, c); err != nil {
				return err
			}
		}
		if len(replaced) > 0 {
			if err := dropDocuments(tx, `id IN (`+strings.Join(replaced, ",")+`)`); err != nil {
				return err
			}
		}
		return insert(tx, current)
	})
}

func insert(tx *sql.Tx, changes []change) error {
	var last int64
	if err := tx.QueryRow(`SELECT coalesce(max(id), 0) FROM passages`).Scan(&last); err != nil {
		return err
	}
	addDocument, err := tx.Prepare(`INSERT INTO documents (source, folder, name, stamp, title, subject, problem) VALUES (?, ?, ?, ?, ?, ?, ?)`)
	if err != nil {
		return err
	}
	addPassage, err := tx.Prepare(`INSERT INTO passages (document, start, terms, title, body) VALUES (?, ?, ?, ?, ?)`)
	if err != nil {
		return err
	}
	added := 0
	for _, c := range changes {
		if c.stamp == 0 {
			continue
		}
		result, err := addDocument.Exec(c.source, filepath.Dir(c.path), filepath.Base(c.path), c.stamp, c.title, subjectOf(c.title), c.problem)
		if err != nil {
			return err
		}
		id, _ := result.LastInsertId() // the driver always has it
		for _, p := range c.passages {
			if _, err := addPassage.Exec(id, p.start, p.terms, p.title, p.body); err != nil {
				return err
			}
		}
		added += len(c.passages)
	}
	// In one statement, since the index writes a new part for each.
	if _, err := tx.Exec(`INSERT INTO search (rowid, terms) SELECT id, terms FROM passages WHERE id > ?`, last); err != nil {
		return err
	}
	_, err = tx.Exec(`UPDATE totals SET passages = passages + ?`, added)
	return err
}

func one[T any](value *T) []any { return []any{value} }
