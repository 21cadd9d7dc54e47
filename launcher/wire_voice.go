package main

import "pipit/clients/voice"

func init() { commands = append(commands, voice.Command, voice.MuteCommand) }
