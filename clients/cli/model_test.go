package cli_test

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"pipit/clients/testbed"
	agentv1 "pipit/proto/pipit/agent/v1"
	"pipit/proto/rpc"
)

func TestTheModelRoutesAndAnswersThenLeaves(t *testing.T) {
	testbed.Model(t, "smollm2-135m")
	p := testbed.New(t, "agent.guess = true\n[llm]\nunload = 'task'\nthreads = 1") // several wait for each other on a busy machine

	routed := p.Ask("--llm", "have you got the time")
	actions := p.Must("tool", "list")
	if step := routed.Steps[0]; step.Tier != "llm" || step.Action != "chat" && !strings.Contains(actions, step.Action+" ") {
		t.Errorf("the model gave %+v", routed)
	}
	answered := p.Ask("What is the capital of France?")
	if answered.Status != "done" || !strings.Contains(answered.Reply, "Paris") {
		t.Errorf("the model gave %+v", answered)
	}
	if !p.Saw("MODEL LOAD", "MODEL WORK", "MODEL UNLOAD", "RAM RESTORED", "TASK COMPLETE") {
		t.Errorf("the events are %v", p.Events())
	}
	if llm := p.Service(rpc.LLM); llm.Pid != 0 || len(llm.CpuFeatures) == 0 {
		t.Errorf("afterwards the model's status is %v", llm)
	}
}

func TestKillingTheModelFailsOnlyItsRequest(t *testing.T) {
	testbed.Model(t, "smollm2-135m")
	p := testbed.New(t, "llm.threads = 1\nagent.guess = true")
	p.Must("ask", "set a timer for an hour")
	others := func() (pids []int32) {
		return []int32{p.Status().LauncherPid, p.Service(rpc.Agent).Pid, p.Service(rpc.Tools).Pid, p.Service(rpc.Schedule).Pid}
	}
	before := others()

	killed := false
	answer, err := p.Session.Ask(t.Context(), &agentv1.AskRequest{Text: "Explain in detail why birds migrate."}, func(string) {
		if !killed {
			killed = syscall.Kill(int(p.Service(rpc.LLM).Pid), syscall.SIGKILL) == nil
		}
	})
	if err != nil || !killed || answer.Status != agentv1.Status_STATUS_FAILED || !strings.Contains(answer.Reply, "llm service stopped") {
		t.Fatalf("killed: %v; the answer is %v, %v", killed, answer, err)
	}
	if next := p.Ask("What is the capital of France?"); next.Status != "done" {
		t.Errorf("the next request gave %+v", next)
	}
	if after := others(); !slices.Equal(before, after) || p.Service(rpc.LLM).Restarts != 1 {
		t.Errorf("the other processes were %v and are %v; the model's status is %v", before, after, p.Service(rpc.LLM))
	}
}

func TestABadModelGivesOneErrorAndTheRestRunsOn(t *testing.T) {
	real, err := os.Open(testbed.Model(t, "smollm2-135m"))
	if err != nil {
		t.Fatal(err)
	}
	defer real.Close()
	head, _ := io.ReadAll(io.LimitReader(real, 5e6))
	for name, test := range map[string]struct {
		content []byte
		want    string
	}{
		"missing":   {nil, "no model at"},
		"truncated": {head, "does not load"},
		"wrong":     {[]byte("<html>Not found</html>"), "neither a GGUF file"},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "model.gguf")
			if test.content != nil {
				if err := os.WriteFile(path, test.content, 0o600); err != nil {
					t.Fatal(err)
				}
			}
			p := testbed.New(t, fmt.Sprintf("[llm]\nmodel = %q", path))
			result := p.Run("ask", "tell me a joke")
			if result.Code != 1 || strings.Count(result.Stderr, "\n") != 1 || !strings.Contains(result.Stderr, test.want) || !strings.Contains(result.Stderr, path) {
				t.Errorf("got %+v", result)
			}
			p.Must("ask", "what time is it")
		})
	}
}

func TestAMissingLibraryCostsOnlyItsService(t *testing.T) {
	testbed.Model(t, "vosk-en-us")
	p := testbed.New(t, "")
	withoutLibraries := t.TempDir()
	t.Cleanup(func() { p.Run("down") })
	for _, name := range []string{"pipit", "pipitd", "pipit-llm", "pipit-stt"} {
		content, err := os.ReadFile(filepath.Join(p.Bin, name))
		if err == nil {
			err = os.WriteFile(filepath.Join(withoutLibraries, name), content, 0o700)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	p.Bin = withoutLibraries
	for library, args := range map[string][]string{"libvosk": {"transcribe", "testdata/what-time-is-it.wav"}, "libllama": {"ask", "tell me a joke"}} {
		if result := p.Run(args...); result.Code != 1 || strings.Count(result.Stderr, "\n") != 1 || !strings.Contains(result.Stderr, library) {
			t.Errorf("without %s: %+v", library, result)
		}
	}
	p.Must("ask", "what time is it")
}
