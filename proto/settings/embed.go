package settings

// Embed is the [embed] section.
type Embed struct {
	// Model is an installed encoder's name or a GGUF file; empty takes the best one installed.
	Model string `toml:"model"`

	Active Model `toml:"-"`
}
