// Pipitd is the launcher and, by subcommand, every pure-Go service, built-in
// plugin and heavy command: separate processes that share one copy of the code.
package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"pipit/clients/bench"
	"pipit/clients/cli"
	"pipit/clients/session"
	"pipit/launcher/daemon"
	"pipit/launcher/setup"
	"pipit/plugins/clock"
	"pipit/plugins/phone"
	"pipit/plugins/sdk"
	"pipit/proto/rpc"
	"pipit/services/agent"
	"pipit/services/schedule"
	"pipit/services/tools"
	"pipit/services/tts"
)

// Functions, so that a process pays only for the plugins that it uses.
var plugins = map[string]func() *sdk.Plugin{
	"clock": clock.New,
	"phone": phone.New,
}

var services = map[string]func() error{
	rpc.Agent:    func() error { return rpc.Run(agent.Register) },
	rpc.Schedule: func() error { return rpc.Run(schedule.Register) },
	rpc.Tools:    func() error { return rpc.Run(tools.With(builtins())) },
	rpc.TTS:      func() error { return rpc.Run(tts.Register) },
}

var commands = []func() *cobra.Command{setup.ModelsCommand, bench.Command}

func builtins() []tools.Builtin {
	var all []tools.Builtin
	for name, plugin := range plugins {
		all = append(all, tools.Builtin{Command: []string{rpc.Sibling("pipitd"), "plugin", name}, Manifest: plugin().Manifest()})
	}
	return all
}

func main() {
	switch args := os.Args[1:]; {
	case len(args) == 0:
		rpc.Exit(daemon.Run(nil))
	case args[0] == session.DetachedArgument:
		rpc.Exit(daemon.Run(os.NewFile(3, "ready")))
	case args[0] == cli.HeavyArgument:
		var heavy []*cobra.Command
		for _, command := range commands {
			heavy = append(heavy, command())
		}
		os.Exit(cli.Main(args[1:], heavy...))
	case len(args) == 2 && args[0] == "service" && services[args[1]] != nil:
		rpc.Exit(services[args[1]]())
	case len(args) == 2 && args[0] == "plugin" && plugins[args[1]] != nil:
		plugins[args[1]]().Serve()
	default:
		rpc.Exit(errors.New("pipitd takes no arguments, and runs the launcher in the foreground; for the rest see `pipit --help`"))
	}
}
