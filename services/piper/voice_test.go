package piper

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pipit/clients/testbed"
)

func voiceFile(t *testing.T) (path string, content []byte) {
	path = testbed.Model(t, "piper-ljspeech")
	if err := StartRuntime(); err != nil {
		testbed.Missing(t, "ONNX Runtime")
	}
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return path, content
}

// With its noise off, a voice says the same thing the same way each time.
func TestWindowsOfTheCutModelSoundLikeTheWholeModel(t *testing.T) {
	path, content := voiceFile(t)
	v, err := load(path)
	if err != nil {
		t.Fatal(err)
	}
	whole, err := newNetwork(content, []string{"input", "input_lengths", "scales"}, "output")
	if err != nil {
		t.Fatal(err)
	}
	for phonemes, firstWindow := range map[string]int{"nˈoʊ.": slowFirstWindow, trialPhonemes + " " + trialPhonemes: fastFirstWindow} {
		v.firstWindow = firstWindow
		ids := v.ids(phonemes)
		want, _, err := whole.run(tensor(ids, 1, len(ids)), tensor([]int64{int64(len(ids))}, 1), tensor([]float32{0, 1, 0}, 3))
		if err != nil {
			t.Fatal(err)
		}
		spoken, err := v.encode(phonemes, 0, 1, 0)
		if err != nil {
			t.Fatal(err)
		}
		var got []float32
		err = v.stream(spoken, func(samples []float32) error {
			got = append(got, samples...)
			return nil
		})
		if err != nil || len(got) != len(want) {
			t.Fatalf("%s: %d samples, not %d: %v", phonemes, len(got), len(want), err)
		}
		for i := range got {
			if math.Abs(float64(got[i]-want[i])) > 1e-3 {
				t.Fatalf("%s: sample %d is %v, not %v", phonemes, i, got[i], want[i])
			}
		}
	}
}

func TestAnUnusableVoiceIsRefusedWithItsCause(t *testing.T) {
	path, content := voiceFile(t)
	about, err := os.ReadFile(path + ".json")
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		model             []byte
		description, want string
	}{
		"empty":          {nil, string(about), "not a whole Piper voice"},
		"cut short":      {content[:1<<20], string(about), "not a whole Piper voice"},
		"a web page":     {[]byte("<html>Not found</html>"), string(about), "not a whole Piper voice"},
		"no description": {nil, "", "needs its .onnx.json"},
		"a low voice":    {nil, `{"audio": {"sample_rate": 16000}}`, "take a medium or high voice"},
		"many speakers":  {nil, `{"audio": {"sample_rate": 22050}, "num_speakers": 4, "espeak": {"voice": "en"}}`, "4 speakers"},
		"no accent":      {nil, `{"audio": {"sample_rate": 22050}}`, "espeak-ng's phonemes"},
	} {
		file := filepath.Join(t.TempDir(), "voice.onnx")
		err := os.WriteFile(file, c.model, 0o600)
		if err == nil && c.description != "" {
			err = os.WriteFile(file+".json", []byte(c.description), 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
		if _, err := Check(file); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: %v", name, err)
		}
	}
}
