package settings

// Agent is the [agent] section.
type Agent struct {
	// HistoryDays is how long requests and replies are kept; 0 keeps none.
	HistoryDays int `toml:"history_days" range:"0 3650"`
	// LookUp sends a general question to the web at once, and Guess has the chat model answer it at once.
	LookUp bool `toml:"look_up"`
	Guess  bool `toml:"guess"`
	// EmergencyNumber replaces the one that goes with the time zone.
	EmergencyNumber string `toml:"emergency_number"`

	Offline bool `toml:"-"`
}

// ForAgent is what the agent is handed.
func (f File) ForAgent() Agent {
	agent := f.Agent
	agent.Offline = f.Offline
	return agent
}

func defaultAgent() Agent { return Agent{HistoryDays: 30} }

// Schedule is the [schedule] section.
type Schedule struct {
	// WakeLock is what becomes of Termux's lock once nothing is about to ring. It is "keep" by
	// default, since Termux cannot tell pipit whether the user holds the same lock for something else.
	WakeLock string `toml:"wake_lock" choices:"keep release"`
}

// The choices for Schedule.WakeLock.
const (
	WakeLockKeep    = "keep"
	WakeLockRelease = "release"
)
