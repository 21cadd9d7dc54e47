package whisper_test

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"pipit/clients/testbed"
	whisperv1 "pipit/proto/pipit/whisper/v1"
	"pipit/proto/rpc"
	"pipit/services/platform/audio"
)

// sox writes a recording, whose path takes the place of OUT.
func sox(t *testing.T, args ...string) string {
	path := filepath.Join(t.TempDir(), "made.wav")
	for i := range args {
		args[i] = strings.Replace(args[i], "OUT", path, 1)
	}
	if output, err := exec.Command(testbed.Program(t, "sox"), append([]string{"-R"}, args...)...).CombinedOutput(); err != nil {
		t.Fatalf("sox: %v: %s", err, output)
	}
	return path
}

func samplesOf(t *testing.T, path string) []byte {
	file, err := audio.Open(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	samples, _ := io.ReadAll(file)
	return samples
}

const sentence = "The train from London is late again."

func TestTheRealModel(t *testing.T) {
	testbed.Model(t, "whisper-base")
	p := testbed.New(t, "offline = true")
	p.Must("up")
	client, speech := whisperv1.NewWhisperServiceClient(p.Conn(rpc.Whisper)), testbed.Speech(t, sentence)

	t.Run("capitals and punctuation, at any rate", func(t *testing.T) {
		if got := p.Must("transcribe", speech, sox(t, speech, "-r", "44100", "OUT"), sox(t, speech, "-r", "8000", "OUT")); got != strings.Repeat(sentence+"\n", 3) {
			t.Errorf("got %q", got)
		}
	})
	t.Run("the words after a repeated phrase are kept", func(t *testing.T) {
		said := strings.Repeat("I am so very sorry, ", 3) + "and I will bring the red folder tomorrow."
		got := p.Must("transcribe", testbed.Speech(t, said))
		if strings.Count(got, "very sorry") != 3 || !strings.Contains(got, "the red folder tomorrow") {
			t.Errorf("got %q", got)
		}
	})
	t.Run("no words for silence or noise", func(t *testing.T) {
		for _, sound := range []string{"trim 0 3", "trim 0 0.01", "synth 3 whitenoise vol 0.002", "synth 4 pinknoise vol 0.1", "synth 1 sine 440 vol 0.3"} {
			if got := p.Must("transcribe", sox(t, strings.Fields("-n -r 16000 -b 16 OUT "+sound)...)); got != "\n" {
				t.Errorf("%s gave %q", sound, got)
			}
		}
	})
	t.Run("a long recording is cut between sentences", func(t *testing.T) {
		other := testbed.Speech(t, "Please bring the red folder to the meeting.")
		got := p.Must("transcribe", sox(t, sox(t, speech, "OUT", "pad", "24.5", "0.5"), other, speech, "OUT"))
		if strings.Count(got, "is late again") != 2 || !strings.Contains(got, "bring the red folder to the meeting") {
			t.Errorf("got %q", got)
		}
	})
	t.Run("the opening is left out, and the true text is rated best", func(t *testing.T) {
		clip := &whisperv1.Clip{Audio: samplesOf(t, testbed.Speech(t, "Computer, call the dentist.")), Opening: "Computer,"}
		heard, err := client.Transcribe(t.Context(), &whisperv1.TranscribeRequest{Clip: clip})
		if err != nil || heard.Text != "call the dentist." || len(heard.Words) != 3 {
			t.Fatalf("%v, %v", heard, err)
		}
		rated, err := client.Rate(t.Context(), &whisperv1.RateRequest{Clip: clip, Texts: []string{"call the doctor.", heard.Text, "call the", heard.Text}})
		if err != nil {
			t.Fatal(err)
		}
		if s := rated.Scores; s[1] < s[0]+3 || s[1] < s[2]+3 || s[1]-s[3] > 0.2 || s[3]-s[1] > 0.2 {
			t.Errorf("the scores are %v", s)
		}
	})
	t.Run("bad clips are refused", func(t *testing.T) {
		for _, clip := range []*whisperv1.Clip{{Audio: make([]byte, 3)}, {Audio: make([]byte, 2*16000*31)}, {Opening: strings.Repeat("a", 201)}} {
			if _, err := client.Transcribe(t.Context(), &whisperv1.TranscribeRequest{Clip: clip}); status.Code(err) != codes.InvalidArgument {
				t.Errorf("%d bytes: %v", len(clip.Audio), err)
			}
		}
	})
}

func TestVoskCarriesOnAlone(t *testing.T) {
	weights, err := os.ReadFile(testbed.Model(t, "whisper-base"))
	damaged := filepath.Join(t.TempDir(), "half.bin")
	if err != nil || os.WriteFile(damaged, weights[:len(weights)/2], 0o600) != nil {
		t.Fatal("the model cannot be copied")
	}
	speech := testbed.Speech(t, "What time is it?")
	for name, config := range map[string]string{
		"switched off":        "[whisper]\nmodel = 'none'",
		"damaged":             "[whisper]\nmodel = '" + damaged + "'",
		"killed for its size": "[launcher.limits_mb]\nwhisper = 1",
	} {
		t.Run(name, func(t *testing.T) {
			p := testbed.New(t, "offline = true\n"+config)
			if got := p.Must("transcribe", speech); got != "what time is it\n" {
				t.Errorf("got %q", got)
			}
		})
	}
}
