package tools

import (
	"fmt"
	"maps"
	"slices"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	toolsv1 "pipit/proto/pipit/tools/v1"
	"pipit/proto/settings"
)

// switchesFor gives the actions and plugins that are off, by client; "" is for all of them.
func switchesFor(tools settings.Tools) switches {
	return switches{"": tools.Disabled, "cli": tools.DisabledFor.CLI, "voice": tools.DisabledFor.Voice, "web": tools.DisabledFor.Web}
}

type switches map[string][]string

func (s switches) isOff(a action, client string) bool {
	return slices.Contains(s[client], a.Name) || slices.Contains(s[client], a.process.name)
}

func (s switches) check(a action, client string) error {
	switch client = settings.ClientOf(client); {
	case s.isOff(a, ""):
		return status.Errorf(codes.PermissionDenied, "that action, %s, is switched off in pipit's settings", a.Name)
	case s.isOff(a, client):
		return status.Errorf(codes.PermissionDenied, "that action, %s, is switched off for %s in pipit's settings", a.Name, client)
	}
	return nil
}

func (s switches) list(c *catalogue) (off []*toolsv1.SwitchedOff) {
	narrowed := slices.DeleteFunc(slices.Sorted(maps.Keys(s)), func(client string) bool { return len(s[client]) == 0 })
	if len(narrowed) == 0 {
		return nil // every request lists them
	}
	for _, name := range slices.Sorted(maps.Keys(c.actions)) {
		clients := slices.DeleteFunc(slices.Clone(narrowed), func(client string) bool { return !s.isOff(c.actions[name], client) })
		if slices.Contains(clients, "") {
			off = append(off, &toolsv1.SwitchedOff{Action: name})
		} else if len(clients) > 0 {
			off = append(off, &toolsv1.SwitchedOff{Action: name, Clients: clients})
		}
	}
	return off
}

// misspelt finds a name that switches nothing off, and so may leave on what the user believes to be off.
func (s switches) misspelt(c *catalogue) error {
	for _, client := range slices.Sorted(maps.Keys(s)) {
		for _, name := range s[client] {
			if _, isAction := c.actions[name]; !isAction && !slices.Contains(c.plugins, name) {
				return fmt.Errorf("config.toml switches off %q, which is no action or plugin: `pipit tool list` shows them", name)
			}
		}
	}
	return nil
}
