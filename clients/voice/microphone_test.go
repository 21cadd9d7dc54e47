package voice_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pipit/clients/testbed"
)

// recordingPhone has a PulseAudio with no microphone until its module is loaded.
// Its recorder runs what the phone's file "recorder" holds.
func recordingPhone(t *testing.T, config string) (*testbed.Pipit, *testbed.Phone) {
	testbed.Model(t, "vosk-en-us")
	p := testbed.New(t, config)
	phone := p.OnPhone()
	for program, body := range map[string]string{
		"parec":   `. "$PHONE/recorder"`,
		"arecord": "exit 1",
		"pactl": `case $1 in
list) echo '0 speaker.monitor sink'; cat "$PHONE/sources" 2>/dev/null || true ;;
load-module) echo "1 ${3#source_name=} $2" >"$PHONE/sources" ;;
unload-module) rm "$PHONE/sources" ;;
esac`,
	} {
		p.StandIn(program, `echo "$*" >>"$PHONE/`+program+".calls\"\n"+body)
	}
	return p, phone
}

func TestBackgroundLoopRecoversItsRecorderAndSaysWhy(t *testing.T) {
	for fault, reason := range map[string]string{"echo Connection terminated >&2; exit 1": "Connection terminated", "head -c 170000 /dev/zero; sleep 600": "only silence"} {
		t.Run(reason, func(t *testing.T) {
			p, phone := recordingPhone(t, "[voice]\nlisten = true\n")
			phone.Set("recorder", fault)
			if strings.Contains(fault, "exit") {
				p.Configure("")
				if result := p.Run("listen", "check-microphone"); result.Code != 1 || !strings.Contains(result.Stderr, reason) {
					t.Errorf("%+v", result)
				}
				p.Must("down")
				p.Configure("[voice]\nlisten = true\n")
			}
			p.Must("up")
			testbed.Eventually(t, "the user is told", func() bool { return strings.Contains(phone.Get("notified"), reason) })
			phone.Set("recorder", "tail -c +45 '"+script(t, "computer, what time is it", "2")+"'; while head -c 3200 /dev/urandom | tr '\\002-\\377' '\\000'; do sleep 0.1; done")
			testbed.Eventually(t, "the reply is shown", func() bool { return strings.Contains(phone.Get("notified"), "It is ") })
			if calls := phone.Calls("parec"); !strings.Contains(calls[0], "--device=pipit_microphone") || !p.Saw("VOICE FAILURE", "VOICE RESTORED", "WAKE") {
				t.Errorf("%q, %v", calls, p.Events())
			}
			if log, _ := os.ReadFile(filepath.Join(p.Home.Logs, "pipit.log")); strings.Contains(string(log), "what time") {
				t.Error("the log holds what was said")
			}
		})
	}
}

func TestShortcutIsAScriptThatPushesToTalk(t *testing.T) {
	p, phone := recordingPhone(t, "")
	home := t.TempDir()
	p.Env = append(p.Env, "PIPIT_MODELS="+filepath.Dir(filepath.Dir(testbed.Model(t, "vosk-en-us"))), "HOME="+home)
	p.Must("listen", "shortcut")
	phone.Set("recorder", "tail -c +45 '"+script(t, "what time is it", "1")+"'; while head -c 3200 /dev/zero; do sleep 0.1; done")
	cmd := p.Command()
	cmd.Path = filepath.Join(home, ".shortcuts", "tasks", "Talk to pipit")
	if output, err := cmd.CombinedOutput(); err != nil || !strings.Contains(phone.Get("notified"), "It is ") {
		t.Errorf("%v: %s", err, output)
	}
}
