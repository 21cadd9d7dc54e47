package settings

// Voice is the [voice] section.
type Voice struct {
	// Listen has the launcher keep the voice loop running.
	Listen bool `toml:"listen"`
	// Wake is the word, or few words, that a request begins with.
	Wake string `toml:"wake"`
	// Device is a PulseAudio source or an ALSA device; empty takes the microphone.
	Device string `toml:"device"`
	// Patience multiplies every pause that ends a request.
	Patience float64 `toml:"patience" range:"1 10"`
	// Chime plays a short sound when pipit starts to listen.
	Chime bool `toml:"chime"`
}

func defaultVoice() Voice { return Voice{Wake: "computer", Patience: 1, Chime: true} }
