package setup

import (
	"fmt"

	"github.com/spf13/cobra"

	"pipit/clients/cli"
	"pipit/launcher/boot"
	"pipit/services/platform/homedir"
)

// BootCommand is `pipit boot`.
func BootCommand() *cobra.Command {
	command := cli.Group("boot",
		&cobra.Command{Use: "enable", Short: "Start this home's pipit at boot, and again if it is killed", Args: cobra.NoArgs,
			RunE: func(command *cobra.Command, _ []string) error { return enableBoot(command) }},
		&cobra.Command{Use: "disable", Short: "Stop doing so; a running pipit runs on", Args: cobra.NoArgs,
			RunE: func(command *cobra.Command, _ []string) error {
				if err := boot.Disable(command.Context(), homedir.Find(), cli.Note); err != nil {
					return err
				}
				return apply(command)
			}},
		&cobra.Command{Use: "status", Short: "Say whether it is enabled, and by which file", Args: cobra.NoArgs,
			Run: func(*cobra.Command, []string) {
				if boot.Enabled(homedir.Find()) {
					fmt.Println("enabled:", boot.File())
				} else {
					fmt.Println("disabled")
				}
			}},
	)
	command.Long = "On a phone this is a Termux:Boot script, and elsewhere a systemd user unit."
	return command
}

func enableBoot(command *cobra.Command) error {
	if err := boot.Enable(command.Context(), homedir.Find(), cli.Note); err != nil {
		return err
	}
	return apply(command)
}
