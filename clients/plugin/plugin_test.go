package plugin_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"pipit/clients/testbed"
	"pipit/plugins/sdk"
	"pipit/proto/rpc"
)

// The test binary is also a plugin that misbehaves on request.
func TestMain(m *testing.M) {
	if os.Getenv(rpc.PluginCookieName) == "" {
		os.Exit(m.Run())
	}
	type params struct {
		How string `json:"how"`
	}
	misbehave := func(_ context.Context, call *sdk.Call, p params) (sdk.Outcome, error) {
		calls, _ := os.OpenFile(filepath.Join(call.DataFolder(), "calls"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
		fmt.Fprintln(calls, p.How)
		switch p.How {
		case "crash":
			panic("out of cheese")
		case "flood":
			for {
				fmt.Println(strings.Repeat("x", 4000))
			}
		case "hog":
			hoard := bytes.Repeat([]byte{1}, 180e6)
			time.Sleep(time.Hour)
			fmt.Println(len(hoard))
		case "hang":
			time.Sleep(time.Hour)
		case "ramble":
			return sdk.Outcome{Reply: strings.Repeat("x", 1<<20)}, nil
		case "ample":
			fmt.Print(strings.Repeat(strings.Repeat("x", 1023)+"\n", 8000))
			return sdk.Outcome{Reply: strings.Repeat("x", 1<<20-100)}, nil
		}
		return sdk.Outcome{Reply: strings.Join(os.Environ(), " ")}, nil
	}
	(&sdk.Plugin{Name: "rogue", Tools: []sdk.Tool{sdk.Define(sdk.Action{Name: "misbehave", Effect: sdk.Outward, Description: "Go wrong"}, misbehave)}}).Serve()
}

func write(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

func rogue(t *testing.T) string {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return write(t, "rogue", "#!/bin/sh\nexec '"+self+"'\n")
}

// expect runs a command, which must end with the code and print each of the texts.
func expect(t *testing.T, p *testbed.Pipit, code int, args []string, texts ...string) string {
	t.Helper()
	result := p.Run(args...)
	for _, text := range texts {
		if !strings.Contains(result.Stdout+result.Stderr, text) {
			code = -1
		}
	}
	if result.Code != code {
		t.Errorf("pipit %q does not give %q: %.600s", args, texts, fmt.Sprintf("%+v", result))
	}
	return result.Stdout + result.Stderr
}

func misbehave(how string) []string {
	return []string{"tool", "call", "--yes", "misbehave", `{"how": "` + how + `"}`}
}

func TestABadPluginFailsOnlyItsOwnCallAndIsNotCalledTwice(t *testing.T) {
	p := testbed.New(t, "[tools]\nplugin_memory_mb = 150\n[plugins.rogue]\ncolour = 'teal'\n[plugins.other]\nkey = 'hidden'")
	p.Env = append(p.Env, "API_TOKEN=hidden")
	expect(t, p, 0, []string{"plugin", "add", rogue(t)}, "misbehave", "outward", "pinned to SHA-256")
	host := p.Service(rpc.Tools).Pid
	for _, c := range [][2]string{{"crash", "stopped in the middle"}, {"flood", "limit of 8 MiB"}, {"hog", "outgrew its 150 MB"}, {"ramble", "limit of 1 MiB"}} {
		expect(t, p, 1, misbehave(c[0]), c[1], "cannot tell whether it happened")
	}
	expect(t, p, 0, misbehave("ample"))
	if seen := expect(t, p, 0, misbehave("not"), "teal"); strings.Contains(seen, "hidden") {
		t.Errorf("it sees what is not its own: %s", seen)
	}
	if p.Service(rpc.Tools).Pid != host {
		t.Error("the tools service did not survive")
	}
	p.Must("down")
	p.Configure("[tools]\ntimeout = '2s'")
	expect(t, p, 1, misbehave("hang"), "did not answer within 2s")
	if calls, _ := os.ReadFile(filepath.Join(p.Home.State, "plugins/rogue/calls")); string(calls) != "crash\nflood\nhog\nramble\nample\nnot\nhang\n" {
		t.Errorf("it was called for %q", calls)
	}
}

func TestAPluginThatHasChangedIsNotRun(t *testing.T) {
	p := testbed.New(t, "")
	p.Must("plugin", "add", rogue(t))
	ran := filepath.Join(t.TempDir(), "ran")
	if err := os.WriteFile(filepath.Join(p.Home.Plugins, "rogue"), []byte("#!/bin/sh\ntouch "+ran), 0o700); err != nil {
		t.Fatal(err)
	}
	expect(t, p, 2, misbehave("not"), "has changed since it was added")
	if _, err := os.Stat(ran); err == nil {
		t.Error("it ran")
	}
	p.Must("plugin", "rm", "rogue")
	if listed := expect(t, p, 0, []string{"plugin", "list"}, "built in"); strings.Contains(listed, "rogue") {
		t.Error(listed)
	}
	expect(t, p, 1, []string{"plugin", "rm", "clock"}, "no plugin called")
}

func TestAPluginThatIsPutInByHandGoesByItsFilesName(t *testing.T) {
	p := testbed.New(t, "")
	if err := errors.Join(os.Mkdir(p.Home.Plugins, 0o700), os.Rename(rogue(t), filepath.Join(p.Home.Plugins, "renamed"))); err != nil {
		t.Fatal(err)
	}
	if listed := p.Must("plugin", "list"); strings.Contains(listed, "rogue") || !regexp.MustCompile(`renamed +[0-9a-f]{12} +misbehave`).MatchString(listed) {
		t.Error(listed)
	}
}

func TestCheck(t *testing.T) {
	t.Parallel() // two of these wait out a limit
	p := testbed.New(t, "")
	deaf, err := net.Listen("unix", filepath.Join(t.TempDir(), "deaf"))
	if err != nil {
		t.Fatal(err)
	}
	defer deaf.Close()
	const action = "[act]\ndescription = 'Act'\n"
	for _, c := range [][3]string{
		{"newer", "#!/bin/sh\necho '1|2|unix|/nowhere|grpc'; sleep 60", "another protocol version"},
		{"chatty", "#!/bin/sh\necho hello; sleep 60", "not the handshake"},
		{"greedy.toml", action + "command = ['echo', '{what}']\npatterns = ['set a timer for {what} please now', 'what time is it']\nparams.what = {}", "get_time"},
		{"broken.toml", action + "command = ['true']\npatterns = ['(open']", "act: "},
		{"typo.toml", action + "comand = ['true']", `line 3: there is no key "act.comand"`},
		{"line.toml", action + "command = 'uptime -p'", "line 3: it must be a list"},
		{"bare.toml", "command = 'true'", "its name in brackets"},
		{"curly.toml", action + "effect = “read”", "curly quotes"},
		{"joined.toml", action + "command = ['uptime -p']", `no program "uptime -p"`},
		{"unused.toml", action + "command = ['echo', '{who}']\nparams.whom = {}", "has {whom}"},
		{"windows", "#!/bin/sh\r\necho", "as on Windows"},
		{"plain", "echo", "begins with #!"},
		{"shell.toml", action + "command = ['sh', '-c', 'echo {x}']\nparams.x = {}", "would be run as a program or a script"},
		{"mute", "#!/bin/sh\nsleep 60", "no handshake within 5s"},
		{"deaf", "#!/bin/sh\necho '1|1|unix|" + deaf.Addr().String() + "|grpc'; sleep 60", "nothing answered within 5s"},
		{"large.toml", strings.Repeat("#", 256<<10+1), "larger than 256 KB"},
		{"taken.toml", "[send_sms]\ncommand = ['true']", `"send_sms" is taken`},
		{"clock.toml", action + "command = ['true']", "a built-in plugin's"},
	} {
		expect(t, p, 1, []string{"plugin", "add", write(t, c[0], c[1])}, c[2])
	}
	if added, _ := os.ReadDir(p.Home.Plugins); len(added) > 0 {
		t.Errorf("%v were added", added)
	}
	expect(t, p, 0, []string{"plugin", "check", filepath.Join(testbed.Root(t), "plugins/examples/disk.toml")}, "keeps the contract")
}

func TestACommandGetsItsParametersAsArguments(t *testing.T) {
	p := testbed.New(t, "")
	user := t.TempDir()
	p.Env = append(p.Env, "HOME="+user)
	p.Must("plugin", "add", write(t, "My Shout-2.TOML", "\uFEFF"+strings.ReplaceAll(`
[bracket]
description = "Put words in brackets"
effect = "read"
command = ["printf", "[%s]", "{words}", "{times}"]
reply = "Got {output}"
patterns = ["bracket {words}"]
params.words = {}
params.times = { type = "integer", default = 1 }
[gush]
description = "Print for ever"
command = ["head", "-c", "{bytes}", "/dev/zero"]
params.bytes = { type = "integer", default = 65537 }
[where]
description = "Say where commands run, and leave one running"
effect = "local"
command = ["sh", "-c", "sleep 5 & echo $PWD $0", "~/x"]
`, "\n", "\r\n")))
	expect(t, p, 0, []string{"ask", "bracket $(id); a {times} b"}, "Got [$(id); a {times} b][1]")
	expect(t, p, 1, []string{"tool", "call", "bracket", `{"words": "--help"}`}, "read as an option")
	expect(t, p, 3, []string{"tool", "call", "gush"}, "Run gush")
	expect(t, p, 1, []string{"tool", "call", "--yes", "gush"}, "limit of 64 KiB")
	p.Must("tool", "call", "--yes", "gush", `{"bytes": 65536}`)
	p.Hears("where", "{}", user+" "+user+"/x")
	p.Must("plugin", "rm", "my_shout_2")
}

func TestAPluginKeepsANameThatPipitTookLater(t *testing.T) {
	p := testbed.New(t, "offline = true")
	const action = "\ndescription = 'Mine'\neffect = 'read'\ncommand = ['echo', 'mine']"
	p.Must("plugin", "add", write(t, "home.toml", "[list_feed_alerts]"+action))
	p.Hears("list_feed_alerts", "{}", "mine")
	expect(t, p, 1, []string{"plugin", "add", write(t, "other.toml", "[get_time]"+action)}, "is taken")
	expect(t, p, 1, []string{"plugin", "add", write(t, "clock.toml", "[tick]"+action)}, "a built-in plugin's")
}

func TestACommandTakesJSONAndWordsItsExitCode(t *testing.T) {
	p := testbed.New(t, "offline = true")
	p.Must("plugin", "add", write(t, "json.toml", `
[echo_json]
description = "Print a value in JSON"
effect = "read"
command = ["printf", "%s", '{"note": {"text": {words:json}, "tags": ["a", 2], "at": "/{words:url}"}}']
reply = "{output.note.text} | {output.note.tags} | {output.note.at}"
params.words = {}
[plain_values]
description = "Print a value in JSON, in an address and alone"
effect = "read"
command = ["echo", '{"text": "Re: {words}", "times": {times}}', "http://nas.lan/{words}?n={times}", "[{words}]"]
params.words = {}
params.times = { type = "integer", default = 2 }
[no_field]
description = "Print JSON without the field"
effect = "read"
command = ["echo", "{}"]
reply = "It is {output.level}"
[leave]
description = "Exit with a code"
effect = "read"
command = ["sh", "-c", 'exit "$0"', "{code}"]
exits.1 = "Nothing found for {code}."
failures.2 = "the file is missing"
params.code = { type = "integer" }
`))
	p.Hears("echo_json", `{"words": "a\", \"b\": {output}&\\"}`, `a", "b": {output}&\ | a, 2 | /a%22%2C%20%22b%22%3A%20%7Boutput%7D%26%5C`)
	p.Hears("plain_values", `{"words": "a/b \"c\"?d=e"}`, `{"text": "Re: a/b \"c\"?d=e", "times": 2} http://nas.lan/a/b%20%22c%22%3Fd%3De?n=2 [a/b "c"?d=e]`)
	p.Hears("no_field", `{}`, "!the command echo ran, but its output is not JSON with a field level")
	p.Hears("leave", `{"code": 1}`, "Nothing found for 1.")
	p.Hears("leave", `{"code": 2}`, "!the file is missing")
	p.Hears("leave", `{"code": 3}`, "!the command sh failed: exit status 3")
	for command, complaint := range map[string]string{`["sh", "-c", "echo {x:json}"]`: "as a program or a script", `["echo", '"{x:json}"']`: "its own quotation marks"} {
		expect(t, p, 1, []string{"plugin", "check", write(t, "bad.toml", "[bad]\nparams.x = {}\ncommand = "+command)}, complaint)
	}
}

func TestAScaffoldBuildsOutsideTheCheckoutAndAnswers(t *testing.T) {
	p := testbed.New(t, "")
	p.Must("ask", "what time is it")
	folder := filepath.Join(t.TempDir(), "lucky")
	p.Must("plugin", "new", folder)
	expect(t, p, 1, []string{"plugin", "new", folder}, "exists")
	build := exec.Command("go", "build", "-ldflags=-s -w")
	build.Dir, build.Env = folder, append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	p.Must("plugin", "add", filepath.Join(folder, "lucky"))
	expect(t, p, 0, []string{"ask", "--json", "roll a twenty sided die"}, "You rolled", "lucky_roll")
	expect(t, p, 0, []string{"ask", "--json", "I need a roll for my board game"}, "You rolled", "lucky_roll")
}

func TestThePythonExample(t *testing.T) {
	libraries := os.Getenv("PIPIT_PYTHON_GRPC")
	if libraries == "" {
		testbed.Missing(t, "grpcio")
	}
	p := testbed.New(t, "")
	p.Env = append(p.Env, "PYTHONPATH="+libraries)
	coin := filepath.Join(t.TempDir(), "coin")
	build := exec.Command(filepath.Join(testbed.Root(t), "plugins/examples/coin/build.sh"), coin)
	build.Env = p.Env
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	p.Must("plugin", "add", coin)
	if reply := p.Ask("heads or tails").Reply; reply != "It is heads." && reply != "It is tails." {
		t.Error(reply)
	}
}
