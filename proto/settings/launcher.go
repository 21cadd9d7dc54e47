package settings

import "time"

// Launcher is the [launcher] section.
type Launcher struct {
	// Idle is how long a service other than llm stays after its last call.
	Idle Duration `toml:"idle"`
}

func defaultLauncher() Launcher { return Launcher{Idle: Duration{5 * time.Minute}} }
