package sqlite

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"net/url"
	"strings"
	"sync/atomic"

	modernc "modernc.org/sqlite"

	"pipit/services/platform/disk"
)

// source makes one database's connections.
type source struct {
	path       string
	durability Durability
	migrations []string
	essential  bool
	keptWhole  bool

	abandoned atomic.Pointer[error] // why the file has been left for memory
}

func sourceOf(db *sql.DB) *source { return db.Driver().(*source) }

func (s *source) pool() *sql.DB {
	db := sql.OpenDB(s)
	db.SetMaxOpenConns(1) // writers queue here rather than on SQLite's lock
	return db
}

func (s *source) trouble() error {
	if cause := s.abandoned.Load(); cause != nil {
		return *cause
	}
	return nil
}

func (s *source) Driver() driver.Driver { return s }

func (s *source) Open(string) (driver.Conn, error) { return s.Connect(context.Background()) }

func (s *source) Connect(ctx context.Context) (driver.Conn, error) {
	if s.trouble() != nil {
		return s.connect(ctx, inMemory, strings.Join(s.migrations, ";\n"))
	}
	file := (&url.URL{Scheme: "file", Path: s.path}).String()
	settings := `PRAGMA journal_mode = WAL; PRAGMA secure_delete = ON; PRAGMA journal_size_limit = 4194304; PRAGMA synchronous = ` + string(s.durability)
	c, err := s.connect(ctx, file, settings)
	if disk.IsFull(err) {
		// Even a reader needs 32 KB for the log's index, unless it has the file to itself.
		return s.connect(ctx, file, `PRAGMA locking_mode = EXCLUSIVE; `+settings)
	}
	return c, err
}

const inMemory = "file::memory:"

func (s *source) connect(ctx context.Context, name, settings string) (driver.Conn, error) {
	inner, err := new(modernc.Driver).Open(name + "?_txlock=immediate")
	if err != nil {
		return nil, inPlainWords(s.path, err)
	}
	c := &conn{driverConn: inner.(driverConn), source: s, inMemory: name == inMemory}
	if _, err := c.driverConn.ExecContext(ctx, `PRAGMA busy_timeout = 5000; PRAGMA foreign_keys = ON; `+settings, nil); err != nil {
		_ = c.Close()
		return nil, c.explain(err)
	}
	return c, nil
}
