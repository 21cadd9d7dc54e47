package agent

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"pipit/proto/rpc"
	"pipit/services/agent/lineage"
	"pipit/services/platform/sqlite"
)

// speaker is who makes a request, as far as that decides whose dialogue it is.
type speaker struct {
	// conversation names the history, and the client for the tools service.
	conversation string
	// key is what its dialogue is stored under.
	key string
	// lineage is set if the dialogue is that of the calling terminal or script.
	lineage *lineage.Lineage
}

// speakerOf reads a request's conversation, as agent.proto describes it.
func speakerOf(ctx context.Context, name string) speaker {
	name = cmp.Or(name, "cli")
	conversation, own, parted := strings.Cut(name, "#")
	s := speaker{conversation: conversation, key: name}
	if byProcess := name == "cli" || parted && own == ""; !byProcess {
		return s
	}
	if caller, ok := lineage.Of(rpc.CallerPID(ctx)); ok {
		// The key is new for each turn, so two scripts that start together never write to one.
		s.key, s.lineage = conversation+"#"+rand.Text(), &caller
	}
	return s
}

// thread is how a dialogue that belongs to a terminal or script is found again.
type thread struct {
	// Last is the process that last spoke in it.
	Last lineage.Lineage
	// Contested is set if its question took the place of a read-back that was given in another way,
	// to a script's child rather than to the script, say. Only a process started like Last may then answer.
	Contested bool `json:",omitempty"`
}

// find gives the key of the dialogue that a speaker continues, or "" if there is none.
func (m memory) find(ctx context.Context, s speaker) (key string, kinship lineage.Kinship, err error) {
	if s.lineage == nil {
		return s.key, lineage.Kinship{SameWay: true}, nil
	}
	type row struct {
		key    string
		thread []byte
	}
	var rows []row
	err = m.carryOn(func() (err error) {
		rows, err = sqlite.Select(ctx, m.db, func(r *row) []any { return []any{&r.key, &r.thread} },
			`SELECT conversation, thread FROM dialogues WHERE thread IS NOT NULL AND instr(conversation, ?) = 1 AND at >= ? ORDER BY at DESC`,
			s.conversation+"#", time.Now().Add(-dialogueLasts).UnixMilli())
		return err
	})
	for _, r := range rows {
		var candidate thread
		if err := json.Unmarshal(r.thread, &candidate); err != nil {
			return "", kinship, err
		}
		claim, ok := s.lineage.Continues(candidate.Last)
		if ok && (claim.SameWay || !candidate.Contested) && (key == "" || claim.Closer(kinship)) {
			key, kinship = r.key, claim
		}
	}
	return key, kinship, err
}

// take removes a dialogue, so that only one turn can answer what is pending.
func (m memory) take(ctx context.Context, key string) (dialogue, error) {
	return m.dialogue(ctx, `DELETE FROM dialogues WHERE conversation = ? RETURNING at, state`, key)
}

// takeAskedBy removes the dialogue in which a turn left a question.
func (m memory) takeAskedBy(ctx context.Context, turnID string) (dialogue, error) {
	return m.dialogue(ctx, `DELETE FROM dialogues WHERE CAST(state AS TEXT) ->> '$.Pending.AskedBy' = ? RETURNING at, state`, turnID)
}

func (m memory) peek(ctx context.Context, s speaker) (dialogue, error) {
	key, _, err := m.find(ctx, s)
	if err != nil {
		return dialogue{}, err
	}
	return m.dialogue(ctx, `SELECT at, state FROM dialogues WHERE conversation = ?`, key)
}

func (m memory) dialogue(ctx context.Context, query, argument string) (d dialogue, err error) {
	var at int64
	var state []byte
	err = m.write(ctx, func(tx *sql.Tx) error { return tx.QueryRow(query, argument).Scan(&at, &state) })
	if errors.Is(err, sql.ErrNoRows) || err == nil && time.Since(time.UnixMilli(at)) > dialogueLasts {
		return d, nil
	}
	if err == nil {
		err = json.Unmarshal(state, &d)
	}
	return d, err
}

func putDialogue(tx *sql.Tx, s speaker, d dialogue, contested bool) error {
	state, err := json.Marshal(d)
	if err != nil {
		return err
	}
	var encoded any // NULL for a dialogue that is found by its key
	if s.lineage != nil {
		if encoded, err = json.Marshal(thread{Last: *s.lineage, Contested: contested}); err != nil {
			return err
		}
	}
	_, err = tx.Exec(`INSERT OR REPLACE INTO dialogues (conversation, at, state, thread) VALUES (?, ?, ?, ?)`, s.key, time.Now().UnixMilli(), state, encoded)
	return err
}
