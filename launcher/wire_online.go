package main

import (
	"github.com/spf13/cobra"

	page "pipit/clients/web"
	"pipit/launcher/config"
	"pipit/plugins/mail"
	"pipit/plugins/weather"
	"pipit/plugins/web"
	"pipit/proto/rpc"
	"pipit/proto/settings"
)

func init() {
	plugins["mail"], plugins["weather"], plugins["web"] = mail.New, weather.New, web.New
	commands = append(commands, func() *cobra.Command {
		return page.Command(func() (settings.File, error) { return config.Load(rpc.FindHome().ConfigFile) })
	})
}
