package tools

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"log"
	"os"
	"time"

	toolsv1 "pipit/proto/pipit/tools/v1"
	"pipit/services/platform/sqlite"
)

// Listening keeps the service running for days.
const expireEvery = 10 * time.Minute

const eraseText = `UPDATE calls SET read_back = NULL, params = NULL, reply = NULL WHERE read_back IS NOT NULL AND state != 'prepared' AND `

func (s *server) Forget(ctx context.Context, request *toolsv1.ForgetRequest) (*toolsv1.ForgetResponse, error) {
	return &toolsv1.ForgetResponse{}, s.ledger.forget(ctx, request.Client)
}

// forget erases the text of a client's calls, or of everyone's, and withdraws those that wait.
func (l *ledger) forget(ctx context.Context, client string) error {
	const ofClient = `(?1 = '' OR instr(client || ':', ?1 || ':') = 1)`
	err := l.transact(ctx, func(tx *sql.Tx) error {
		_, withdrawn := tx.Exec(`DELETE FROM calls WHERE state = 'prepared' AND `+ofClient, client)
		_, erased := tx.Exec(eraseText+ofClient, client)
		return errors.Join(withdrawn, erased)
	})
	if err != nil {
		return err
	}
	return sqlite.Scrub(ctx, l.db)
}

// expire erases the read-backs that were never answered, and text that is older than the history.
func (l *ledger) expire(ctx context.Context) error {
	if _, err := os.Stat(l.path); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	now := time.Now()
	var changed int64
	err := l.transact(ctx, func(tx *sql.Tx) error {
		lapsed, err := tx.Exec(`DELETE FROM calls WHERE state = 'prepared' AND at < ?`, now.UnixMilli())
		if err != nil {
			return err
		}
		old, err := tx.Exec(eraseText+`at <= ?`, now.Add(-l.retention).UnixMilli())
		if err != nil {
			return err
		}
		for _, result := range []sql.Result{lapsed, old} {
			rows, _ := result.RowsAffected() // SQLite always knows
			changed += rows
		}
		return nil
	})
	if err != nil || changed == 0 {
		return err
	}
	return sqlite.Scrub(ctx, l.db)
}

// keepExpiring runs expire now, and from time to time until the context ends.
func (l *ledger) keepExpiring(ctx context.Context) {
	for {
		if err := l.expire(context.WithoutCancel(ctx)); err != nil {
			log.Printf("the journal's old text is not erased: %v", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(expireEvery):
		}
	}
}
