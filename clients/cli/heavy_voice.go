package cli

func init() {
	heavyCommands["listen"] = "Listen for the wake word, and answer aloud"
	heavyCommands["mute"] = "Hold back unprompted speech, or allow it again"
}
