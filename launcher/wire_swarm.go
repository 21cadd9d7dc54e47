package main

import (
	"errors"

	"github.com/spf13/cobra"

	"pipit/clients/analyze"
	"pipit/launcher/config"
	"pipit/plugins/text"
	"pipit/proto/rpc"
	"pipit/services/swarm"
)

func init() {
	plugins["text"] = text.New
	services[rpc.Swarm] = func() error { return rpc.Run(swarm.Register) }
	commands = append(commands, func() *cobra.Command { return analyze.Command(mayGoOnline) })
}

func mayGoOnline() error {
	file, err := config.Load(rpc.FindHome().ConfigFile)
	if err == nil && file.Offline {
		err = errors.New("that needs the internet, and pipit is set to be offline")
	}
	return err
}
