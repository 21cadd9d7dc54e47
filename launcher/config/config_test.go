package config

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"pipit/proto/settings"
	"pipit/services/platform/tomltext"
)

const sample = "# réglages\noffline = true\n\n[llm]\nunload = \"task\"\ncpus = [4, 5]\n\n[launcher]\nidle = \"90s\"\n"

func TestEveryErrorNamesItsLine(t *testing.T) {
	for content, want := range map[string]string{
		"\n[llm]\nunlod = 'task'":                 `line 3: there is no setting "llm.unlod"; here you can set model, unload`,
		"[lm]\nidle = '1s'":                       `line 1: there is no setting "lm"; here you can set offline, launcher`,
		"[llm]\n\nunload = 'soon'":                `line 3: llm.unload must be one of task, idle, never, not "soon"`,
		"# a\n[llm]\ncontext = 5":                 "line 3: llm.context must be from 512",
		"\nllm = { threads = -1 }":                "line 2: llm.threads must be from 0",
		"[launcher.limits_mb]\n\nstt = -5":        "line 3: launcher.limits_mb.stt must be from 0 to 10000000",
		"[llm]\nidle = 60":                        "line 2: ",
		"[llm]\nidle = 'soon'":                    `line 2: "soon" is not a length of time`,
		"offline = 'yes'":                         "line 1: offline must be true or false",
		"[llm]\nthreads = '4'":                    "line 2: llm.threads must be a whole number",
		"[llm]\nunload = task":                    "line 2: ",
		"[llm]\nthreads = 1\nthreads = 2":         "line 3: ",
		"[launcher]\r\n\r\nbattery_low = 101\r\n": "line 3: launcher.battery_low",
	} {
		if _, err := Parse([]byte(content)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q gives %v", content, err)
		}
	}
}

func TestWhatIsHardToSeeIsNamed(t *testing.T) {
	for content, want := range map[string]string{
		"[llm]\nunload = “task”": "curly quotes", "offline =\u00a0true": "no-break space",
	} {
		if _, err := Parse([]byte(content)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q gives %v", content, err)
		}
	}
}

func TestLimits(t *testing.T) {
	keys := func(count int) string {
		var text strings.Builder
		for i := range count - 1 {
			fmt.Fprintf(&text, "k%d=1\n", i)
		}
		return "[plugins.x]\n" + text.String()
	}
	for refusal, sized := range map[string]func(beyond int) string{
		"larger than 256 KB":                 func(n int) string { return strings.Repeat("#", tomltext.Largest+n) },
		"line 10001: the file has more than": func(n int) string { return keys(mostKeys + n) },
		"line 1: it is nested more than 64":  func(n int) string { return "plugins" + strings.Repeat(".a", deepest-1+n) + " = 1" },
		"line 2: it is nested more than 64": func(n int) string {
			return "[plugins.x]\na = " + strings.Repeat("[", deepest-3+n) + strings.Repeat("]", deepest-3+n)
		},
		"line 3: it is nested more than 64": func(n int) string { return "\n\nplugins = {x = {a" + strings.Repeat(".a", deepest-3+n) + " = 1}}" },
		"plugin x take more than 120 KB": func(n int) string {
			return "plugins.x.a = '" + strings.Repeat("a", largestPluginSettings-len(`{"a":""}`)+n) + "'"
		},
		"a setting cannot be nan or infinite": func(n int) string { return "plugins.x.a = " + []string{"1.5", "nan"}[n] },
	} {
		if _, err := Parse([]byte(sized(0))); err != nil {
			t.Errorf("short of %q: %v", refusal, err)
		}
		if _, err := Parse([]byte(sized(1))); err == nil || !strings.Contains(err.Error(), refusal) {
			t.Errorf("got %v, want %q", err, refusal)
		}
	}
}

func TestTheFileAsPeopleSaveIt(t *testing.T) {
	want, err := Parse([]byte(sample))
	if err != nil || !want.Offline || want.LLM.Unload != "task" || want.Launcher.Idle.Seconds() != 90 {
		t.Fatalf("got %+v, %v", want, err)
	}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sample)
	for name, content := range map[string]string{
		"CRLF":              strings.ReplaceAll(sample, "\n", "\r\n"),
		"CR":                strings.ReplaceAll(sample, "\n", "\r"),
		"a byte-order mark": "\ufeff" + sample,
		"UTF-16":            utf16,
		"no last newline":   strings.TrimSpace(sample),
		"indented":          strings.ReplaceAll(sample, "\n", " \t\n\t"),
		"capitals":          strings.NewReplacer("task", "Task", "[llm]", "[LLM]", "unload", "Unload").Replace(sample),
		"dotted":            "offline=true\nllm.unload='task'\nllm.cpus=[4,5,]\nlauncher={idle='1m30s'}",
	} {
		if got, err := Parse([]byte(content)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s gives %+v, %v", name, got.LLM, err)
		}
	}
}

func TestModelPathsAreAnchored(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("HOME", "/home/someone")
	path := filepath.Join(folder, "config.toml")
	_ = os.WriteFile(path, []byte("llm.model = 'models/a.gguf'\nembed.model = '~/b.gguf'\nstt.model = 'by-name'"), 0o600)
	file, err := Load(path)
	if err != nil || file.LLM.Model != folder+"/models/a.gguf" || file.Embed.Model != "/home/someone/b.gguf" || file.STT.Model != "by-name" {
		t.Errorf("got %q, %q, %q, %v", file.LLM.Model, file.Embed.Model, file.STT.Model, err)
	}
}

func set(t rapid.TB, content, name, value string) string {
	key, err := ParseKey(name)
	if err != nil {
		t.Fatal(err)
	}
	changed, err := Set([]byte(content), key, value)
	if err != nil {
		return err.Error()
	}
	return string(changed)
}

func TestSetLeavesTheRestAlone(t *testing.T) {
	for _, test := range [][4]string{
		{"", "llm.unload", "task", "[llm]\nunload = 'task'\n"},
		{"[llm] # mine\n  idle=\"1s\" # short\n", "llm.idle", "2m", "[llm] # mine\n  idle = '2m' # short\n"},
		{"[llm]\ncpus = [\n 1, # one\n]\n\n[tts]\n", "llm.cpus", "4, 5", "[llm]\ncpus = [4, 5]\n\n[tts]\n"},
		{"[llm]\r\nthreads = 1\r\n\r\n[tts]\r\n", "llm.context", "512", "[llm]\r\nthreads = 1\r\ncontext = 512\r\n\r\n[tts]\r\n"},
		{"[llm]", "offline", "true", "offline = true\n[llm]\n"},
		{"", "Offline", "Yes", "offline = true\n"},
		{"", "LLM.Threads", "2", "[llm]\nthreads = 2\n"},
		{"[llm]", "llm.model", "123", "[llm]\nmodel = '123'\n"},
		{"llm.threads = 1", "llm.context", "512", "llm.threads = 1\nllm.context = 512\n"},
		{"[launcher.limits_mb]\nstt = 1\n", "launcher.idle", "1s", "[launcher.limits_mb]\nstt = 1\n\n[launcher]\nidle = '1s'\n"},
		{"", `plugins.dice."a b"`, "6", "[plugins.dice]\n'a b' = 6\n"},
		{"", "plugins.dice.name", "1\n[llm]", "[plugins.dice]\nname = \"1\\n[llm]\"\n"},
		{"llm = {threads = 1}", "llm.threads", "2", "llm.threads is inside the value of llm: change it with `pipit config edit`"},
	} {
		if got := set(t, test[0], test[1], test[2]); got != test[3] {
			t.Errorf("%q with %s = %q gives %q", test[0], test[1], test[2], got)
		}
	}
}

func TestEveryDefaultCanBeSetAndUnset(t *testing.T) {
	all, err := List(settings.Default(), nil)
	if err != nil || len(all) < 20 {
		t.Fatalf("%d settings, %v", len(all), err)
	}
	content := ""
	for _, setting := range all {
		text, isText := setting.Value.(string)
		if !isText {
			text = Literal(setting.Value)
		}
		content = set(t, content, setting.Key.String(), text)
	}
	file, err := Parse([]byte(content))
	if again, _ := List(file, nil); err != nil || !reflect.DeepEqual(again, all) {
		t.Fatalf("%v in:\n%s", err, content)
	}
	if rest, err := Unset([]byte(sample), Key{"llm"}); err != nil || strings.Contains(string(rest), "llm") || strings.Contains(string(rest), "cpus") || !strings.Contains(string(rest), "90s") {
		t.Errorf("without [llm]: %q, %v", rest, err)
	}
}

func TestTextStaysText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.OneOf(rapid.String(), rapid.StringMatching(`['"\n\\#\[\]=a ]*`)).Draw(t, "text")
		file, err := Parse([]byte(set(t, sample, "llm.model", text)))
		if err != nil || file.LLM.Model != text || file.LLM.Unload != "task" {
			t.Fatalf("got %q, %v", file.LLM.Model, err)
		}
	})
}
