package tts_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pipit/clients/testbed"
	ttsv1 "pipit/proto/pipit/tts/v1"
	"pipit/proto/rpc"
)

// recorded has a text said into a file, and gives its path and content.
func recorded(t *testing.T, p *testbed.Pipit, text string) (path string, wav []byte) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "said.wav")
	p.Must("say", "--speak-to", path, "--", text)
	wav, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return path, wav
}

func naturalHome(t *testing.T, config string) *testbed.Pipit {
	testbed.Program(t, "espeak-ng")
	testbed.Model(t, "piper-ljspeech")
	return testbed.New(t, "offline = true\n"+config)
}

// Vosk is the judge because it cannot understand espeak-ng.
func TestTheDefaultVoiceIsUnderstood(t *testing.T) {
	testbed.Model(t, "vosk-en-us")
	p := naturalHome(t, "whisper.model = 'none'")
	path, _ := recorded(t, p, "Tomorrow will be cloudy, with rain in the morning. Your shopping list has 12 items. Shall I send the message to your brother?")
	heard, missed := p.Must("transcribe", path), 0
	for word := range strings.FieldsSeq("tomorrow cloudy rain morning shopping list twelve items send message brother") {
		if !strings.Contains(heard, word) {
			missed++
		}
	}
	if missed > 2 { // the voice varies from one saying to the next
		t.Errorf("it was heard as %q", heard)
	}
}

func TestEspeakSpeaksUntilTheVoiceIsLoadedAndWhenItIsShed(t *testing.T) {
	testbed.Model(t, "piper-ljspeech")
	const config = "offline = true\ntts.engine = 'piper'\n"
	p, phone, tts := speakerPhone(t, config)
	played := func(text string) string {
		t.Helper()
		phone.Set("played", "")
		if _, err := tts.Speak(t.Context(), &ttsv1.SpeakRequest{Text: text}); err != nil {
			t.Fatal(err)
		}
		return phone.Get("played")
	}
	long := strings.Repeat("This is too long to be kept, ", 3) + "so it is made again."
	plain := played(long)
	recorded(t, p, "Ready.") // waits for the voice
	if natural := played(long); plain == "" || natural == "" || natural == plain {
		t.Fatalf("espeak-ng played %d bytes, and the voice %d", len(plain), len(natural))
	}
	phrase := played("Your timer is set.")

	p.Configure(config + "launcher.budget_mb = 100\n")
	if err := p.Reload(t.Context()); err != nil {
		t.Fatal(err)
	}
	testbed.Eventually(t, "the voice is shed", func() bool { return p.Saw("MEMORY SHED") && p.Service(rpc.Piper).Pid == 0 })
	if played(long) != plain {
		t.Error("espeak-ng did not take over")
	}
	if played("Your timer is set.") != phrase {
		t.Error("the phrase was not kept")
	}
}

func TestEspeakFinishesASpeechWhoseVoiceIsKilled(t *testing.T) {
	p := naturalHome(t, "")
	p.Must("up")
	// More than gRPC buffers, so the voice is still at work when it is killed.
	text := strings.Repeat("This sentence is one of very many, and it is far too long to be kept among the short phrases. ", 60)
	stream, err := ttsv1.NewTtsServiceClient(p.Conn(rpc.TTS)).Synthesize(t.Context(), &ttsv1.SynthesizeRequest{Text: text})
	length := 0
	for chunk, err := range rpc.Receive(stream, err) {
		if err != nil {
			t.Fatal(err)
		}
		if length == 0 {
			p.Kill(rpc.Piper)
		}
		length += len(chunk.Audio)
	}
	if seconds := length / 2 / 22050; seconds < 60*4 || !p.Saw("SPEECH FALLBACK") {
		t.Errorf("%d s were said; the events are %v", seconds, p.Events())
	}
	if p.Service(rpc.Piper).Pid != 0 {
		t.Error("the voice was started again at once, as it must not be after it is shed")
	}
}

func TestEspeakSpeaksWhereItIsChosenOrTheVoiceIsBroken(t *testing.T) {
	_, want := recorded(t, naturalHome(t, "tts.engine = 'espeak'"), "Hello there.")
	broken := filepath.Join(t.TempDir(), "broken.onnx")
	if err := os.WriteFile(broken, []byte("not a voice"), 0o600); err != nil {
		t.Fatal(err)
	}
	chosen, onPhone, damaged := naturalHome(t, "tts.voice = 'en-us'"), naturalHome(t, ""), naturalHome(t, fmt.Sprintf("piper.model = %q", broken))
	onPhone.OnPhone()
	for name, p := range map[string]*testbed.Pipit{"its voice is named": chosen, "on a phone": onPhone, "the voice is broken": damaged} {
		if _, got := recorded(t, p, "Hello there."); !bytes.Equal(got, want) {
			t.Errorf("%s: espeak-ng did not speak", name)
		}
	}
	if !damaged.Saw("SPEECH FALLBACK") {
		t.Error("no event says that the voice is broken")
	}
}
