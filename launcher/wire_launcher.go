package main

import (
	"os"
	"time"

	"pipit/launcher/doctor"
	"pipit/launcher/setup"
	"pipit/proto/rpc"
)

func init() {
	if len(os.Args) > 1 && os.Args[1] == "plugin" {
		time.AfterFunc(rpc.SlimAfter, rpc.Slim)
	}
	commands = append(commands, setup.Command, setup.ConfigCommand, setup.BootCommand, doctor.Command)
}
