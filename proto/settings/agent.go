package settings

// Agent is the [agent] section.
type Agent struct {
	// HistoryDays is how long requests and replies are kept; 0 keeps none.
	HistoryDays int `toml:"history_days" range:"0 3650"`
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
