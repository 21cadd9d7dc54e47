package settings

import "time"

// Tools is the [tools] section.
type Tools struct {
	// Timeout bounds one call to a plugin.
	Timeout Duration `toml:"timeout"`
	// ConfirmWithin is how long a read-back can be answered.
	ConfirmWithin Duration `toml:"confirm_within"`
	// PluginMemoryMB is the resident memory at which a plugin of the user's is killed.
	PluginMemoryMB int `toml:"plugin_memory_mb" range:"16 65536"`
	// Disabled names the actions, or whole plugins, that nobody may run.
	Disabled []string `toml:"disabled"`
	// DisabledFor names those that one client may not.
	DisabledFor ByClient `toml:"disabled_for"`

	Offline bool `toml:"-"`
	// HistoryDays is how long the journal keeps a call's text.
	HistoryDays int `toml:"-"`
	// Plugins holds each plugin's own settings, by its name.
	Plugins map[string]any `toml:"-"`
}

// ByClient is a list of names for each client.
type ByClient struct {
	CLI   []string `toml:"cli"`
	Voice []string `toml:"voice"`
	Web   []string `toml:"web"`
}

func defaultTools() Tools {
	return Tools{Timeout: Duration{20 * time.Second}, ConfirmWithin: Duration{2 * time.Minute}, PluginMemoryMB: 200}
}

// ForTools is what the tools service is handed.
func (f File) ForTools() Tools {
	tools := f.Tools
	tools.Offline = f.Offline
	tools.HistoryDays = f.Agent.HistoryDays
	tools.Plugins = map[string]any{}
	for name, table := range f.Plugins {
		tools.Plugins[name] = table
	}
	tools.Plugins["weather"], tools.Plugins["web"], tools.Plugins["mail"] = f.Weather, f.Web, f.Mail
	f.Calendar.Offline = f.Offline
	for name, section := range map[string]any{"notes": f.Notes, "calendar": f.Calendar} {
		if tools.Plugins[name] == nil { // otherwise a plugin of the user's has the name
			tools.Plugins[name] = section
		}
	}
	if f.HomeAssistant.URL != "" { // otherwise the name is free for a plugin of the user's
		tools.Plugins["home"] = f.HomeAssistant
	}
	return tools
}
