package settings

// STT is the [stt] section.
type STT struct {
	// Model is an installed model's name or a Vosk folder; empty takes the best one installed.
	Model string `toml:"model"`

	Active Model `toml:"-"`
}

// TTS is the [tts] section.
type TTS struct {
	Voice string `toml:"voice"`
	// Rate is in words a minute.
	Rate int `toml:"rate" range:"80 450"`
}

func defaultTTS() TTS { return TTS{Voice: "en-us", Rate: 165} }

func defaultSTT() STT { return STT{} }
