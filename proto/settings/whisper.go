package settings

// NoModel, as the dictation model, leaves all hearing to Vosk.
const NoModel = "none"

// Whisper is the [whisper] section.
type Whisper struct {
	// Model is an installed model's name, a whisper.cpp file or NoModel; empty takes the best one installed.
	Model string `toml:"model"`

	Active Model `toml:"-"`
}
