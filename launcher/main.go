package main

import (
	"errors"
	"os"

	"pipit/clients/cli"
	"pipit/clients/session"
	"pipit/launcher/daemon"
	"pipit/plugins/calendar"
	"pipit/plugins/clock"
	"pipit/plugins/currency"
	"pipit/plugins/everyday"
	feedsplugin "pipit/plugins/feeds"
	"pipit/plugins/home"
	"pipit/plugins/later"
	"pipit/plugins/lists"
	"pipit/plugins/logbook"
	"pipit/plugins/mail"
	"pipit/plugins/math"
	"pipit/plugins/mcp"
	"pipit/plugins/notes"
	"pipit/plugins/phone"
	"pipit/plugins/sdk"
	"pipit/plugins/text"
	"pipit/plugins/weather"
	"pipit/plugins/web"
	pluginv1 "pipit/proto/pipit/plugin/v1"
	"pipit/proto/rpc"
	"pipit/services/agent"
	"pipit/services/feeds"
	"pipit/services/library"
	"pipit/services/platform/gctune"
	"pipit/services/platform/installed"
	"pipit/services/platform/lifecycle"
	"pipit/services/platform/mcpserver"
	"pipit/services/schedule"
	"pipit/services/swarm"
	"pipit/services/tools"
	"pipit/services/tts"
)

// Functions, so that a process pays only for the plugins that it uses.
var plugins = map[string]func() *sdk.Plugin{
	"calendar": calendar.New,
	"clock":    clock.New,
	"currency": currency.New,
	"everyday": everyday.New,
	"feeds":    feedsplugin.New,
	"home":     home.New,
	"later":    later.New,
	"lists":    lists.New,
	"log":      logbook.New,
	"mail":     mail.New,
	"math":     math.New,
	"notes":    notes.New,
	"phone":    phone.New,
	"text":     text.New,
	"weather":  weather.New,
	"web":      web.New,
}

var services = map[string]func() error{
	rpc.Agent:    func() error { return lifecycle.Run(agent.Register) },
	rpc.Feeds:    func() error { return lifecycle.Run(feeds.Register) },
	rpc.Library:  func() error { return lifecycle.Run(library.Register) },
	rpc.Schedule: func() error { return lifecycle.Run(schedule.Register) },
	rpc.Swarm:    func() error { return lifecycle.Run(swarm.Register) },
	rpc.Tools:    func() error { return lifecycle.Run(tools.With(builtins())) },
	rpc.TTS:      func() error { return lifecycle.Run(tts.Register) },
}

func builtins() []tools.Builtin {
	var all []tools.Builtin
	for name, plugin := range plugins {
		builtin := tools.Builtin{Command: []string{installed.Path("pipitd"), "plugin", name}}
		if name == "home" {
			builtin.Manifest, builtin.Describe, builtin.Follows = &pluginv1.Manifest{Name: name}, home.Describe, home.HouseFile
		} else {
			builtin.Manifest = plugin().Manifest()
		}
		all = append(all, builtin)
	}
	return all
}

func main() {
	switch args := os.Args[1:]; {
	case len(args) == 0:
		lifecycle.Exit(daemon.Run(nil))
	case args[0] == session.DetachedArgument:
		lifecycle.Exit(daemon.Run(os.NewFile(3, "ready")))
	case args[0] == cli.HeavyArgument:
		os.Exit(cli.Main(args[1:], heavyCommands()...))
	case len(args) == 2 && args[0] == "service" && services[args[1]] != nil:
		lifecycle.Exit(services[args[1]]())
	case len(args) == 2 && args[0] == "plugin" && plugins[args[1]] != nil:
		if args[1] != "math" { // the others only pass messages on
			gctune.MinimizeFootprint()
		}
		gctune.TrimAfterStartup()
		plugins[args[1]]().Serve()
	case len(args) == 3 && args[0] == "plugin" && args[1] == "mcp":
		lifecycle.Exit(serveMCP(args[2]))
	default:
		lifecycle.Exit(errors.New("pipitd takes no arguments, and runs the launcher in the foreground; for the rest see `pipit --help`"))
	}
}

func serveMCP(path string) error {
	server, err := mcpserver.Read(path)
	if err != nil {
		return err
	}
	gctune.MinimizeFootprint()
	gctune.TrimAfterStartup()
	mcp.New(server).Serve()
	return nil
}
