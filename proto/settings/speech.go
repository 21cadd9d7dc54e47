package settings

import (
	"fmt"
	"strings"
	"time"
)

// STT is the [stt] section.
type STT struct {
	// Model is an installed model's name or a Vosk folder; empty takes the best one installed.
	Model string `toml:"model"`

	Active Model `toml:"-"`
}

// The speech engines.
const (
	EngineAuto    = "auto"
	EnginePiper   = "piper"
	EngineEspeak  = "espeak"
	EngineAndroid = "android"
)

// TTS is the [tts] section.
type TTS struct {
	// Engine is tried first; another stands in when it fails. See WantsPiper for "auto".
	Engine string `toml:"engine" choices:"auto piper espeak android"`
	// Voice is espeak-ng's. Android's is chosen in its own settings.
	Voice string `toml:"voice"`
	// Rate is in words a minute.
	Rate int `toml:"rate" range:"80 450"`
	// QuietHours hold back unprompted speech.
	QuietHours Hours `toml:"quiet_hours"`

	// VoiceIsSet says that the file names a Voice.
	VoiceIsSet bool `toml:"-"`
	// Natural is the voice of the piper service, if that is wanted and installed.
	Natural Model `toml:"-"`
}

func defaultTTS() TTS { return TTS{Engine: EngineAuto, Voice: "en-us", Rate: 165} }

// WantsPiper reports whether the natural voice is to speak. Left to itself it does, except on a
// phone, where memory is scarce, and for someone who has picked one of espeak-ng's voices.
func (t TTS) WantsPiper(onPhone bool) bool {
	return t.Engine == EnginePiper || t.Engine == EngineAuto && !onPhone && !t.VoiceIsSet
}

// Piper is the [piper] section.
type Piper struct {
	// Model is an installed voice's name or an .onnx file; empty takes the best one installed.
	Model string `toml:"model"`

	Active Model `toml:"-"`
}

// Hours is a part of every day, written like "22:00-07:00". Empty is never.
type Hours string

// UnmarshalText implements encoding.TextUnmarshaler.
func (h *Hours) UnmarshalText(text []byte) error {
	*h = Hours(text)
	if from, until := h.bounds(); *h != "" && (from < 0 || until < 0 || from == until) {
		return fmt.Errorf(`%q is not a part of the day: write it like "22:00-07:00"`, text)
	}
	return nil
}

// Contain reports whether the clock, in that time's own zone, is within the hours.
func (h Hours) Contain(at time.Time) bool {
	from, until := h.bounds()
	minute := 60*at.Hour() + at.Minute()
	if from <= until {
		return from <= minute && minute < until
	}
	return from <= minute || minute < until
}

// bounds are minutes after midnight, or -1.
func (h Hours) bounds() (from, until int) {
	first, second, _ := strings.Cut(strings.NewReplacer(" ", "", "–", "-", "to", "-", "24:00", "0:00").Replace(strings.ToLower(string(h))), "-")
	minute := func(clock string) int {
		for _, layout := range []string{"15:04", "3:04pm", "3pm"} {
			if at, err := time.Parse(layout, clock); err == nil {
				return 60*at.Hour() + at.Minute()
			}
		}
		return -1
	}
	return minute(first), minute(second)
}
