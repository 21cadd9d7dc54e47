package cli_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"pipit/clients/testbed"
)

// TestScripts runs each file in testdata against the built executables, in a home of its own.
// A script whose name begins with "phone" runs on a phone, whose files are in $PHONE.
//
// Beside testscript's own commands there are:
//
//	exits CODE ARGS...   run pipit, which must end with that code
//	await KIND...        wait for those events, in that order
//	kill9 SERVICE        kill a service, or the launcher
func TestScripts(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.txt")
	for _, file := range files {
		t.Run(strings.TrimSuffix(filepath.Base(file), ".txt"), func(t *testing.T) {
			t.Parallel()
			p := testbed.New(t, "")
			if strings.HasPrefix(filepath.Base(file), "phone") {
				p.OnPhone()
			}
			testscript.Run(t, testscript.Params{Files: []string{file}, Cmds: scriptCommands(p), Setup: func(env *testscript.Env) error {
				for _, variable := range p.Env {
					name, value, _ := strings.Cut(variable, "=")
					env.Setenv(name, value)
				}
				env.Setenv("PATH", p.Bin+string(os.PathListSeparator)+env.Getenv("PATH"))
				env.Setenv("ROOT", testbed.Root(t))
				env.Setenv("SOCKETS", p.Home.Run)
				return nil
			}})
		})
	}
}

func scriptCommands(p *testbed.Pipit) map[string]func(*testscript.TestScript, bool, []string) {
	return map[string]func(*testscript.TestScript, bool, []string){
		"exits": func(ts *testscript.TestScript, _ bool, args []string) {
			code := 0
			err := ts.Exec("pipit", args[1:]...)
			if exit, ok := errors.AsType[*exec.ExitError](err); ok {
				code, err = exit.ExitCode(), nil
			}
			if ts.Check(err); strconv.Itoa(code) != args[0] {
				ts.Fatalf("the exit code is %d", code)
			}
		},
		"await": func(ts *testscript.TestScript, _ bool, kinds []string) {
			testbed.Eventually(scriptT{ts: ts}, strings.Join(kinds, ", "), func() bool { return p.Saw(kinds...) })
		},
		"kill9": func(_ *testscript.TestScript, _ bool, args []string) { p.Kill(args[0]) },
	}
}

// scriptT reports a failure at the script's line.
type scriptT struct {
	testing.TB
	ts *testscript.TestScript
}

func (scriptT) Helper()                             {}
func (s scriptT) Fatalf(format string, args ...any) { s.ts.Fatalf(format, args...) }
