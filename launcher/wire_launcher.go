package main

import (
	"pipit/launcher/setup"
)

func init() {
	commands = append(commands, setup.ConfigCommand, setup.BootCommand)
}
