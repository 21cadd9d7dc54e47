package tools

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/structpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	toolsv1 "pipit/proto/pipit/tools/v1"
	"pipit/services/platform/calljournal"
	"pipit/services/platform/sqlite"
)

const (
	usualEntries = 100
	mostEntries  = 10_000
)

const neverBegun = "I was interrupted before I began, so ask again"

func (s *server) Journal(ctx context.Context, request *toolsv1.JournalRequest) (*toolsv1.JournalResponse, error) {
	if request.Limit > mostEntries {
		return nil, status.Errorf(codes.InvalidArgument, "at most %d calls are listed at once", mostEntries)
	}
	entries, err := s.ledger.entries(ctx, `? IN ('', action) ORDER BY at DESC LIMIT ?`, request.Action, cmp.Or(request.Limit, usualEntries))
	return &toolsv1.JournalResponse{Entries: entries}, err
}

func (s *server) Settle(ctx context.Context, request *toolsv1.SettleRequest) (*toolsv1.SettleResponse, error) {
	entry, err := s.ledger.settle(ctx, request.Id, request.Wait)
	return &toolsv1.SettleResponse{Entry: entry}, err
}

// entries reads the confirmed calls that meet a condition. Text that is past its time is left out, even if it is not yet erased.
func (l *ledger) entries(ctx context.Context, condition string, args ...any) ([]*toolsv1.JournalEntry, error) {
	db, err := l.open()
	if err != nil {
		return nil, err
	}
	type row struct {
		id, action, state, readBack, reply string
		at                                 int64
		params                             []byte
	}
	fields := func(r *row) []any { return []any{&r.id, &r.action, &r.state, &r.readBack, &r.reply, &r.at, &r.params} }
	var entries []*toolsv1.JournalEntry
	// The transaction keeps a call from ending between the reading of its state and of whether it runs.
	err = sqlite.Transact(ctx, db, func(tx *sql.Tx) error {
		rows, err := sqlite.Select(ctx, tx, fields,
			`SELECT id, action, state, ifnull(read_back, ''), ifnull(reply, ''), at, params FROM calls WHERE state != 'prepared' AND `+condition, args...)
		for _, r := range rows {
			at := time.UnixMilli(r.at)
			_, running := l.running.Load(r.id)
			entry := &toolsv1.JournalEntry{Time: timestamppb.New(at), Action: r.action, State: r.state, Running: running && r.state == calljournal.Unknown}
			if r.readBack != "" && time.Since(at) < l.retention {
				entry.ReadBack, entry.Reply, entry.Params = r.readBack, r.reply, &structpb.Struct{}
				err = errors.Join(err, proto.Unmarshal(r.params, entry.Params))
			}
			entries = append(entries, entry)
		}
		return err
	})
	return entries, err
}

// settle fails a call that has not begun, since its Commit may yet arrive, and gives its entry.
func (l *ledger) settle(ctx context.Context, id string, wait bool) (*toolsv1.JournalEntry, error) {
	unrecorded := &toolsv1.JournalEntry{State: calljournal.Unknown}
	if !isDurable(id) {
		return unrecorded, nil
	}
	err := l.transact(ctx, func(tx *sql.Tx) error {
		_, err := tx.Exec(`UPDATE calls SET state = 'failed', request = NULL, reply = ?, at = min(at, ?) WHERE id = ? AND state = 'prepared'`,
			neverBegun, time.Now().UnixMilli(), id)
		return err
	})
	if err != nil {
		return nil, err
	}
	if ended, running := l.running.Load(id); running && wait {
		select {
		case <-ended.(chan struct{}):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	entries, err := l.entries(ctx, `id = ?`, id)
	if len(entries) == 0 {
		return unrecorded, err
	}
	return entries[0], err
}
