package settings

// Swarm is the [swarm] section.
type Swarm struct {
	// Roles changes the built-in roster by name, and adds to it.
	Roles map[string]Role `toml:"roles"`
}

// Role is one [swarm.roles.NAME] table.
type Role struct {
	// Workers is how many sub-tasks of the role run at once; 0 switches it off.
	Workers *int `toml:"workers"`
	// Prompt and Schema make a role of the user's own: what to ask of each passage, and a JSON Schema for the answer.
	Prompt string `toml:"prompt"`
	Schema string `toml:"schema"`
}
