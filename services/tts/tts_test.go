package tts_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"pipit/clients/testbed"
	ttsv1 "pipit/proto/pipit/tts/v1"
	"pipit/proto/rpc"
)

// speakerPhone starts pipit on a phone whose player writes to the file "played",
// or runs what the file "player" holds instead.
func speakerPhone(t *testing.T, config string) (*testbed.Pipit, *testbed.Phone, ttsv1.TtsServiceClient) {
	testbed.Program(t, "espeak-ng")
	p := testbed.New(t, config)
	phone := p.OnPhone()
	p.StandIn("pacat", `if [ -s "$PHONE/player" ]; then . "$PHONE/player"; fi; cat >>"$PHONE/played"`)
	p.StandIn("aplay", "exit 1")
	p.StandIn("pactl", `if [ "$1" = list ]; then cat "$PHONE/sinks"; else exit 1; fi`)
	p.Env = append(p.Env, "TZ=UTC")
	p.Must("up")
	return p, phone, ttsv1.NewTtsServiceClient(p.Conn(rpc.TTS))
}

func TestMuteAndQuietHoursHoldBackOnlyUnpromptedSpeech(t *testing.T) {
	p, phone, tts := speakerPhone(t, "")
	check := func(when string, heldBack bool) {
		t.Helper()
		for priority := range ttsv1.Priority_name {
			phone.Set("played", "")
			response, err := tts.Speak(t.Context(), &ttsv1.SpeakRequest{Text: "Hello.", Priority: ttsv1.Priority(priority)})
			want := heldBack && ttsv1.Priority(priority) == ttsv1.Priority_PRIORITY_UNPROMPTED
			if err != nil || response.HeldBack != want || (phone.Get("played") == "") != want {
				t.Errorf("%s, %v: %v, %v", when, ttsv1.Priority(priority), response, err)
			}
		}
	}
	p.Must("mute")
	p.Kill(rpc.TTS)
	if state := p.Must("mute", "status"); !strings.HasPrefix(state, "muted") {
		t.Errorf("after a kill: %s", state)
	}
	check("muted", true)
	p.Must("mute", "off")
	check("not muted", false)
	now := time.Now().UTC()
	for _, from := range []time.Duration{-time.Hour, time.Hour} {
		p.Configure(fmt.Sprintf("[tts]\nquiet_hours = '%s-%s'\n", now.Add(from).Format("15:04"), now.Add(from+2*time.Hour).Format("15:04")))
		if err := p.Reload(t.Context()); err != nil {
			t.Fatal(err)
		}
		p.Must("mute", "status") // waits for the new process
		check(fmt.Sprint("quiet from ", from), from < 0)
	}
}

func TestStopEndsTheWholeSpeechAndWatchersSeeIt(t *testing.T) {
	p, phone, tts := speakerPhone(t, "")
	phone.Set("player", "sleep 600")
	watch, _ := tts.WatchPlayback(t.Context(), &ttsv1.WatchPlaybackRequest{})
	await := func(speaking bool) {
		for state, err := range rpc.Receive(watch, nil) {
			if err != nil {
				t.Fatal(err)
			}
			if (state.Text != "") == speaking {
				return
			}
		}
	}
	ended := make(chan testbed.Result)
	go func() { ended <- p.Run("say", strings.Repeat("This is one of many sentences. ", 30)) }()
	await(true)
	if _, err := tts.Stop(t.Context(), &ttsv1.StopRequest{}); err != nil {
		t.Fatal(err)
	}
	if await(false); (<-ended).Code != 0 || phone.Get("spoken") != "" {
		t.Error("the speech went on")
	}
}

func TestEachEngineStandsInForTheOther(t *testing.T) {
	for name, c := range map[string]struct {
		engine, file, content string
		android               bool
	}{
		"android chosen":  {"android", "unused", "", true},
		"android failing": {"android", "termux-tts-speak.fault", "api_error", false},
		"player failing":  {"espeak", "player", "exit 1", true},
		"no real output":  {"espeak", "sinks", "0\tauto_null\tmodule-null-sink.c\n", true},
	} {
		t.Run(name, func(t *testing.T) {
			p, phone, _ := speakerPhone(t, "[tts]\nengine = '"+c.engine+"'\n")
			phone.Set(c.file, c.content)
			p.Must("say", "--", `-h \c it is 5°C.`)
			if spoken := phone.Get("spoken"); strings.HasSuffix(spoken, "\\c it is 5 degrees Celsius.\n") != c.android || (phone.Get("played") == "") != c.android {
				t.Errorf("Android said %q, and %d bytes were played", spoken, len(phone.Get("played")))
			}
			phone.Set("player", "echo no server >&2; exit 1")
			phone.Fault("termux-tts-speak", "api_error")
			if result := p.Run("say", "Hello."); result.Code != 1 || !strings.Contains(result.Stderr, "termux-tts-speak failed") {
				t.Errorf("with both failing: %+v", result)
			}
		})
	}
}

func TestTextStaysText(t *testing.T) {
	p, phone, tts := speakerPhone(t, "")
	played := func(text string) string {
		phone.Set("played", "")
		if _, err := tts.Prepare(t.Context(), &ttsv1.PrepareRequest{}); err != nil {
			t.Fatal(err)
		}
		p.Must("say", "--", text)
		return phone.Get("played")
	}
	for tricky, plain := range map[string]string{"[[hello]]": "hello", "\x01400S hello": "400S hello"} {
		if audio := played(tricky); audio == "" || audio != played(plain) {
			t.Errorf("%q does not sound like %q", tricky, plain)
		}
	}
	if played("--version") == "" {
		t.Error("text was taken for an option")
	}
}

func TestTheLongestTextBeginsAtOnceAndALongerIsRefused(t *testing.T) {
	_, _, tts := speakerPhone(t, "")
	longest := strings.Repeat("It is on now so. ", 4096)[:64<<10]
	for text, refusal := range map[string]string{longest: "", longest + "x": "at most 65536"} {
		ctx, cancel := context.WithCancel(t.Context())
		stream, _ := tts.Synthesize(ctx, &ttsv1.SynthesizeRequest{Text: text})
		if _, err := stream.Recv(); (err == nil) != (refusal == "") || err != nil && !strings.Contains(err.Error(), refusal) {
			t.Errorf("%d bytes: %v", len(text), err)
		}
		cancel()
	}
}
