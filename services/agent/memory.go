package agent

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	agentv1 "pipit/proto/pipit/agent/v1"
	"pipit/services/agent/router"
	"pipit/services/platform/sqlite"
)

// Times are Unix milliseconds.
const memorySchema = `CREATE TABLE dialogues (
	conversation TEXT PRIMARY KEY,
	at           INTEGER NOT NULL,
	state        TEXT NOT NULL -- JSON
);
CREATE TABLE turns (
	id           INTEGER PRIMARY KEY,
	conversation TEXT NOT NULL,
	at           INTEGER NOT NULL,
	request      TEXT NOT NULL,
	reply        TEXT NOT NULL,
	status       INTEGER NOT NULL,
	actions      TEXT NOT NULL, -- parted by spaces
	untrusted    INTEGER NOT NULL
);
CREATE INDEX turns_by_time ON turns (at)`

const addSource = `ALTER TABLE turns ADD COLUMN source INTEGER NOT NULL DEFAULT 0`

// A conversation that has been quiet this long is over.
const dialogueLasts = 30 * time.Minute

// dialogue is what the next turn of a conversation may refer to. It holds nothing that a tool said.
type dialogue struct {
	Pending *pending   `json:",omitempty"`
	Last    *done      `json:",omitempty"`
	Chat    []exchange `json:",omitempty"`
}

// pending is an action that waits for the user's next turn.
type pending struct {
	Decision router.Decision
	Expires  time.Time
	// CommitID is set if it waits for a yes, and Param if for a value.
	CommitID string
	Param    string
	Choices  []string
	// Rest is the commands that came after it in the same request.
	Rest []router.Decision
}

// done is the action of the turn before.
type done struct {
	Decision router.Decision
	At       time.Time
	// Undo takes it back, if its manifest says how.
	Undo   *router.Decision
	Failed bool `json:",omitempty"`
	// Earlier is the command before it in the same request.
	Earlier *done `json:",omitempty"`
}

type exchange struct{ Request, Reply string }

// memory keeps conversations on disk, so that they outlive the process.
type memory struct {
	db        *sql.DB
	retention time.Duration
}

func openMemory(path string, retention time.Duration) (memory, error) {
	db, err := sqlite.Open(path, sqlite.SurvivesKill, memorySchema, addSource)
	return memory{db, retention}, err
}

// take removes a conversation's state, so that only one turn can answer what is pending.
func (m memory) take(ctx context.Context, conversation string) (dialogue, error) {
	return m.dialogue(ctx, `DELETE FROM dialogues WHERE conversation = ? RETURNING at, state`, conversation)
}

func (m memory) peek(ctx context.Context, conversation string) (dialogue, error) {
	return m.dialogue(ctx, `SELECT at, state FROM dialogues WHERE conversation = ?`, conversation)
}

func (m memory) dialogue(ctx context.Context, query, conversation string) (d dialogue, err error) {
	var at int64
	var state []byte
	err = m.db.QueryRowContext(ctx, query, conversation).Scan(&at, &state)
	if errors.Is(err, sql.ErrNoRows) || err == nil && time.Since(time.UnixMilli(at)) > dialogueLasts {
		return d, nil
	}
	if err == nil {
		err = json.Unmarshal(state, &d)
	}
	return d, err
}

// record stores a turn and the state that it leaves.
func (m memory) record(ctx context.Context, turn *agentv1.Turn, d dialogue) error {
	state, err := json.Marshal(d)
	if err != nil {
		return err
	}
	return sqlite.Transact(ctx, m.db, func(tx *sql.Tx) error {
		now := time.Now().UnixMilli()
		_, err := tx.Exec(`INSERT OR REPLACE INTO dialogues VALUES (?, ?, ?)`, turn.Conversation, now, state)
		if err == nil && m.retention > 0 {
			_, err = tx.Exec(`INSERT INTO turns (conversation, at, request, reply, status, actions, untrusted, source) VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
				turn.Conversation, now, turn.Request, turn.Reply, int32(turn.Status), strings.Join(turn.Actions, " "), turn.Untrusted, int32(turn.Source))
		}
		return errors.Join(err, m.expire(tx))
	})
}

func (m memory) expire(tx *sql.Tx) error {
	_, err := tx.Exec(`DELETE FROM turns WHERE at <= ?`, time.Now().Add(-m.retention).UnixMilli())
	if err == nil {
		_, err = tx.Exec(`DELETE FROM dialogues WHERE at < ?`, time.Now().Add(-dialogueLasts).UnixMilli())
	}
	return err
}

// history gives the last turns, oldest first. An empty conversation or action stands for all.
func (m memory) history(ctx context.Context, conversation, action string, limit int) ([]*agentv1.Turn, error) {
	if err := sqlite.Transact(ctx, m.db, m.expire); err != nil {
		return nil, err
	}
	type row struct {
		at, status, source                    int64
		conversation, request, reply, actions string
		untrusted                             bool
	}
	rows, err := sqlite.Select(ctx, m.db, func(r *row) []any {
		return []any{&r.at, &r.status, &r.conversation, &r.request, &r.reply, &r.actions, &r.untrusted, &r.source}
	}, `SELECT at, status, conversation, request, reply, actions, untrusted, source FROM turns
		WHERE ?1 IN ('', conversation) AND (?2 = '' OR instr(' ' || actions || ' ', ' ' || ?2 || ' ')) ORDER BY id DESC LIMIT ?3`, conversation, action, limit)
	var turns []*agentv1.Turn
	for _, r := range slices.Backward(rows) {
		turns = append(turns, &agentv1.Turn{
			Time: timestamppb.New(time.UnixMilli(r.at)), Conversation: r.conversation, Request: r.request, Reply: r.reply,
			Status: agentv1.Status(r.status), Actions: strings.Fields(r.actions), Untrusted: r.untrusted, Source: agentv1.Source(r.source),
		})
	}
	return turns, err
}

// clear leaves no trace in the file's free pages or its log.
func (m memory) clear(ctx context.Context, conversation string) (turns int64, err error) {
	err = sqlite.Transact(ctx, m.db, func(tx *sql.Tx) error {
		result, err := tx.Exec(`DELETE FROM turns WHERE ? IN ('', conversation)`, conversation)
		if err != nil {
			return err
		}
		turns, _ = result.RowsAffected()
		_, err = tx.Exec(`DELETE FROM dialogues WHERE ? IN ('', conversation)`, conversation)
		return err
	})
	if err == nil {
		_, err = m.db.ExecContext(ctx, `VACUUM; PRAGMA wal_checkpoint(TRUNCATE)`)
	}
	return turns, err
}
