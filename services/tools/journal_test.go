package tools

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pluginv1 "pipit/proto/pipit/plugin/v1"
	toolsv1 "pipit/proto/pipit/tools/v1"
	"pipit/proto/rpc"
	"pipit/proto/settings"
	"pipit/services/platform/calljournal"
	"pipit/services/platform/homedir"
	"pipit/services/platform/sqlite"
)

func prepareCall(t *testing.T, l *ledger, readBack string, lasts time.Duration) string {
	t.Helper()
	id, err := l.prepare(t.Context(), prepared{CallRequest: &pluginv1.CallRequest{Action: "act"}, client: "cli", readBack: readBack}, time.Now().Add(lasts))
	if err != nil {
		t.Fatal(err)
	}
	return id
}

func TestTheFirstFormatOpensWhole(t *testing.T) {
	path := filepath.Join(t.TempDir(), "tools.db")
	old, err := sqlite.Open(path, sqlite.SurvivesKill, ledgerSchema, ledgerIndex)
	if err != nil {
		t.Fatal(err)
	}
	waitsUntil := time.Now().Add(time.Hour).UnixMilli()
	if _, err := old.Exec(`INSERT INTO calls VALUES ('c1', 'send_sms', 'cli', NULL, 'done', 1000), ('c2', 'act', 'web', x'0a03616374', 'prepared', ?)`, waitsUntil); err != nil {
		t.Fatal(err)
	}
	_ = old.Close()

	l := newLedger(path, time.Hour)
	defer l.close()
	if err := l.expire(t.Context()); err != nil {
		t.Fatal(err)
	}
	entries, err := l.entries(t.Context(), "true")
	if err != nil || len(entries) != 1 || entries[0].Action != "send_sms" || entries[0].State != calljournal.Done || entries[0].Time.Seconds != 1 {
		t.Errorf("the journal is %v, %v", entries, err)
	}
	if call, err := l.begin(t.Context(), "c2"); err != nil || call.Action != "act" {
		t.Errorf("the call that waited gives %v, %v", call, err)
	}
}

func TestASettledCallCannotBeginLater(t *testing.T) {
	l := newLedger(filepath.Join(t.TempDir(), "tools.db"), time.Hour)
	defer l.close()
	id := prepareCall(t, l, "Act?", time.Hour)
	if entry, err := l.settle(t.Context(), id, true); err != nil || entry.State != calljournal.Failed {
		t.Errorf("settling gives %v, %v", entry, err)
	}
	if _, err := l.begin(t.Context(), id); !errors.Is(err, errNotPrepared) {
		t.Errorf("a late commit gives %v", err)
	}
	if entry, err := l.settle(t.Context(), "cMISSING", true); err != nil || entry.State != calljournal.Unknown {
		t.Errorf("a call that is not on record gives %v, %v", entry, err)
	}
}

func TestOldTextExpires(t *testing.T) {
	path := filepath.Join(t.TempDir(), "tools.db")
	l := newLedger(path, time.Hour)
	defer l.close()
	prepareCall(t, l, "lapsed words", -time.Second)
	for _, words := range []string{"old words", "new words"} {
		id := prepareCall(t, l, words, time.Hour)
		_, err := l.begin(t.Context(), id)
		if err = errors.Join(err, l.finish(t.Context(), id, calljournal.Done, "Did "+words)); err != nil {
			t.Fatal(err)
		}
	}
	_, err := l.db.Exec(`UPDATE calls SET at = at - ? WHERE read_back = 'old words'`, (2 * time.Hour).Milliseconds())
	if err = errors.Join(err, l.expire(t.Context())); err != nil {
		t.Fatal(err)
	}
	content, _ := os.ReadFile(path)
	log, _ := os.ReadFile(path + "-wal")
	for words, kept := range map[string]bool{"lapsed words": false, "old words": false, "new words": true} {
		if bytes.Contains(append(content, log...), []byte(words)) != kept {
			t.Errorf("%q: want kept to be %v", words, kept)
		}
	}
	if entries, err := l.entries(t.Context(), "true"); err != nil || len(entries) != 2 {
		t.Errorf("the journal is %v, %v", entries, err)
	}
}

// silent is a plugin that answers a call with nothing.
type silent struct{ pluginv1.PluginServiceClient }

func (silent) Call(context.Context, *pluginv1.CallRequest, ...grpc.CallOption) (*pluginv1.CallResponse, error) {
	return &pluginv1.CallResponse{}, nil
}

func TestNoOutcomeIsJournalledAsUnknown(t *testing.T) {
	home := homedir.At(t.TempDir())
	if err := home.Create(); err != nil {
		t.Fatal(err)
	}
	config := settings.Default().ForTools()
	manifest := &pluginv1.Manifest{Name: "mute", Actions: []*pluginv1.Action{{Name: "act", Description: "Act", ParamsSchema: `{"type": "object"}`}}}
	registry, err := newRegistry(home, config, []Builtin{{Manifest: manifest}})
	if err != nil {
		t.Fatal(err)
	}
	registry.catalogue().actions["act"].process.running = &instance{PluginServiceClient: silent{}, gone: func() bool { return false }, stop: func() {}}
	s := &server{settings: config, registry: registry, ledger: newLedger(home.Database(rpc.Tools), time.Hour), events: rpc.NewEvents(home.Dial(rpc.Launcher), rpc.Tools)}
	defer s.ledger.close()

	_, err = s.Commit(t.Context(), &toolsv1.CommitRequest{Id: prepareCall(t, s.ledger, "Act?", time.Hour)})
	if status.Code(err) != codes.Aborted {
		t.Errorf("the commit gives %v", err)
	}
	journal, err := s.Journal(t.Context(), &toolsv1.JournalRequest{})
	if err != nil || len(journal.Entries) != 1 || journal.Entries[0].State != calljournal.Unknown || journal.Entries[0].Running {
		t.Errorf("the journal is %v, %v", journal, err)
	}
}
