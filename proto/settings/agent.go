package settings

// Agent is the [agent] section.
type Agent struct {
	// HistoryDays is how long requests and replies are kept; 0 keeps none.
	HistoryDays int `toml:"history_days" range:"0 3650"`
}

func defaultAgent() Agent { return Agent{HistoryDays: 30} }

// Schedule is the [schedule] section.
type Schedule struct{}
