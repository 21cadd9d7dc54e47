package voice_test

import (
	"strings"
	"testing"

	"pipit/clients/testbed"
	"pipit/clients/voice/studio"
	ttsv1 "pipit/proto/pipit/tts/v1"
	"pipit/proto/rpc"
)

func TestARingWaitsForTheEndOfARequest(t *testing.T) {
	testbed.Model(t, "vosk-en-us")
	testbed.Program(t, "pulseaudio")
	room, err := studio.Open(t.Context(), func(string) []string {
		return []string{studio.NullSink("room"), "module-remap-source master=room.monitor source_name=microphone"}
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(room.Close)
	p := testbed.New(t, "offline = true\n[voice]\npatience = 5.0\n")
	p.Env = append(p.Env, room.Env...)
	request := script(t, "computer", "1.5", "set an alarm for seven thirty p m on Friday")
	events := listen(t, p)
	testbed.Eventually(t, "it records", func() bool { return recording(t, room, "pipit") })
	player := room.Command(t.Context(), "paplay", request, "--latency-msec=1000")
	if err := player.Start(); err != nil {
		t.Fatal(err)
	}
	defer player.Wait() //nolint:errcheck // the events tell

	// The chime follows the wake by less than the pause, so by its end the hold has been asked for.
	testbed.Eventually(t, "it wakes", func() bool { return len(events()) > 0 })
	tts := ttsv1.NewTtsServiceClient(p.Conn(rpc.TTS))
	_, _ = tts.Chime(t.Context(), &ttsv1.ChimeRequest{})
	rung, err := tts.Speak(t.Context(), &ttsv1.SpeakRequest{Text: "Your timer for three minutes has finished.", Priority: ttsv1.Priority_PRIORITY_ALARM})
	if err != nil || rung.Interrupted || len(events()) < 2 {
		t.Fatalf("it rang (%v, %v) after %+v", rung, err, events())
	}
	testbed.Eventually(t, "it replies", func() bool { return len(events()) == 3 })
	if reply := events()[2]; !strings.Contains(reply.Text, "7:30 PM") || !strings.Contains(strings.ToLower(events()[1].Text), "friday") {
		t.Errorf("%+v", events())
	}
}
