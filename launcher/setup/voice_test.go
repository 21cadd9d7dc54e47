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
	"pipit/proto/settings"
)

func TestAVoiceIsPulledOnlyWhereItWouldSpeak(t *testing.T) {
	t.Setenv("PIPIT_MODELS", t.TempDir())
	for _, c := range []struct {
		engine, prefix string
		pulled         bool
	}{
		{settings.EngineAuto, "", true},
		{settings.EngineEspeak, "", false},
		{settings.EngineAuto, "/data/data/com.termux/files/usr", false},
		{settings.EnginePiper, "/data/data/com.termux/files/usr", true},
	} {
		t.Setenv("PREFIX", c.prefix)
		file := settings.Default()
		file.TTS.Engine, file.Whisper.Model = c.engine, settings.NoModel
		wanted, err := toPull(t.Context(), file, nil)
		pulled := slices.ContainsFunc(wanted, func(choices []models.Entry) bool { return choices[0].Kind == models.Voice })
		if err != nil || pulled != c.pulled {
			t.Errorf("%+v: %v", c, err)
		}
	}
}

func TestDoctorSaysWhatTheNaturalVoiceLacks(t *testing.T) {
	p, _ := phone(t, "offline = true")
	voice := testbed.Model(t, "piper-ljspeech")
	check := func(name string, state doctor.State, fix string) {
		t.Helper()
		var report struct{ Checks []doctor.Finding }
		result := p.Run("doctor", "--silent", "--json")
		if json.Unmarshal([]byte(result.Stdout), &report) != nil || !slices.ContainsFunc(report.Checks, func(found doctor.Finding) bool {
			return found.Name == name && found.State == state && strings.Contains(found.Fix, fix)
		}) {
			t.Errorf("want %s %s, with %q: %+v", name, state, fix, result)
		}
	}
	if chosen := p.Run("config", "set", "tts.engine", "piper"); !strings.Contains(chosen.Stderr, "pipit models pull") {
		t.Errorf("choosing a voice that is not there: %+v", chosen)
	}
	check("natural voice", doctor.Warning, "pipit models pull")
	p.Must("config", "set", "piper.model", voice)
	check("natural voice", doctor.OK, "")

	broken := filepath.Join(t.TempDir(), "broken.onnx")
	if err := os.WriteFile(broken, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	p.Must("config", "set", "piper.model", broken)
	check("natural voice", doctor.Failed, "pipit config unset piper.model")

	p.Env = append(p.Env, "PREFIX="+filepath.Join(t.TempDir(), "com.termux/files/usr"))
	check("ONNX Runtime", doctor.Failed, "pkg install onnxruntime")
}
