package main

import (
	"pipit/launcher/doctor"
	"pipit/launcher/setup"
)

func init() {
	commands = append(commands, setup.Command, setup.ConfigCommand, setup.BootCommand, doctor.Command)
}
