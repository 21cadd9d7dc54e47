package feeds

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"iter"
	"strings"
	"unicode"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	feedsv1 "pipit/proto/pipit/feeds/v1"
	"pipit/services/feeds/queue"
	"pipit/services/feeds/series"
	"pipit/services/platform/sqlite"
)

// Every time is in Unix microseconds.
var migrations = []string{`CREATE TABLE feeds (
	id        INTEGER PRIMARY KEY AUTOINCREMENT,
	name      TEXT NOT NULL,
	key       TEXT NOT NULL UNIQUE, -- the name in lower case
	zone      TEXT NOT NULL,
	source    BLOB,                 -- a Source
	named     INTEGER,              -- which of the sources that its name gives; NULL if it was spelt out
	overrides BLOB,                 -- a Source to lay over that one
	next_poll INTEGER,
	failures  INTEGER NOT NULL DEFAULT 0,
	error     TEXT NOT NULL DEFAULT '',
	cursor    BLOB,                 -- how far its file has been read; NULL before the first poll
	unsent    INTEGER,              -- the earliest change that the transform agent has not been told of
	kept_from INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE imports (
	id        INTEGER PRIMARY KEY AUTOINCREMENT,
	token     TEXT UNIQUE,
	feed      INTEGER NOT NULL REFERENCES feeds ON DELETE CASCADE,
	layout    TEXT NOT NULL DEFAULT '',
	error     TEXT NOT NULL DEFAULT '',
	added     INTEGER NOT NULL DEFAULT 0,
	corrected INTEGER NOT NULL DEFAULT 0,
	repeated  INTEGER NOT NULL DEFAULT 0,
	rejected  INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE quarantine (
	feed   INTEGER NOT NULL REFERENCES feeds ON DELETE CASCADE,
	at     INTEGER,          -- NULL if the time could not be read
	place  INTEGER NOT NULL, -- at, or else the line: the same row read again is not a second one
	time   TEXT NOT NULL,
	value  TEXT NOT NULL,
	line   INTEGER NOT NULL,
	reason TEXT NOT NULL,
	origin INTEGER NOT NULL, -- the import, or 0
	UNIQUE (feed, place, time, value)
);
CREATE TABLE unsorted (
	feed INTEGER NOT NULL REFERENCES feeds ON DELETE CASCADE,
	run  BLOB NOT NULL       -- a sorted piece of a file that is in no order
);
CREATE TABLE checkpoints (
	feed    INTEGER NOT NULL REFERENCES feeds ON DELETE CASCADE,
	agent   TEXT NOT NULL,
	through INTEGER NOT NULL, -- the last reading in the state
	count   INTEGER NOT NULL,
	state   BLOB NOT NULL,
	UNIQUE (feed, agent, through)
);
CREATE TABLE outputs (
	feed   INTEGER NOT NULL REFERENCES feeds ON DELETE CASCADE,
	agent  TEXT NOT NULL,
	report BLOB,              -- the agent's part of a Report
	UNIQUE (feed, agent)
);
CREATE TABLE rules (
	id       INTEGER PRIMARY KEY AUTOINCREMENT,
	feed     INTEGER NOT NULL REFERENCES feeds ON DELETE CASCADE,
	kind     TEXT NOT NULL,
	level    REAL NOT NULL,
	period   INTEGER NOT NULL,
	cooldown INTEGER,
	tripped  INTEGER NOT NULL,
	fired    INTEGER NOT NULL DEFAULT 0,
	since    INTEGER NOT NULL -- a move: the reading that it counts from; a silence: the last arrival
);
CREATE TABLE alerts (
	id       INTEGER PRIMARY KEY AUTOINCREMENT,
	feed     INTEGER REFERENCES feeds ON DELETE CASCADE,
	at       INTEGER NOT NULL,
	text     TEXT NOT NULL,
	notified INTEGER NOT NULL,
	spoken   INTEGER NOT NULL
);
CREATE INDEX alerts_untold ON alerts (id) WHERE NOT notified OR NOT spoken;
CREATE TABLE digest (clock TEXT NOT NULL, due INTEGER NOT NULL);
` + series.Schema + queue.Schema,
	`ALTER TABLE alerts ADD COLUMN dismissed INTEGER NOT NULL DEFAULT 0`,
}

// database is the database or a transaction. Inside a transaction only that may be used: there is one connection.
type database interface {
	series.DB
	sqlite.Querier
}

func selectAll[T any](db database, fields func(*T) []any, query string, args ...any) ([]T, error) {
	return sqlite.Select(context.Background(), db, fields, query, args...)
}

// stored lets a column be scanned into a message.
type stored struct{ into proto.Message }

func (s stored) Scan(column any) error {
	encoded, _ := column.([]byte)
	return proto.Unmarshal(encoded, s.into)
}

func encode(message proto.Message) []byte {
	encoded, _ := proto.MarshalOptions{Deterministic: true}.Marshal(message) // it fails only for text that is not UTF-8, which printable keeps out
	return encoded
}

// printable makes outside text fit to be stored and shown.
func printable(text string) string { return fmt.Sprintf("%.400s", strings.ToValidUTF8(text, "\ufffd")) }

type feed struct {
	id         int64
	name, zone string
	source     *feedsv1.Source
	nextPoll   *int64
	failures   int
	error      string
	cursor     []byte
}

func selectFeeds(db database, clause string, args ...any) ([]feed, error) {
	return selectAll(db, func(f *feed) []any {
		f.source = &feedsv1.Source{}
		return []any{&f.id, &f.name, &f.zone, stored{f.source}, &f.nextPoll, &f.failures, &f.error, &f.cursor}
	}, `SELECT id, name, zone, source, next_poll, failures, error, cursor FROM feeds `+clause, args...)
}

func feedByID(db database, id int64) (feed, error) {
	found, err := selectFeeds(db, `WHERE id = ?`, id)
	if len(found) == 0 {
		return feed{}, errors.Join(err, status.Error(codes.NotFound, "the feed has been removed"))
	}
	return found[0], nil
}

func feedByName(db database, name string) (feed, error) {
	found, err := selectFeeds(db, `WHERE key = ?`, strings.ToLower(name))
	if err == nil && len(found) == 0 {
		err = status.Errorf(codes.NotFound, "there is no feed called %.70q: see `pipit feeds list`", name)
	}
	if err != nil {
		return feed{}, err
	}
	return found[0], nil
}

func checkName(name string) error {
	plain := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	if len(name) > 64 || strings.IndexFunc(name, plain) != 0 || strings.ContainsFunc(name, func(r rune) bool {
		return !plain(r) && !unicode.IsMark(r) && !strings.ContainsRune(" -_./", r)
	}) {
		return status.Error(codes.InvalidArgument, "a feed's name begins with a letter or digit, goes on with those, spaces and - _ . / and has at most 64 bytes")
	}
	return nil
}

// ensureFeed creates the feed if there is none. Its zone is fixed then, so that travel moves no date.
func (s *swarm) ensureFeed(tx *queue.Tx, name, zone string, source *feedsv1.Source) (feed, error) {
	if f, err := feedByName(tx, name); status.Code(err) != codes.NotFound {
		return f, err
	}
	tx.After(s.keepNames)
	if err := tx.Do(`INSERT INTO feeds (name, key, zone, source) VALUES (?, ?, ?, ?)`, name, strings.ToLower(name), zone, encode(source)); err != nil {
		return feed{}, err
	}
	return feedByName(tx, name)
}

func saveOutput(tx *queue.Tx, feed int64, agent string, part *feedsv1.Report) error {
	return tx.Do(`INSERT INTO outputs VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET report = excluded.report`, feed, agent, encode(part))
}

// mergeOutput lays an agent's part, if it has written one, over a report.
func mergeOutput(db database, feed int64, agent string, into *feedsv1.Report) error {
	var part feedsv1.Report
	err := db.QueryRow(`SELECT report FROM outputs WHERE feed = ? AND agent = ?`, feed, agent).Scan(stored{&part})
	proto.Merge(into, &part)
	return orNone(err)
}

func orNone(err error) error {
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	return err
}

// rejections ranges over quarantined rows in the order that they came, a page at a time.
func rejections(db database, pageSize int, condition string, args ...any) iter.Seq2[[]*feedsv1.Rejection, error] {
	return func(yield func([]*feedsv1.Rejection, error) bool) {
		for after, more := int64(0), true; more; {
			page, err := selectAll(db, func(r **feedsv1.Rejection) []any {
				*r = &feedsv1.Rejection{}
				return []any{&after, &(*r).Line, &(*r).Time, &(*r).Value, &(*r).Reason}
			}, `SELECT rowid, line, time, value, reason FROM quarantine NOT INDEXED WHERE rowid > ? AND `+condition+` ORDER BY rowid LIMIT ?`,
				append(append([]any{after}, args...), pageSize)...)
			more = yield(page, err) && len(page) == pageSize
		}
	}
}
