package agent

import (
	"path/filepath"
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
		Status: agentv1.Status_STATUS_DONE, Actions: []string{"set_torch"},
	}
	turns, err := memory.history(t.Context(), "", "", 10)
	if err != nil || len(turns) != 1 || !proto.Equal(turns[0], want) {
		t.Errorf("the history is %v, %v", turns, err)
	}
}
