package agent

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	agentv1 "pipit/proto/pipit/agent/v1"
	toolsv1 "pipit/proto/pipit/tools/v1"
	values "pipit/services/language"
	"pipit/services/platform/calljournal"
	"pipit/services/platform/sqlite"
)

// recordCommit notes that the turn is about to run a confirmed call. Until the turn ends, it is stored with no status.
func (t *turn) recordCommit(ctx context.Context, call string) error {
	alone := len(t.answer.Steps) == 1 && len(t.unrun) == 0
	err := t.memory.write(ctx, func(tx *sql.Tx) error {
		_, err := tx.Exec(`INSERT INTO commits (answer, call, alone, at) VALUES (?, ?, ?, ?)`, t.answer.Id, call, alone, time.Now().UnixMilli())
		return errors.Join(err, t.putTurn(tx, agentv1.Status_STATUS_UNSPECIFIED))
	})
	t.committed = t.committed || err == nil
	return err
}

// track marks a turn as being handled by this process, until end is called.
func (s *server) track(turnID string) (end func()) {
	ended := make(chan struct{})
	s.handling.Store(turnID, ended)
	return func() {
		s.handling.CompareAndDelete(turnID, ended)
		close(ended)
	}
}

func (s *server) Recover(ctx context.Context, request *agentv1.RecoverRequest) (*agentv1.RecoverResponse, error) {
	if ended, handling := s.handling.Load(request.Id); handling {
		select {
		case <-ended.(chan struct{}):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	unseen, err := s.memory.takeAskedBy(ctx, request.Id)
	if err != nil {
		return nil, err
	}
	s.withdraw(ctx, unseen.Pending)
	answer, err := s.journalled(ctx, request.Id, true)
	if err == nil && answer == nil {
		err = status.Error(codes.NotFound, "that request ran nothing that needs a yes")
	}
	return &agentv1.RecoverResponse{Answer: answer}, err
}

// complete fills in a stored turn that has not ended, or whose end was lost.
func (s *server) complete(ctx context.Context, kept *agentv1.Turn) error {
	kept.Source = agentv1.Source_SOURCE_TOOL
	if _, handling := s.handling.Load(kept.Id); handling {
		kept.Running, kept.Reply = true, calljournal.Describe(&toolsv1.JournalEntry{Running: true})
		return nil
	}
	answer, err := s.journalled(ctx, kept.Id, false)
	if answer != nil {
		kept.Reply, kept.Status, kept.Untrusted = answer.Reply, answer.Status, false
		kept.Running = answer.Status == agentv1.Status_STATUS_UNSPECIFIED
	}
	return err
}

// journalled gives a turn's answer as the journal has it, or nil if the turn ran no confirmed call.
// The answer has no status if a call is still running.
func (s *server) journalled(ctx context.Context, turnID string, wait bool) (*agentv1.Answer, error) {
	type commit struct {
		call  string
		alone bool
	}
	commits, err := sqlite.Select(ctx, s.memory.db, func(c *commit) []any { return []any{&c.call, &c.alone} },
		`SELECT call, alone FROM commits WHERE answer = ? ORDER BY rowid`, turnID)
	if len(commits) == 0 {
		return nil, cmp.Or(err, sqlite.Trouble(s.memory.db)) // a call may have run, and been forgotten
	}
	answer := &agentv1.Answer{Id: turnID, Status: agentv1.Status_STATUS_DONE, Source: agentv1.Source_SOURCE_TOOL}
	var sentences []string
	var last *toolsv1.JournalEntry
	for _, c := range commits {
		last = &toolsv1.JournalEntry{State: calljournal.Unknown} // all that can be said while the tools service is away
		if settled, err := s.tools.Settle(ctx, &toolsv1.SettleRequest{Id: c.call, Wait: wait}); err == nil {
			last = settled.Entry
		}
		sentences = append(sentences, account(last))
		if last.Action != "" {
			answer.Steps = append(answer.Steps, &agentv1.Step{Action: last.Action, Params: last.Params})
		}
	}
	switch {
	case last.Running:
		answer.Status = agentv1.Status_STATUS_UNSPECIFIED
	case !commits[0].alone:
		answer.Status = agentv1.Status_STATUS_FAILED
		sentences = append(sentences, s.language.Journal.RestUnknown)
	case last.State != calljournal.Done:
		answer.Status = agentv1.Status_STATUS_FAILED
	}
	answer.Reply = strings.Join(sentences, " ")
	return answer, nil
}

func account(entry *toolsv1.JournalEntry) string {
	return values.English().Sentence(calljournal.Describe(entry))
}
