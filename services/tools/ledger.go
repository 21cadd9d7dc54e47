package tools

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"maps"
	"strings"
	"sync"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	pluginv1 "pipit/proto/pipit/plugin/v1"
	"pipit/services/platform/sqlite"
)

const ledgerSchema = `CREATE TABLE calls (
	id      TEXT PRIMARY KEY,
	action  TEXT NOT NULL,
	client  TEXT NOT NULL,
	request BLOB,             -- erased once the call begins
	state   TEXT NOT NULL,    -- prepared, unknown, done or failed
	at      INTEGER NOT NULL  -- Unix milliseconds: when it expires if prepared, else when it began
)`

// The journal only grows, and each confirmation looks for those that wait.
const ledgerIndex = `CREATE INDEX waiting ON calls (at) WHERE state = 'prepared'`

// The ID of a call that needs confirming starts with this.
const durablePrefix = "c"

const mostWaiting = 1000

var (
	errNotPrepared = status.Error(codes.NotFound, "that request has expired or was already answered")
	errTooMany     = status.Errorf(codes.ResourceExhausted, "%d requests are already waiting, which is the limit: answer them, or let them expire", mostWaiting)
)

// ledger holds prepared calls until they are committed. Those that need
// confirming are on disk: they outlive this process, and become the journal.
type ledger struct {
	open func() (*sql.DB, error) // on first need, which most requests never have

	mu    sync.Mutex
	quick map[string]quickCall
}

// prepared is a call, and who asked for it.
type prepared struct {
	*pluginv1.CallRequest
	client string
}

type quickCall struct {
	request prepared
	expires time.Time
}

func newLedger(path string) *ledger {
	var mu sync.Mutex
	var db *sql.DB
	return &ledger{quick: map[string]quickCall{}, open: func() (_ *sql.DB, err error) {
		mu.Lock()
		defer mu.Unlock()
		if db == nil {
			db, err = sqlite.Open(path, sqlite.SurvivesPowerLoss, ledgerSchema, ledgerIndex)
		}
		return db, err
	}}
}

func (l *ledger) transact(ctx context.Context, work func(*sql.Tx) error) error {
	db, err := l.open()
	if err != nil {
		return err
	}
	return sqlite.Transact(ctx, db, work)
}

func (l *ledger) prepare(ctx context.Context, request prepared, durable bool, expires time.Time) (string, error) {
	if !durable {
		l.mu.Lock()
		defer l.mu.Unlock()
		maps.DeleteFunc(l.quick, func(_ string, call quickCall) bool { return time.Now().After(call.expires) })
		if len(l.quick) >= mostWaiting {
			return "", errTooMany
		}
		id := rand.Text() // in capitals, so never durablePrefix
		l.quick[id] = quickCall{request, expires}
		return id, nil
	}
	encoded, err := proto.Marshal(request.CallRequest)
	if err != nil {
		return "", err
	}
	id := durablePrefix + rand.Text()
	return id, l.transact(ctx, func(tx *sql.Tx) error {
		if _, err := tx.Exec(`DELETE FROM calls WHERE state = 'prepared' AND at < ?`, time.Now().UnixMilli()); err != nil {
			return err
		}
		var waiting int
		if err := tx.QueryRow(`SELECT count(*) FROM calls WHERE state = 'prepared'`).Scan(&waiting); err != nil {
			return err
		} else if waiting >= mostWaiting {
			return errTooMany
		}
		_, err := tx.Exec(`INSERT INTO calls VALUES (?, ?, ?, ?, 'prepared', ?)`, id, request.Action, request.client, encoded, expires.UnixMilli())
		return err
	})
}

func isDurable(id string) bool { return strings.HasPrefix(id, durablePrefix) }

// begin hands a call out, once. A durable one is on record as unknown before it returns.
func (l *ledger) begin(ctx context.Context, id string) (prepared, error) {
	if !isDurable(id) {
		l.mu.Lock()
		defer l.mu.Unlock()
		call := l.quick[id]
		delete(l.quick, id)
		if time.Now().After(call.expires) {
			return prepared{}, errNotPrepared
		}
		return call.request, nil
	}
	request := prepared{CallRequest: &pluginv1.CallRequest{}}
	err := l.transact(ctx, func(tx *sql.Tx) error {
		var encoded []byte
		now := time.Now().UnixMilli()
		err := tx.QueryRow(`SELECT client, request FROM calls WHERE id = ? AND state = 'prepared' AND at >= ?`, id, now).Scan(&request.client, &encoded)
		if errors.Is(err, sql.ErrNoRows) {
			return errNotPrepared
		}
		if err == nil {
			_, err = tx.Exec(`UPDATE calls SET state = 'unknown', request = NULL, at = ? WHERE id = ?`, now, id)
		}
		return errors.Join(err, proto.Unmarshal(encoded, request.CallRequest))
	})
	return request, err
}

func (l *ledger) finish(ctx context.Context, id, state string) error {
	return l.transact(ctx, func(tx *sql.Tx) error {
		_, err := tx.Exec(`UPDATE calls SET state = ? WHERE id = ?`, state, id)
		return err
	})
}

func (l *ledger) discard(ctx context.Context, id string) error {
	if !isDurable(id) {
		_, _ = l.begin(ctx, id)
		return nil
	}
	return l.transact(ctx, func(tx *sql.Tx) error {
		_, err := tx.Exec(`DELETE FROM calls WHERE id = ? AND state = 'prepared'`, id)
		return err
	})
}

type journalEntry struct {
	action, state string
	at            int64
}

func (l *ledger) journal(ctx context.Context) ([]journalEntry, error) {
	db, err := l.open()
	if err != nil {
		return nil, err
	}
	return sqlite.Select(ctx, db, func(e *journalEntry) []any { return []any{&e.action, &e.state, &e.at} },
		`SELECT action, state, at FROM calls WHERE state != 'prepared' ORDER BY at DESC LIMIT 100`)
}
