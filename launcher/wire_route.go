package main

import "pipit/clients/cli"

func init() { commands = append(commands, cli.HistoryCommand) }
