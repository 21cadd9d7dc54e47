package main

import (
	"errors"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"pipit/clients/analyze"
	"pipit/clients/feeds"
	"pipit/clients/library"
	"pipit/clients/plugin"
	"pipit/clients/voice"
	"pipit/clients/web"
	"pipit/launcher/config"
	"pipit/launcher/doctor"
	"pipit/launcher/setup"
	"pipit/plugins/examples"
	pluginv1 "pipit/proto/pipit/plugin/v1"
	"pipit/proto/settings"
	"pipit/services/agent/router"
	"pipit/services/language/words"
	"pipit/services/platform/homedir"
	"pipit/services/tools"
)

// heavyCommands are those that pipit hands over to pipitd. What a client may not import is passed to it here.
func heavyCommands() []*cobra.Command {
	kit := plugin.Kit{Folder: tools.Folder(homedir.Find().Plugins), Examples: examples.Files, Patterns: routeByPatterns, MayGoOnline: mayGoOnline}
	return []*cobra.Command{
		setup.Command(), setup.ModelsCommand(), setup.ConfigCommand(), setup.BootCommand(), doctor.Command(slices.Collect(maps.Keys(plugins))),
		analyze.Command(mayGoOnline), feeds.Command(), library.Command(), voice.Command(), voice.MuteCommand(), web.Command(loadSettings),
		kit.Command(), kit.MCPCommand(),
	}
}

func loadSettings() (settings.File, error) { return config.Load(homedir.Find().ConfigFile) }

func mayGoOnline() error {
	file, err := loadSettings()
	if err == nil && file.Offline {
		err = errors.New("that needs the internet, and pipit is set to be offline")
	}
	return err
}

func routeByPatterns(manifests []*pluginv1.Manifest) (func(string) string, []error) {
	patterns, broken := router.New(words.English(), manifests, router.Services{})
	return func(request string) string {
		if decision, ok := patterns.Template(words.English().Split(request)); ok && decision.Action != router.Chat {
			return decision.Action
		}
		return ""
	}, broken
}
