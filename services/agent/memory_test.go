package agent

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	agentv1 "pipit/proto/pipit/agent/v1"
	"pipit/services/platform/sqlite"
)

func TestTheFirstFormatOpensWhole(t *testing.T) {
	path, at := filepath.Join(t.TempDir(), "agent.db"), time.Now().Truncate(time.Second)
	old, err := sqlite.Open(path, sqlite.SurvivesKill, memorySchema)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := old.Exec(`INSERT INTO turns VALUES (1, 'web', ?, 'torch on', 'The torch is on.', 1, 'set_torch', 0)`, at.UnixMilli()); err != nil {
		t.Fatal(err)
	}
	_ = old.Close()

	memory, err := openMemory(path, time.Hour)
	if err != nil {
		t.Fatal(err)
	}
	defer memory.db.Close()
	want := &agentv1.Turn{
		Time: timestamppb.New(at), Conversation: "web", Request: "torch on", Reply: "The torch is on.",
		Status: agentv1.Status_STATUS_DONE, Actions: []string{"set_torch"}, Number: 1,
	}
	turns, err := memory.history(t.Context(), "", "", 10)
	if err != nil || len(turns) != 1 || !proto.Equal(turns[0], want) {
		t.Errorf("the history is %v, %v", turns, err)
	}
}

func TestOldTurnsLeaveTheDisk(t *testing.T) {
	path := filepath.Join(t.TempDir(), "agent.db")
	memory, err := openMemory(path, 24*time.Hour)
	if err != nil {
		t.Fatal(err)
	}
	defer memory.db.Close()
	for request, age := range map[string]time.Duration{"old words": 26 * time.Hour, "new words": time.Hour} {
		_, err := memory.db.Exec(`INSERT INTO turns (conversation, at, request, reply, status, actions, untrusted) VALUES ('cli', ?, ?, '', 1, '', 0)`,
			time.Now().Add(-age).UnixMilli(), request)
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := memory.expire(t.Context()); err != nil {
		t.Fatal(err)
	}
	content, _ := os.ReadFile(path)
	log, _ := os.ReadFile(path + "-wal")
	if all := string(content) + string(log); strings.Contains(all, "old words") || !strings.Contains(all, "new words") {
		t.Error("the old turn is kept, or the new one is not")
	}
}
