package settings

// Agent is the [agent] section.
type Agent struct{}

func defaultAgent() Agent { return Agent{} }

// Schedule is the [schedule] section.
type Schedule struct{}

func defaultSchedule() Schedule { return Schedule{} }
