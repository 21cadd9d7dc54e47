package agent

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/timestamppb"

	agentv1 "pipit/proto/pipit/agent/v1"
	toolsv1 "pipit/proto/pipit/tools/v1"
	"pipit/services/platform/sqlite"
)

// Erasing rewrites the database, so old turns go in batches. They are hidden as soon as they are too old.
const expiryBatch = time.Hour

// ofConversation is the condition for rows of the conversation ?1, and of those named after it. "" is all.
const ofConversation = `(?1 = '' OR instr(replace(conversation, '#', ':') || ':', replace(?1, '#', ':') || ':') = 1)`

func (s *server) History(ctx context.Context, request *agentv1.HistoryRequest) (*agentv1.HistoryResponse, error) {
	if request.Limit > 1000 {
		return nil, status.Error(codes.InvalidArgument, "at most 1000 turns are listed at once")
	}
	if err := s.memory.expire(ctx); err != nil {
		s.events.Publish("HISTORY FAILURE", err.Error(), 0)
	}
	turns, err := s.memory.historyBefore(ctx, cmp.Or(request.Before, math.MaxInt64), request.Conversation, "", int(cmp.Or(request.Limit, 50)))
	if err != nil {
		return nil, err
	}
	for _, kept := range turns {
		if kept.Status == agentv1.Status_STATUS_UNSPECIFIED {
			if err := s.complete(ctx, kept); err != nil {
				return nil, err
			}
		}
	}
	open, err := s.memory.openQuestions(ctx, request.Conversation)
	return &agentv1.HistoryResponse{Turns: turns, Open: open}, cmp.Or(err, s.memory.addFormulas(ctx, turns))
}

func (m memory) openQuestions(ctx context.Context, conversation string) ([]*agentv1.OpenQuestion, error) {
	type row struct {
		key   string
		at    int64
		state []byte
	}
	rows, err := sqlite.Select(ctx, m.db, func(r *row) []any { return []any{&r.key, &r.at, &r.state} },
		`SELECT conversation, at, state FROM dialogues WHERE `+ofConversation+` AND at >= ?2 ORDER BY at`, conversation, time.Now().Add(-dialogueLasts).UnixMilli())
	var open []*agentv1.OpenQuestion
	for _, r := range rows {
		var d dialogue
		if err := json.Unmarshal(r.state, &d); err != nil {
			return nil, err
		}
		waiting := d.Pending
		if waiting == nil || !time.Now().Before(waiting.Expires) {
			continue
		}
		expires := min(waiting.Expires.UnixMilli(), r.at+dialogueLasts.Milliseconds())
		open = append(open, &agentv1.OpenQuestion{
			Id: waiting.AskedBy, Conversation: r.key, Text: waiting.Text, Status: waiting.Status, Choices: waiting.Choices,
			Time: timestamppb.New(waiting.Began), Expires: timestamppb.New(time.UnixMilli(expires)),
		})
	}
	return open, err
}

// Formulas are erased with their turns.
const formulasSchema = `CREATE TABLE IF NOT EXISTS formulas (
	turn  INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE,
	latex TEXT NOT NULL,
	plain TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS formulas_by_turn ON formulas (turn)`

// putFormulas keeps the maths of a stored turn, so that a client can typeset it again.
func (t *turn) putFormulas(tx *sql.Tx) error {
	for _, step := range t.answer.Steps {
		result := step.Result.GetFields()
		if result["latex"].GetStringValue() == "" || t.untrusted {
			continue
		}
		if _, err := tx.Exec(`INSERT INTO formulas SELECT id, ?, ? FROM turns WHERE answer = ? ORDER BY id DESC LIMIT 1`,
			result["latex"].GetStringValue(), result["plain"].GetStringValue(), t.answer.Id); err != nil {
			return err
		}
	}
	return nil
}

// addFormulas takes turns in the order of their numbers.
func (m memory) addFormulas(ctx context.Context, turns []*agentv1.Turn) error {
	if len(turns) == 0 {
		return nil
	}
	type row struct {
		turn         int64
		latex, plain string
	}
	rows, err := sqlite.Select(ctx, m.db, func(r *row) []any { return []any{&r.turn, &r.latex, &r.plain} },
		`SELECT turn, latex, plain FROM formulas WHERE turn BETWEEN ? AND ? ORDER BY rowid`, turns[0].Number, turns[len(turns)-1].Number)
	for _, r := range rows {
		if i, found := slices.BinarySearchFunc(turns, r.turn, func(t *agentv1.Turn, number int64) int { return cmp.Compare(t.Number, number) }); found {
			turns[i].Formulas = append(turns[i].Formulas, &agentv1.Formula{Latex: r.latex, Plain: r.plain})
		}
	}
	return err
}

// keepWritten puts what the model had written before the reply of a stored turn that was cut short.
func (t *turn) keepWritten(ctx context.Context, written string) {
	ending := t.answer.Reply
	if ctx.Err() != nil {
		ending = t.language.Sentence(t.language.Journal.Stopped) // whatever the broken stream reported
	}
	err := t.memory.write(context.WithoutCancel(ctx), func(tx *sql.Tx) error {
		_, err := tx.Exec(`UPDATE turns SET reply = ? WHERE id = (SELECT id FROM turns WHERE answer = ? ORDER BY id DESC LIMIT 1) AND NOT untrusted AND instr(reply, ?) != 1`,
			written+"\n\n"+ending, t.answer.Id, written)
		return err
	})
	if err != nil {
		t.events.Publish("HISTORY FAILURE", err.Error(), 0)
	}
}

func (s *server) ClearHistory(ctx context.Context, request *agentv1.ClearHistoryRequest) (*agentv1.ClearHistoryResponse, error) {
	turns, err := s.memory.clear(ctx, request.Conversation)
	_, forgetting := s.tools.Forget(ctx, &toolsv1.ForgetRequest{Client: request.Conversation})
	s.events.Publish("HISTORY CLEARED", "", 0)
	return &agentv1.ClearHistoryResponse{Turns: uint32(turns)}, cmp.Or(err, forgetting)
}

// record stores the turn, and the dialogue that it leaves.
func (t *turn) record(ctx context.Context) error {
	err := t.memory.write(ctx, func(tx *sql.Tx) error {
		contested := t.contests && t.after.Pending != nil
		return errors.Join(putDialogue(tx, t.speaker, t.after, contested), t.putTurn(tx, t.answer.Status), t.putFormulas(tx))
	})
	if err != nil {
		return err
	}
	if err := t.memory.expire(ctx); err != nil {
		t.events.Publish("HISTORY FAILURE", err.Error(), 0)
	}
	return nil
}

// putTurn stores the turn as it stands, in place of what was stored of it before.
func (t *turn) putTurn(tx *sql.Tx, outcome agentv1.Status) error {
	if t.memory.retention == 0 {
		return nil
	}
	reply, actions := strings.Join(t.replies, " "), strings.Join(actionsOf(t.answer), " ")
	if t.untrusted {
		reply = ""
	}
	if t.committed { // if the history was cleared meanwhile, the turn stays erased
		_, err := tx.Exec(`UPDATE turns SET reply = ?, status = ?, actions = ?, untrusted = ?, source = ? WHERE status = 0 AND answer = ?`,
			reply, int32(outcome), actions, t.untrusted, int32(t.answer.Source), t.answer.Id)
		return err
	}
	_, err := tx.Exec(`INSERT INTO turns (conversation, at, request, reply, status, actions, untrusted, source, answer) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		t.speaker.conversation, time.Now().UnixMilli(), t.answer.Heard, reply, int32(outcome), actions, t.untrusted, int32(t.answer.Source), t.answer.Id)
	return err
}

// expire erases what is past its time. With no history, that includes what each turn has just replaced.
func (m memory) expire(ctx context.Context) error {
	now := time.Now()
	tooOld := now.Add(-m.retention)
	if m.retention > 0 {
		var due bool
		err := m.db.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM turns WHERE at <= ?) OR EXISTS (SELECT 1 FROM dialogues WHERE at <= ?)`,
			tooOld.Add(-expiryBatch).UnixMilli(), now.Add(-24*time.Hour).UnixMilli()).Scan(&due)
		if err != nil || !due {
			return err
		}
	}
	return sqlite.Erase(ctx, m.db, func(tx *sql.Tx) error {
		over := now.Add(-dialogueLasts).UnixMilli()
		_, turns := tx.Exec(`DELETE FROM turns WHERE at <= ?`, tooOld.UnixMilli())
		_, dialogues := tx.Exec(`DELETE FROM dialogues WHERE at < ?`, over)
		_, commits := tx.Exec(`DELETE FROM commits WHERE at < ?`, min(over, tooOld.UnixMilli()))
		return errors.Join(turns, dialogues, commits)
	})
}

// history gives the last turns, oldest first. An empty conversation or action stands for all.
// With an action, it gives only turns that ran it or failed to.
func (m memory) history(ctx context.Context, conversation, action string, limit int) ([]*agentv1.Turn, error) {
	return m.historyBefore(ctx, math.MaxInt64, conversation, action, limit)
}

func (m memory) historyBefore(ctx context.Context, number int64, conversation, action string, limit int) ([]*agentv1.Turn, error) {
	if trouble := sqlite.Trouble(m.db); trouble != nil {
		return nil, trouble
	}
	type row struct {
		id, at, status, source                        int64
		conversation, request, reply, actions, answer string
		untrusted                                     bool
	}
	fields := func(r *row) []any {
		return []any{&r.id, &r.at, &r.status, &r.conversation, &r.request, &r.reply, &r.actions, &r.untrusted, &r.source, &r.answer}
	}
	rows, err := sqlite.Select(ctx, m.db, fields, `SELECT id, at, status, conversation, request, reply, actions, untrusted, source, answer FROM turns
		WHERE `+ofConversation+` AND id < ?7 AND +at > ?2 AND (?3 = '' OR instr(' ' || actions || ' ', ' ' || ?3 || ' ') AND status IN (?4, ?5)) ORDER BY id DESC LIMIT ?6`,
		conversation, time.Now().Add(-m.retention).UnixMilli(), action, int32(agentv1.Status_STATUS_DONE), int32(agentv1.Status_STATUS_FAILED), limit, number)
	var turns []*agentv1.Turn
	for _, r := range slices.Backward(rows) {
		turns = append(turns, &agentv1.Turn{
			Time: timestamppb.New(time.UnixMilli(r.at)), Conversation: r.conversation, Request: r.request, Reply: r.reply, Id: r.answer,
			Status: agentv1.Status(r.status), Actions: strings.Fields(r.actions), Untrusted: r.untrusted, Source: agentv1.Source(r.source), Number: r.id,
		})
	}
	return turns, err
}

// clear leaves no trace in the database's files.
func (m memory) clear(ctx context.Context, conversation string) (turns int64, err error) {
	if trouble := sqlite.Trouble(m.db); trouble != nil {
		return 0, trouble
	}
	err = sqlite.Transact(ctx, m.db, func(tx *sql.Tx) error {
		result, err := tx.Exec(`DELETE FROM turns WHERE `+ofConversation, conversation)
		if err != nil {
			return err
		}
		turns, _ = result.RowsAffected()
		_, err = tx.Exec(`DELETE FROM dialogues WHERE `+ofConversation, conversation)
		return err
	})
	if err != nil {
		return 0, err
	}
	return turns, sqlite.Scrub(ctx, m.db)
}
