package main

import (
	feedsclient "pipit/clients/feeds"
	feedsplugin "pipit/plugins/feeds"
	"pipit/proto/rpc"
	"pipit/services/feeds"
)

func init() {
	plugins["feeds"] = feedsplugin.New
	services[rpc.Feeds] = func() error { return rpc.Run(feeds.Register) }
	commands = append(commands, feedsclient.Command)
}
