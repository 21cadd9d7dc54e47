package models_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pipit/clients/testbed"
	"pipit/models"
)

func withEmptyStore(t *testing.T, config string) *testbed.Pipit {
	p := testbed.New(t, config)
	p.Env = append(p.Env, "PIPIT_MODELS="+t.TempDir())
	return p
}

func activeChat(t *testing.T, p *testbed.Pipit) string {
	var listed struct {
		Models []struct {
			Name, Kind string
			Active     bool
		}
	}
	if err := json.Unmarshal([]byte(p.Must("models", "list", "--json")), &listed); err != nil {
		t.Fatal(err)
	}
	for _, model := range listed.Models {
		if model.Active && model.Kind == "chat" {
			return model.Name
		}
	}
	return ""
}

func TestTheDefaultModelIsPulledByWhatTheHubStates(t *testing.T) {
	served, err := models.DefaultStore().Get("smollm2-135m")
	if err != nil {
		testbed.Missing(t, "the test model")
	}
	commit := strings.Repeat("a", 40)
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet && !strings.Contains(r.URL.Path, "/resolve/"+commit+"/") {
			t.Errorf("%s is not the revision that was stated", r.URL)
		}
		w.Header().Set("X-Repo-Commit", commit)
		w.Header().Set("X-Linked-Etag", fmt.Sprintf("%q", served.SHA256["."]))
		http.ServeFile(w, r, served.Path)
	}))
	defer hub.Close()
	p := withEmptyStore(t, "offline = true")
	p.Env = append(p.Env, "HF_ENDPOINT="+hub.URL)
	if result := p.Run("models", "pull", "qwen3.5-0.8b"); result.Code != 1 || !strings.Contains(result.Stderr, "offline") {
		t.Errorf("offline: %+v", result)
	}

	p.Configure("")
	p.Must("models", "add", "--name", "mine", served.Path)
	if result := p.Run("models", "pull", "qwen3.5-0.8b"); result.Code != 0 || !strings.Contains(result.Stderr, "valid under a schema") {
		t.Fatalf("got %+v", result)
	}
	if active := activeChat(t, p); active != "qwen3.5-0.8b" || !strings.Contains(p.Must("models", "list", "--json"), commit) {
		t.Errorf("the active model is %q, or its revision is not on record", active)
	}
	p.Configure("[llm]\nmodel = 'mine'")
	if active := activeChat(t, p); active != "mine" {
		t.Errorf("with one configured, the active model is %q", active)
	}
}

func TestAUsersOwnFileIsCheckedAndNeverRemoved(t *testing.T) {
	weights, err := os.ReadFile(testbed.Model(t, "smollm2-135m"))
	own := filepath.Join(t.TempDir(), "SD card", "My Model.gguf")
	write := func(content []byte) {
		if err := os.MkdirAll(filepath.Dir(own), 0o700); err != nil || os.WriteFile(own, content, 0o600) != nil {
			t.Fatal("the model cannot be copied")
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	p := withEmptyStore(t, "")

	write(weights[:len(weights)/2])
	if result := p.Run("models", "add", own); result.Code != 1 || !strings.Contains(result.Stderr, "does not work") || activeChat(t, p) != "" {
		t.Errorf("half a model: %+v", result)
	}
	write(weights)
	p.Must("models", "add", own)
	p.Must("models", "verify")
	weights[len(weights)-1] ^= 1
	write(weights)
	if result := p.Run("models", "verify", "My Model"); result.Code != 1 || !strings.Contains(result.Stderr, "has changed") {
		t.Errorf("a changed model: %+v", result)
	}
	p.Must("models", "rm", "my model")
	if _, err := os.Stat(own); err != nil || activeChat(t, p) != "" {
		t.Errorf("after rm: %v, and %q is active", err, activeChat(t, p))
	}
}
