package setup

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"pipit/clients/cli"
	"pipit/launcher/config"
	"pipit/models"
	"pipit/services/platform/homedir"
)

type listedModel struct {
	Name     string      `json:"name"`
	Kind     models.Kind `json:"kind"`
	Path     string      `json:"path"`
	Active   bool        `json:"active"`
	Bytes    int64       `json:"bytes"`
	Source   string      `json:"source,omitempty"`
	Revision string      `json:"revision,omitempty"`
}

type availableModel struct {
	Name       string      `json:"name"`
	Kind       models.Kind `json:"kind"`
	About      string      `json:"about"`
	DownloadMB int64       `json:"download_mb"`
}

func listCommand() *cobra.Command {
	command := &cobra.Command{Use: "list", Short: "List the installed models, and those that can be pulled", Args: cobra.NoArgs}
	asJSON := cli.JSONFlag(command)
	command.RunE = func(*cobra.Command, []string) error {
		file, err := config.Load(homedir.Find().ConfigFile)
		if err != nil {
			return err
		}
		installed, available := []listedModel{}, []availableModel{}
		rows := [][]string{{"NAME", "KIND", "STATE", "SIZE", ""}}
		for _, model := range present(file) {
			active, err := models.DefaultStore().Active(model.Kind, model.Kind.Configured(file))
			listed := listedModel{model.Name, model.Kind, model.Path, err == nil && active.Path == model.Path, models.Size(model.Path), model.Source, model.Revision}
			installed = append(installed, listed)
			state := "installed"
			if listed.Active {
				state = "active"
			} else if listed.Bytes == 0 {
				state = "missing"
			}
			rows = append(rows, []string{model.Name, string(model.Kind), state, cli.Megabytes(listed.Bytes), model.Path})
		}
		for _, entry := range models.Catalogue() {
			if !slices.ContainsFunc(installed, func(m listedModel) bool { return m.Name == entry.Name }) {
				available = append(available, availableModel{entry.Name, entry.Kind, entry.About, entry.DownloadMB})
				rows = append(rows, []string{entry.Name, string(entry.Kind), "available", fmt.Sprintf("%d MB", entry.DownloadMB), entry.About})
			}
		}
		if *asJSON {
			return cli.PrintJSON(map[string]any{"models": installed, "available": available})
		}
		return cli.PrintTable(rows)
	}
	return command
}
