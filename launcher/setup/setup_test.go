package setup

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pipit/clients/testbed"
	"pipit/launcher/doctor"
	"pipit/models"
)

// phone has every command that set-up tries. A script may be replaced before the first command.
func phone(t *testing.T, config string) (p *testbed.Pipit, script func(name, body string)) {
	t.Parallel()
	p, folder := testbed.New(t, config), t.TempDir()
	p.Env = append(p.Env, "PATH="+folder+":"+os.Getenv("PATH"), "HOME="+folder, "PIPIT_MODELS="+t.TempDir())
	script = func(name, body string) {
		if err := os.WriteFile(filepath.Join(folder, name), []byte("#!/bin/sh\necho \"$*\" >>\"$0.calls\"\n"+body+"\n"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	for _, name := range []string{"termux-wake-lock", "termux-job-scheduler", "am", "termux-contact-list", "termux-sms-list", "termux-location", "pulseaudio"} {
		script(name, "")
	}
	script("termux-battery-status", `echo '{"percentage": 80}'`)
	script("cmd", "echo package:com.termux; echo package:com.termux.boot")
	script("getprop", `case $1 in *sdk) echo 33 ;; *abi) echo arm64-v8a ;; esac`)
	return p, script
}

func TestSetupStopsBeforeAnyDownloadWherePipitCannotRun(t *testing.T) {
	for want, spoil := range map[string]func(*testbed.Pipit, func(string, string)){
		"F-Droid": func(p *testbed.Pipit, _ func(string, string)) {
			p.Env = append(p.Env, "TERMUX_VERSION=googleplay.2026.06.21")
		},
		"32-bit": func(_ *testbed.Pipit, script func(string, string)) { script("getprop", "echo armeabi-v7a") },
	} {
		t.Run(want, func(t *testing.T) {
			p, script := phone(t, "offline = true")
			spoil(p, script)
			if result := p.Run("setup"); result.Code != 1 || !strings.Contains(result.Stdout, want) || strings.Contains(result.Stdout+result.Stderr, "model") {
				t.Errorf("got %+v", result)
			}
		})
	}
}

func TestSetupCarriesOnWhereItStopped(t *testing.T) {
	p, script := phone(t, "offline = true")
	script("termux-sms-list", `echo '{"error": "grant android.permission.READ_SMS"}'`)
	first := p.Run("setup", "--home", "São Paulo", "--boot")
	if first.Code != 1 || !strings.Contains(first.Stdout, "Permissions > SMS") || !strings.Contains(first.Stderr, "not yet in order: permissions, models") {
		t.Errorf("got %+v", first)
	}
	if p.Must("config", "get", "weather.home") != "São Paulo\n" || !strings.HasPrefix(p.Must("boot", "status"), "enabled") {
		t.Error("the later steps did not run")
	}
	if err := os.Mkdir(filepath.Join(filepath.Dir(strings.TrimSpace(strings.TrimPrefix(p.Must("boot", "status"), "enabled:"))), "old"), 0o700); err != nil {
		t.Fatal(err)
	}
	if found := p.Run("doctor", "--silent").Stdout; !strings.Contains(found, "boot/old elsewhere") {
		t.Errorf("a folder among the boot scripts is not found: %s", found)
	}
	script("termux-sms-list", "echo []")
	if second := p.Run("setup"); !strings.Contains(second.Stdout, "SMS permission: granted") || !strings.Contains(second.Stderr, "not yet in order: models") {
		t.Errorf("got %+v", second)
	}
	if third := p.Run("setup"); strings.Contains(third.Stdout, "SMS permission") {
		t.Errorf("a finished step was repeated: %+v", third)
	}
}

func TestModelsAreSizedToTheMemory(t *testing.T) {
	chat := slices.DeleteFunc(slices.Clone(models.Catalogue()), func(e models.Entry) bool { return e.Kind != models.Chat || e.ByNameOnly })
	for total, want := range map[int64]string{2800e6: "qwen3.5-0.8b", 1850e6: "smollm2-360m", 900e6: "smollm2-135m", 100e6: "smollm2-135m"} {
		if got := sizedTo(chat, total/3)[0].Name; got != want {
			t.Errorf("%d MB get %s", total/1e6, got)
		}
	}
}

func TestDoctorGivesEachFailureItsFix(t *testing.T) {
	p, script := phone(t, "")
	script("termux-battery-status", "exit 0")
	script("termux-contact-list", `echo '{"error": "grant android.permission.READ_CONTACTS"}'`)
	script("am", "echo 'Error: no such permission' >&2; exit 1")
	script("cmd", "echo package:com.termux")
	result := p.Run("doctor", "--json")
	var report struct{ Checks []doctor.Finding }
	if err := json.Unmarshal([]byte(result.Stdout), &report); err != nil || result.Code != 1 {
		t.Fatalf("got %+v", result)
	}
	fixes := map[string]string{
		"Vosk": "", "config": "", "SMS permission": "", "chat model": "pipit models pull", "Termux:API": "install the Termux:API app",
		"Termux:Boot": "install the Termux:Boot app", "Contacts permission": "Permissions > Contacts", "Display over other apps": "Special app access",
		"child-process killer": "settings_enable_monitor_phantom_procs false", "boot": "pipit boot enable", "microphone": "Permissions > Microphone", "speaker": "pulseaudio --start",
	}
	for _, check := range report.Checks {
		if want := fixes[check.Name]; !strings.Contains(check.Fix, want) || (check.State == doctor.OK) != (check.Fix == "") {
			t.Errorf("got %+v", check)
		} else if _, listed := fixes[check.Name]; listed && want == "" && check.State != doctor.OK {
			t.Errorf("got %+v", check)
		}
		delete(fixes, check.Name)
	}
	if len(fixes) > 0 {
		t.Errorf("not checked: %v", fixes)
	}
}

func TestConfigChangesAreCheckedAndApplied(t *testing.T) {
	p, script := phone(t, "# mine\n")
	p.Must("tool", "list")
	p.Must("config", "set", "launcher.limits_mb.tools", "250")
	if p.Must("tool", "list"); p.Service("tools").LimitBytes != 250e6 {
		t.Errorf("tools is %v", p.Service("tools"))
	}
	before, _ := os.ReadFile(p.Home.ConfigFile)
	for _, args := range [][]string{{"set", "llm.unload", "soon"}, {"set", "llm.threads", "-1"}, {"set", "llm.nothing", "1"}, {"set", "llm", "1"}, {"get", "a b"}} {
		if result := p.Run(append([]string{"config"}, args...)...); result.Code != 2 || !strings.Contains(result.Stderr, args[1]) {
			t.Errorf("%v gives %+v", args, result)
		}
	}
	p.Env = append(p.Env, "VISUAL=write --wait")
	script("write", `printf '[llm]\ncontext = 1\n' >>"$2"`)
	refused := p.Run("config", "edit")
	if after, _ := os.ReadFile(p.Home.ConfigFile); refused.Code != 1 || !strings.Contains(refused.Stderr, "llm.context must be") || string(after) != string(before) {
		t.Errorf("got %+v, and %q", refused, after)
	}
	script("write", `sed -i 's/context = 1/context = 1024/' "$2"`)
	if p.Must("config", "edit"); p.Must("config", "get", "llm.context") != "1024\n" || !strings.Contains(p.Must("config", "get", "launcher"), "launcher.limits_mb.tools = 250\n") {
		t.Error("the draft was not carried on with")
	}
}
