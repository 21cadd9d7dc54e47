package settings

// Voice is the [voice] section.
type Voice struct {
	// Listen has the launcher keep the voice loop running.
	Listen bool `toml:"listen"`
}

func defaultVoice() Voice { return Voice{} }
