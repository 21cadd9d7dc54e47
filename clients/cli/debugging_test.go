package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pipit/clients/testbed"
	"pipit/proto/rpc"
)

func TestTheDebuggingPage(t *testing.T) {
	t.Parallel()
	testbed.Program(t, "grpcurl")
	page, err := os.ReadFile(filepath.Join(testbed.Root(t), "docs/debugging.md"))
	if err != nil {
		t.Fatal(err)
	}
	var script strings.Builder
	for _, block := range strings.Split(string(page), "```sh\n")[1:] {
		commands, _, _ := strings.Cut(block, "```")
		script.WriteString(commands)
	}
	for _, service := range append([]string{rpc.Launcher}, rpc.Services...) {
		if !strings.Contains(script.String(), "/"+service+".sock pipit.") {
			t.Errorf("the page has no call for %s", service)
		}
	}
	p := testbed.New(t, "")
	shell := exec.Command("sh", "-exc", script.String())
	shell.Env = append(p.Env, "PATH="+p.Bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	if output, err := shell.CombinedOutput(); err != nil || !strings.Contains(string(output), "Timer set for 10 minutes") {
		t.Errorf("%v, after:\n%s", err, output[max(0, len(output)-1500):])
	}
}
