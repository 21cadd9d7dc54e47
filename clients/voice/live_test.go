package voice_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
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
	"pipit/services/platform/audio"
	"pipit/services/platform/child"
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
	const microphone = "module-remap-source master=room.monitor source_name=microphone"
	room, err := studio.Open(t.Context(), func(string) []string { return []string{studio.NullSink("room"), microphone} })
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(room.Close)
	// A slow pace, since on a loaded machine the player leaves gaps in the user's words.
	p := testbed.New(t, "[voice]\npatience = 5.0\n")
	phone := p.OnPhone()
	// Vosk does not understand espeak-ng, so what pipit must not obey is said in a voice that it does.
	p.StandIn("espeak-ng", fmt.Sprintf("text=$(cat)\ncase $text in Computer*) exec cat '%s' ;; esac\necho \"$text\" | '%s' \"$@\"",
		script(t, "computer, what time is it", "1"), testbed.Program(t, "espeak-ng")))
	p.Env = append(p.Env, room.Env...)
	play := func(args ...string) {
		t.Helper()
		if output, err := room.Command(t.Context(), "paplay", append(args, "--latency-msec=1000")...).CombinedOutput(); err != nil {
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
	testbed.Eventually(t, "it records", func() bool { return recording(t, room, "pipit") })
	tts := ttsv1.NewTtsServiceClient(p.Conn(rpc.TTS))
	ctx, cancel := context.WithTimeout(t.Context(), 8*time.Minute)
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

	// Its own wake word does not wake it, but the user's cuts it short, though fainter than its voice.
	p.Must("say", "Computer, what time is it?")
	wake, interrupted := script(t, "2", "computer"), make(chan bool, 1)
	go func() {
		response, _ := tts.Speak(ctx, &ttsv1.SpeakRequest{Text: strings.Repeat("Tomorrow will be cloudy with rain in the morning and a fresh wind, ", 40)})
		interrupted <- response.GetInterrupted()
	}()
	awaitSpeaker("Tomorrow")
	play(wake, "--volume=45000")
	so += " wake"
	if await(so); !<-interrupted {
		t.Error("the speech was not stopped")
	}
	play(script(t, "what is the derivative of x squared"))
	so += " heard calculate:done"
	await(so)
	awaitSpeaker("x squared") // the reply's text has x^2
	awaitSpeaker("")

	// A yes to a read-back that was cut short has it said again.
	play(script(t, "computer, call Sam"))
	so += " wake heard make_call:needs_confirmation"
	await(so)
	awaitSpeaker("Call Sam")
	p.Must("listen", "--once")
	play(script(t, "0.5", "yes"))
	so += " wake heard make_call:needs_confirmation"
	await(so)
	if dialled := phone.Get("dialled"); dialled != "" {
		t.Errorf("it dialled %s", dialled)
	}
	awaitSpeaker("Call Sam")
	awaitSpeaker("")
	play(script(t, "0.3", "yes"))
	so += " heard make_call:done"
	await(so)
	awaitSpeaker("dial")
	awaitSpeaker("")

	// The button reaches the loop that is running, which chimes, and a slow answer is announced.
	chimed := awaitSound(t, room)
	p.Must("listen", "--once")
	chimed()
	phone.Fault("termux-battery-status", "hang")
	play(script(t, "how much battery is left"))
	awaitSpeaker("One moment")
	testbed.Eventually(t, "the phone is asked", func() bool { return phone.Release("termux-battery-status") })
	await(so + " wake heard get_battery:failed")
	if result := p.Run("listen"); result.Code != 1 || !strings.Contains(result.Stderr, "listening already") {
		t.Errorf("%+v", result)
	}

	// It does not settle for the speaker's monitor when the microphone goes.
	if err := room.Command(t.Context(), "pactl", "unload-module", "module-remap-source").Run(); err != nil {
		t.Fatal(err)
	}
	testbed.Eventually(t, "it has let go", func() bool { return !recording(t, room, "pipit") })
	if err := room.Command(t.Context(), "pactl", append([]string{"load-module"}, strings.Fields(microphone)...)...).Run(); err != nil {
		t.Fatal(err)
	}
	testbed.Eventually(t, "it records again", func() bool { return recording(t, room, "pipit") })
}

func recording(t *testing.T, room *studio.Studio, client string) bool {
	streams, _ := room.Command(t.Context(), "pactl", "list", "source-outputs").Output()
	return strings.Contains(string(streams), `application.name = "`+client+`"`)
}

// awaitSound starts to record the room, and gives the wait for a sound in it.
func awaitSound(t *testing.T, room *studio.Studio) func() {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	cmd := room.Command(ctx, "parec", "--raw", "--format=s16le", "--latency-msec=50", "--device=microphone", "--client-name=witness")
	samples, _ := cmd.StdoutPipe()
	if err := child.Start(cmd); err != nil {
		t.Fatal(err)
	}
	testbed.Eventually(t, "the room is recorded", func() bool { return recording(t, room, "witness") })
	return func() {
		defer cmd.Wait() //nolint:errcheck // it is killed
		defer cancel()
		for piece := make([]byte, 640); audio.Peak(piece) < 1000; {
			if _, err := io.ReadFull(samples, piece); err != nil {
				t.Fatal("there was no sound")
			}
		}
	}
}
