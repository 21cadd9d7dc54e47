package main

import (
	"github.com/spf13/cobra"

	"pipit/clients/plugin"
	"pipit/plugins/examples"
	"pipit/plugins/lists"
	pluginv1 "pipit/proto/pipit/plugin/v1"
	"pipit/proto/rpc"
	"pipit/services/agent/router"
	"pipit/services/agent/words"
	"pipit/services/tools"
)

func init() {
	plugins["lists"] = lists.New
	commands = append(commands, func() *cobra.Command {
		return plugin.Kit{Folder: tools.Folder(rpc.FindHome().Plugins), Examples: examples.Files, Patterns: routeByPatterns}.Command()
	})
}

func routeByPatterns(manifests []*pluginv1.Manifest) (func(string) string, []error) {
	patterns, broken := router.New(manifests, router.Services{})
	return func(request string) string {
		if decision, ok := patterns.Template(words.Split(request)); ok && decision.Action != router.Chat {
			return decision.Action
		}
		return ""
	}, broken
}
