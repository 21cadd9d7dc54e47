package daemon_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"pipit/clients/testbed"
	"pipit/launcher/cpu"
	llmv1 "pipit/proto/pipit/llm/v1"
	"pipit/proto/rpc"
)

func loadModel(t *testing.T, p *testbed.Pipit) (*llmv1.DescribeResponse, error) {
	return llmv1.NewLlmServiceClient(p.Conn(rpc.LLM)).Describe(t.Context(), &llmv1.DescribeRequest{})
}

func withModel(t *testing.T, config string) *testbed.Pipit {
	testbed.Model(t, "smollm2-135m")
	p := start(t, config)
	p.Must("config", "set", "llm.model", "smollm2-135m")
	return p
}

func mustLoad(t *testing.T, p *testbed.Pipit) int {
	t.Helper()
	p.Must("up")
	if _, err := loadModel(t, p); err != nil {
		t.Fatal(err)
	}
	return int(p.Service(rpc.LLM).Pid)
}

// allocating has toggle_wifi run a program that takes 200 MB and keeps it.
func allocating(t *testing.T, p *testbed.Pipit) {
	for _, command := range []string{"termux-wifi-enable", "termux-wifi-connectioninfo"} {
		standIn(t, p, command, "dd if=/dev/zero bs=200M count=1 | sleep 600")
	}
}

func TestAProgramThatOutgrowsItsLimitIsKilledAlone(t *testing.T) {
	p := start(t, "launcher.limits_mb.plugin = 120")
	allocating(t, p)
	go p.Run("tool", "call", "toggle_wifi", `{"on": true}`)
	testbed.Eventually(t, "it has begun", func() bool { return len(running(p, "sleep 600")) > 0 })
	testbed.Eventually(t, "it is killed", func() bool { return p.Saw("MEMORY LIMIT") && len(running(p, "dd if")) == 0 })
	if tools := p.Service(rpc.Tools); tools.Pid == 0 || tools.Restarts != 0 {
		t.Errorf("its service is %v", tools)
	}
}

func TestAServiceThatOutgrowsItsLimitSaysSo(t *testing.T) {
	p := start(t, "launcher.limits_mb.tools = 2")
	p.Run("tool", "list")
	testbed.Eventually(t, "status says why", func() bool { return strings.Contains(p.Must("status"), "past its limit of 2 MB") })
}

func TestPressureShedsTheModelAndItIsNotLoadedInVain(t *testing.T) {
	p := withModel(t, "launcher.limits_mb.plugin = 1000")
	allocating(t, p)
	pid := mustLoad(t, p)
	if score, _ := os.ReadFile(fmt.Sprintf("/proc/%d/oom_score_adj", pid)); string(score) != "900\n" || p.Service(rpc.LLM).LimitBytes != 800e6 {
		t.Errorf("the score is %s, and the status %v", score, p.Service(rpc.LLM))
	}
	p.Must("config", "set", "launcher.budget_mb", fmt.Sprint(p.Service(rpc.LLM).RssBytes/1e6+150))
	go p.Run("tool", "call", "toggle_wifi", `{"on": true}`)
	testbed.Eventually(t, "the model is shed", func() bool { return p.Saw("MEMORY SHED", "RAM RESTORED") })

	p.Must("config", "set", "launcher.floor_mb", "9000000")
	for range 3 {
		if _, err := loadModel(t, p); err == nil || !strings.Contains(err.Error(), "needs about") || !strings.Contains(err.Error(), "keeps 9000000 MB free") {
			t.Fatalf("got %v", err)
		}
	}
	if p.Saw("MODEL LOAD", "MODEL LOAD") {
		t.Error("it was loaded again")
	}
	p.Must("ask", "what time is it")
	p.Must("config", "unset", "launcher")
	testbed.Eventually(t, "it loads again", func() bool { _, err := loadModel(t, p); return err == nil })
}

func TestAModelThatDoesNotFitGivesWayToASmallerOne(t *testing.T) {
	p := withModel(t, "llm.memory_mb = 600")
	large := filepath.Join(t.TempDir(), "large.gguf")
	if err := os.WriteFile(large, []byte("GGUF"), 0o600); err != nil || os.Truncate(large, 2e9) != nil {
		t.Fatal(err)
	}
	p.Must("config", "set", "llm.model", large)
	mustLoad(t, p)
	if llm := p.Service(rpc.LLM); llm.Model == "large" || !strings.Contains(llm.Note, "large needs about 2360 MB") || !p.Saw("MODEL FALLBACK") {
		t.Errorf("the status is %v", llm)
	}
	if pid := p.Service(rpc.LLM).Pid; mustLoad(t, p) != int(pid) {
		t.Error("a reload that changed nothing stopped it")
	}
}

func TestUnloadPolicies(t *testing.T) {
	p := withModel(t, "llm.unload = 'never'\nllm.idle = '50ms'\nlauncher.idle = '300ms'")
	pid := mustLoad(t, p)
	p.Must("tool", "list")
	testbed.Eventually(t, "another service has idled out", func() bool { return p.Service(rpc.Tools).Pid == 0 })
	if int(p.Service(rpc.LLM).Pid) != pid {
		t.Error("the model left under the policy never")
	}
	p.Must("config", "set", "llm.unload", "idle")
	mustLoad(t, p)
	testbed.Eventually(t, "the model has left", func() bool { return p.Service(rpc.LLM).Pid == 0 })
}

// A process's mask follows its cpuset, so narrowing the launcher's is what a shrinking cpuset looks like to it.
func TestTheModelFollowsTheCpuset(t *testing.T) {
	all := cpu.Allowed(0)
	if len(all) < 2 {
		t.Skip("there is only one CPU")
	}
	p := withModel(t, "")
	pid, launcher := mustLoad(t, p), int(p.Status().LauncherPid)
	allThreadsOn := func(cpus []int) bool {
		threads, _ := os.ReadDir(fmt.Sprintf("/proc/%d/task", pid))
		return len(threads) > 0 && !slices.ContainsFunc(threads, func(thread os.DirEntry) bool {
			var id int
			_, _ = fmt.Sscan(thread.Name(), &id)
			return !slices.Equal(cpu.Allowed(id), cpus)
		})
	}
	whole := cpu.ForModel(nil)
	for _, step := range [][2][]int{{all[:1], all[:1]}, {all[1:2], all[1:2]}, {all, whole}} {
		var mask unix.CPUSet
		for _, id := range step[0] {
			mask.Set(id)
		}
		if err := unix.SchedSetaffinity(launcher, &mask); err != nil {
			t.Fatal(err)
		}
		testbed.Eventually(t, fmt.Sprint("every thread is on ", step[1]), func() bool { return allThreadsOn(step[1]) })
	}
}
