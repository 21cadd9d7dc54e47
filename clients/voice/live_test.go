package voice_test

import (
	"bufio"
	"context"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"pipit/clients/testbed"
	"pipit/clients/voice"
	"pipit/clients/voice/studio"
	ttsv1 "pipit/proto/pipit/tts/v1"
	"pipit/proto/rpc"
)

// listen runs `pipit listen` until the test ends, and gives the way to its events so far.
func listen(t *testing.T, p *testbed.Pipit) func() []voice.Event {
	cmd := p.Command("listen", "--json")
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	var mu sync.Mutex
	var output strings.Builder
	go func() {
		for lines := bufio.NewScanner(stdout); lines.Scan(); {
			mu.Lock()
			output.WriteString(lines.Text() + "\n")
			mu.Unlock()
		}
	}()
	events := func() []voice.Event {
		mu.Lock()
		defer mu.Unlock()
		return eventsOf(t, output.String())
	}
	t.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		if err := cmd.Wait(); err != nil || t.Failed() {
			t.Errorf("it ended with %v, after %+v", err, events())
		}
	})
	return events
}

// The user and pipit speak into one null sink, which the microphone records: pipit hears all that it says.
func TestWholeLoopThroughPulseAudio(t *testing.T) {
	testbed.Model(t, "vosk-en-us")
	testbed.Program(t, "pulseaudio")
	room, err := studio.Open(t.Context(), func(string) []string {
		return []string{studio.NullSink("room"), "module-remap-source master=room.monitor source_name=microphone"}
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(room.Close)
	// A slow pace, since on a loaded machine the player leaves gaps in the user's words.
	p := testbed.New(t, "[voice]\npatience = 5.0\n")
	p.Env = append(p.Env, room.Env...)
	play := func(path string) {
		t.Helper()
		if output, err := room.Command(t.Context(), "paplay", "--latency-msec=500", path).CombinedOutput(); err != nil {
			t.Fatalf("paplay: %v: %s", err, output)
		}
	}
	events := listen(t, p)
	await := func(want string) {
		t.Helper()
		testbed.Eventually(t, want, func() bool { return len(outline(events())) >= len(want) })
		if got := outline(events()); got != want {
			t.Fatalf("want %s, not %s", want, got)
		}
	}
	testbed.Eventually(t, "it records", func() bool {
		streams, _ := room.Command(t.Context(), "pactl", "list", "source-outputs").Output()
		return strings.Contains(string(streams), `"pipit"`)
	})
	tts := ttsv1.NewTtsServiceClient(p.Conn(rpc.TTS))
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	watch, _ := tts.WatchPlayback(ctx, &ttsv1.WatchPlaybackRequest{})
	awaitSpeaker := func(text string) {
		t.Helper()
		for state, err := range rpc.Receive(watch, nil) {
			if err != nil {
				t.Fatal(err)
			}
			if strings.Contains(state.Text, text) && (text != "") == (state.Text != "") {
				return
			}
		}
	}

	// A question is answered with no wake word, and by the user rather than by its own echo.
	question, answer := script(t, "computer, set a timer"), script(t, "0.3", "ten minutes")
	play(question)
	so := "wake heard set_timer:needs_input"
	await(so)
	awaitSpeaker("long")
	awaitSpeaker("")
	p.Kill(rpc.STT)
	play(answer)
	so += " heard set_timer:done"
	await(so)
	awaitSpeaker("10 minutes")
	awaitSpeaker("")
}
