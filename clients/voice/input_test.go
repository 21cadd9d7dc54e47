package voice_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"pipit/clients/testbed"
	"pipit/clients/voice"
)

// script makes a recording of texts, with a pause for each part that is a number of seconds.
// A text that begins with "~" is said faintly.
func script(t *testing.T, parts ...string) string {
	t.Helper()
	sox := func(args ...string) {
		if output, err := exec.Command(testbed.Program(t, "sox"), append([]string{"-R"}, args...)...).CombinedOutput(); err != nil {
			t.Fatalf("sox: %v: %s", err, output)
		}
	}
	folder := t.TempDir()
	var pieces []string
	for i, part := range append([]string{"0.6"}, parts...) {
		piece := filepath.Join(folder, strconv.Itoa(i)+".wav")
		if _, err := strconv.ParseFloat(part, 64); err == nil {
			sox("-n", "-r", "16000", "-b", "16", piece, "synth", part, "pinknoise", "vol", "0.0005")
		} else {
			text, faint := strings.CutPrefix(part, "~")
			sox(testbed.Speech(t, text), piece, "reverse", "silence", "1", "0.01", "0.3%", "reverse", "vol", map[bool]string{false: "1", true: "0.03"}[faint])
		}
		pieces = append(pieces, piece)
	}
	whole := filepath.Join(folder, "whole.wav")
	sox(append(pieces, whole)...)
	return whole
}

func eventsOf(t *testing.T, output string) (events []voice.Event) {
	t.Helper()
	for line := range strings.Lines(output) {
		var event voice.Event
		if err := json.Unmarshal([]byte(line), &event); err != nil {
			t.Fatalf("%q: %v", line, err)
		}
		events = append(events, event)
	}
	return events
}

// outline is the events in short, like "wake heard get_time:done".
func outline(events []voice.Event) string {
	var words []string
	for _, event := range events {
		if event.Event != "reply" {
			words = append(words, event.Event)
		} else if len(event.Steps) == 0 {
			words = append(words, ":"+event.Status)
		} else {
			words = append(words, event.Steps[0].Action+":"+event.Status)
		}
	}
	return strings.Join(words, " ")
}

func TestRecordings(t *testing.T) {
	testbed.Model(t, "whisper-base")
	testbed.Model(t, "vosk-en-us")
	p := testbed.New(t, "offline = true")
	phone := p.OnPhone()
	phone.Set("contacts", `[{"name": "Sam", "number": "5550100"}, {"name": "Priya", "number": "5550101"}]`)
	hear := func(t *testing.T, want, path string, flags ...string) []voice.Event {
		t.Helper()
		events := eventsOf(t, p.Must(append([]string{"listen", "--json", "--input", path}, flags...)...))
		if outline(events) != want {
			t.Fatalf("want %s, not %s: %+v", want, outline(events), events)
		}
		return events
	}
	sent := func() int { return len(phone.Calls("termux-sms-send")) }
	const message = "computer, text Sam that the computer is on the table"

	t.Run("one breath, ended early, and nothing without the wake word", func(t *testing.T) {
		path := script(t, "computer set a timer for thirty seconds", "2")
		events := hear(t, "wake heard set_timer:done", path)
		info, _ := os.Stat(path)
		if pause := events[1].At - (float64(info.Size())/32000 - 2); events[2].Steps[0].Params["seconds"] != 30.0 || pause > 0.3 {
			t.Errorf("after a pause of %.2f s: %+v", pause, events)
		}
		hear(t, "", script(t, "the commuter train is late and I left my old computer at home. What time is it?", "1"))
	})
	t.Run("it waits after and", func(t *testing.T) {
		events := hear(t, "wake heard set_timer:done", script(t, "computer", "1", "set a timer for five minutes and", "1.2", "twenty seconds"))
		if events[2].Steps[0].Params["seconds"] != 320.0 {
			t.Errorf("%+v", events)
		}
	})
	t.Run("dictation survives a pause, and a read-back needs no wake word", func(t *testing.T) {
		events := hear(t, "wake heard send_sms:needs_confirmation heard send_sms:done", script(t, message, "0.6", "near the door", "2", "yes", "1"))
		if !regexp.MustCompile(`^Text Sam that the computer is on the table.? [Nn]ear the door\.$`).MatchString(events[1].Text) || sent() != 1 {
			t.Errorf("%d sent: %+v", sent(), events)
		}
	})
	t.Run("a yes from across the house sends nothing", func(t *testing.T) {
		before := sent()
		events := eventsOf(t, p.Must("listen", "--json", "--input", script(t, message, "3", "~yes", "2", "~yes", "2")))
		if len(events) != 7 || !strings.Contains(events[4].Text, "yes or a no") || sent() != before {
			t.Errorf("%d sent: %+v", sent()-before, events)
		}
	})
	t.Run("a yes means only what this run has read back", func(t *testing.T) {
		before := sent()
		hear(t, "wake heard send_sms:needs_confirmation", script(t, message, "2"))
		p.Run("ask", "text Sam that I am late")
		events := hear(t, "wake heard chat:done", script(t, "computer", "1", "yes", "2"))
		if sent() != before || events[2].Source != "none" {
			t.Errorf("%d sent: %+v", sent()-before, events)
		}
	})
	t.Run("names that free recognition mishears", func(t *testing.T) {
		path := script(t, "computer, call Priya", "2", "no", "2", "computer, open Firefox", "1")
		events := hear(t, "wake heard make_call:needs_confirmation heard chat:done wake heard open_app:done", path)
		if events[1].Text != "call priya" || events[6].Text != "open firefox" { // unaided, "called priya" and "fire at fox"
			t.Errorf("%+v", events)
		}
	})
	t.Run("a wake word with no request lapses", func(t *testing.T) {
		hear(t, "wake wake", script(t, "computer", "1.5", "computer", "7", "what time is it"))
	})
	t.Run("a request of over a minute does nothing", func(t *testing.T) {
		path := script(t, "computer, remind me at five to "+strings.Repeat("water the garden and feed the hens and sweep the yard and ", 22), "1")
		if events := hear(t, "wake heard :failed", path); !strings.Contains(events[2].Text, "at most a minute") {
			t.Errorf("%+v", events)
		}
	})
	t.Run("another wake word, and none", func(t *testing.T) {
		hear(t, "wake heard get_time:done", script(t, "computer", "1", "hey Jarvis, what time is it"), "--wake", "Hey, Jarvis")
		hear(t, "wake heard get_time:done", script(t, "what time is it", "1", "what time is it"), "--once")
		if result := p.Run("listen", "check-wake", "hey", "qqzx"); result.Code != 2 || !strings.Contains(result.Stderr, `"qqzx"`) {
			t.Errorf("%+v", result)
		}
	})
}
