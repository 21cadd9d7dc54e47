package settings

import "time"

// Launcher is the [launcher] section. A megabyte is a million bytes.
type Launcher struct {
	// Idle is how long a service other than llm stays after its last call.
	Idle Duration `toml:"idle"`
	// HangAfter is how long a service may leave health checks unanswered.
	HangAfter Duration `toml:"hang_after"`

	// FloorMB is the MemAvailable that is left to the rest of the machine.
	FloorMB int `toml:"floor_mb" range:"0 10000000"`
	// BudgetMB caps what all of pipit's processes hold together; 0 is no cap.
	BudgetMB int `toml:"budget_mb" range:"0 10000000"`
	// LimitsMB replaces the default memory limits of single processes.
	LimitsMB Limits `toml:"limits_mb"`
	// Processes is the count past which idle ones are shed. Android allows 32 across all apps.
	Processes int `toml:"processes" range:"4 1000"`
	// CacheMB caps the home's cache folder.
	CacheMB int `toml:"cache_mb" range:"1 10000000"`

	// Batch work waits while the battery is unplugged and below BatteryLow percent, or at BatteryHot °C or more.
	BatteryLow int     `toml:"battery_low" range:"0 100"`
	BatteryHot float64 `toml:"battery_hot" range:"20 100"`
}

// Limits is the [launcher.limits_mb] section; 0 keeps the default. The chat model's is under [llm].
type Limits struct {
	Agent    int `toml:"agent" range:"0 10000000"`
	Embed    int `toml:"embed" range:"0 10000000"`
	STT      int `toml:"stt" range:"0 10000000"`
	Whisper  int `toml:"whisper" range:"0 10000000"`
	TTS      int `toml:"tts" range:"0 10000000"`
	Piper    int `toml:"piper" range:"0 10000000"`
	Tools    int `toml:"tools" range:"0 10000000"`
	Schedule int `toml:"schedule" range:"0 10000000"`
	Swarm    int `toml:"swarm" range:"0 10000000"`
	Feeds    int `toml:"feeds" range:"0 10000000"`
	Reader   int `toml:"reader" range:"0 10000000"`
	Library  int `toml:"library" range:"0 10000000"`
	Voice    int `toml:"voice" range:"0 10000000"`
	// Plugin is for each plugin, and each other program that a service runs.
	Plugin int `toml:"plugin" range:"0 10000000"`
}

// Of gives a service's limit by its name.
func (l Limits) Of(service string) int {
	return map[string]int{
		"agent": l.Agent, "embed": l.Embed, "stt": l.STT, "whisper": l.Whisper, "tts": l.TTS, "piper": l.Piper, "tools": l.Tools,
		"schedule": l.Schedule, "swarm": l.Swarm, "feeds": l.Feeds, "reader": l.Reader, "library": l.Library, "voice": l.Voice,
	}[service]
}

func defaultLauncher() Launcher {
	return Launcher{
		Idle: Duration{5 * time.Minute}, HangAfter: Duration{10 * time.Second},
		FloorMB: 200, Processes: 20, CacheMB: 300, BatteryLow: 20, BatteryHot: 43,
	}
}
