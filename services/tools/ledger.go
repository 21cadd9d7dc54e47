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
	"google.golang.org/protobuf/types/known/structpb"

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

// A call's text is NULL once it has been erased, and in entries from before it was kept.
const ledgerText = `ALTER TABLE calls ADD COLUMN read_back TEXT;
ALTER TABLE calls ADD COLUMN params BLOB;
ALTER TABLE calls ADD COLUMN reply TEXT;
CREATE INDEX with_text ON calls (at) WHERE read_back IS NOT NULL`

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
	path      string
	retention time.Duration // of a call's text

	opening sync.Mutex
	db      *sql.DB

	mu    sync.Mutex
	quick map[string]quickCall

	running sync.Map // for each journalled call that has not ended, by ID, a channel that is closed when it has
}

// prepared is a call, and who asked for it.
type prepared struct {
	*pluginv1.CallRequest
	client string
	// readBack is set if the call needs confirming.
	readBack string
	params   *structpb.Struct
}

type quickCall struct {
	request prepared
	expires time.Time
}

func newLedger(path string, retention time.Duration) *ledger {
	return &ledger{path: path, retention: retention, quick: map[string]quickCall{}}
}

// open is called on first need, which most requests never have.
func (l *ledger) open() (_ *sql.DB, err error) {
	l.opening.Lock()
	defer l.opening.Unlock()
	if l.db == nil {
		l.db, err = sqlite.OpenEssential(l.path, sqlite.SurvivesPowerLoss, ledgerSchema, ledgerIndex, ledgerText)
	}
	return l.db, err
}

func (l *ledger) close() {
	l.opening.Lock()
	defer l.opening.Unlock()
	if l.db != nil {
		_ = l.db.Close() // everything is already committed
	}
}

func (l *ledger) transact(ctx context.Context, work func(*sql.Tx) error) error {
	db, err := l.open()
	if err != nil {
		return err
	}
	return sqlite.Transact(ctx, db, work)
}

func (l *ledger) prepare(ctx context.Context, request prepared, expires time.Time) (string, error) {
	if request.readBack == "" {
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
	params, err := proto.Marshal(request.params)
	if err != nil {
		return "", err
	}
	id := durablePrefix + rand.Text()
	return id, l.transact(ctx, func(tx *sql.Tx) error {
		var waiting int
		if err := tx.QueryRow(`SELECT count(*) FROM calls WHERE state = 'prepared' AND at >= ?`, time.Now().UnixMilli()).Scan(&waiting); err != nil {
			return err
		} else if waiting >= mostWaiting {
			return errTooMany
		}
		_, err := tx.Exec(`INSERT INTO calls (id, action, client, request, state, at, read_back, params) VALUES (?, ?, ?, ?, 'prepared', ?, ?, ?)`,
			id, request.Action, request.client, encoded, expires.UnixMilli(), request.readBack, params)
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

// track marks a journalled call as running until end is called. Only one Commit of an ID gets past it at a time.
func (l *ledger) track(id string) (end func(), err error) {
	ended := make(chan struct{})
	if _, taken := l.running.LoadOrStore(id, ended); taken {
		return nil, errNotPrepared
	}
	return func() {
		l.running.Delete(id)
		close(ended)
	}, nil
}

// finish records how a call ended. If its text was erased meanwhile, the reply is not kept either.
func (l *ledger) finish(ctx context.Context, id, state, reply string) error {
	err := l.transact(ctx, func(tx *sql.Tx) error {
		_, err := tx.Exec(`UPDATE calls SET state = ?, reply = iif(read_back IS NULL, NULL, ?) WHERE id = ?`, state, reply, id)
		return err
	})
	if err != nil {
		return err
	}
	if l.retention == 0 {
		return l.expire(ctx)
	}
	return sqlite.EmptyLog(ctx, l.db) // so that deleting the database leaves nothing, even after a kill
}

func (l *ledger) discard(ctx context.Context, id string) error {
	if !isDurable(id) {
		_, _ = l.begin(ctx, id)
		return nil
	}
	db, err := l.open()
	if err != nil {
		return err
	}
	return sqlite.Erase(ctx, db, func(tx *sql.Tx) error {
		_, err := tx.Exec(`DELETE FROM calls WHERE id = ? AND state = 'prepared'`, id)
		return err
	})
}
