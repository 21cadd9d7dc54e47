// Package setup holds the commands that prepare a machine for pipit.
package setup

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"pipit/clients/cli"
	"pipit/clients/session"
	"pipit/launcher/boot"
	"pipit/launcher/config"
	"pipit/models"
	"pipit/proto/settings"
	"pipit/services/platform/homedir"
)

// ModelsCommand is `pipit models`.
func ModelsCommand() *cobra.Command {
	command := cli.Group("models", listCommand(), pullCommand(), addCommand(), verifyCommand(), removeCommand())
	command.Long = "Models are shared by all homes, and PIPIT_MODELS says where they live.\nThe active one is the one that config.toml names, or else the best one installed."
	return command
}

func installer() models.Installer {
	return models.Installer{Store: models.DefaultStore(), Say: cli.Note, Progress: showProgress}
}

// apply has a running launcher let go of a model that is no longer the active one.
func apply(command *cobra.Command) error {
	if s, running := session.Attach(homedir.Find()); running {
		return s.Reload(command.Context())
	}
	return nil
}

func completeInstalled(*cobra.Command, []string, string) (names []string, _ cobra.ShellCompDirective) {
	for _, model := range models.DefaultStore().Installed() {
		names = append(names, model.Name)
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

func pullCommand() *cobra.Command {
	var names []string
	for _, entry := range models.Catalogue() {
		names = append(names, entry.Name+"\t"+entry.About)
	}
	return &cobra.Command{
		Use:       "pull [NAME...]",
		Short:     "Download models; with no name, the best of each kind that is missing",
		ValidArgs: names,
		RunE: func(command *cobra.Command, names []string) error {
			file, err := config.Load(homedir.Find().ConfigFile)
			if err != nil {
				return err
			}
			wanted, err := toPull(command.Context(), file, names)
			if err != nil {
				return err
			}
			if len(wanted) > 0 && file.Offline {
				return errors.New("pipit is set to be offline: run `pipit config unset offline`, or use `pipit models add`")
			}
			for _, choices := range wanted {
				model, err := installer().PullBest(command.Context(), choices)
				if err != nil {
					return err
				}
				fmt.Printf("installed %s\n", model.Name)
			}
			return apply(command)
		},
	}
}

// toPull gives, for each model to get, the entries that would do, best first.
func toPull(ctx context.Context, file settings.File, names []string) (wanted [][]models.Entry, err error) {
	store := models.DefaultStore()
	if len(names) == 0 {
		kinds := slices.Clone(models.Kinds)
		if file.TTS.WantsPiper(boot.OnPhone()) {
			kinds = append(kinds, models.Voice)
		}
		for _, kind := range kinds {
			name := kind.Configured(file)
			active, err := store.Active(kind, name)
			switch _, known := models.Find(name); {
			case err == nil:
				names = append(names, active.Name)
			case known:
				names = append(names, name)
			case name != "":
				return nil, err
			default:
				wanted = append(wanted, slices.DeleteFunc(slices.Clone(models.Catalogue()), func(e models.Entry) bool { return e.Kind != kind || e.ByNameOnly }))
			}
		}
		dictation, err := dictationToPull(ctx, file)
		if err != nil {
			return nil, err
		}
		wanted = append(wanted, dictation...)
	}
	for _, name := range names {
		if slices.ContainsFunc(present(file), called(name)) {
			cli.Note("%s is installed already", name)
		} else if entry, known := models.Find(name); known {
			wanted = append(wanted, []models.Entry{entry})
		} else {
			return nil, cli.Usage("the catalogue has no model %q: see `pipit models list`", name)
		}
	}
	return wanted, nil
}

func called(name string) func(models.Model) bool {
	return func(model models.Model) bool { return strings.EqualFold(model.Name, name) }
}

// present lists the installed models, and those that config.toml names by their path.
func present(file settings.File) []models.Model {
	store := models.DefaultStore()
	all := store.Installed()
	for _, kind := range append([]models.Kind{models.Dictation, models.Voice}, models.Kinds...) {
		active, err := store.Active(kind, kind.Configured(file))
		if err == nil && !slices.ContainsFunc(all, func(m models.Model) bool { return m.Path == active.Path }) {
			all = append(all, active)
		}
	}
	return all
}

var settingOf = map[models.Kind]string{
	models.Chat: "llm.model", models.Encoder: "embed.model", models.Speech: "stt.model", models.Dictation: "whisper.model",
	models.Voice: "piper.model", models.Reader: "reader.model", models.Reranker: "reader.reranker",
}

func addCommand() *cobra.Command {
	var name string
	command := &cobra.Command{
		Use:   "add PATH",
		Short: "Use a GGUF file, a whisper.cpp file, a Piper voice or a Vosk folder of your own, where it lies",
		Args:  cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			model, err := installer().Add(command.Context(), args[0], name)
			if err != nil {
				return err
			}
			fmt.Printf("added %s\n", model.Name)
			if best, _ := models.DefaultStore().Active(model.Kind, ""); best.Name != model.Name {
				cli.Note("to use it in place of %s, run: pipit config set %s %q", best.Name, settingOf[model.Kind], model.Name)
			}
			return apply(command)
		},
	}
	command.Flags().StringVar(&name, "name", "", "what to call it (default: its file's name)")
	return command
}

func verifyCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "verify [NAME...]",
		Short:             "Check models against their checksums, and run them",
		ValidArgsFunction: completeInstalled,
		RunE: func(command *cobra.Command, names []string) error {
			file, err := config.Load(homedir.Find().ConfigFile)
			if err != nil {
				return err
			}
			all := present(file)
			var chosen []models.Model
			for _, name := range names {
				at := slices.IndexFunc(all, called(name))
				if at < 0 {
					return fmt.Errorf("no model called %q is installed: see `pipit models list`", name)
				}
				chosen = append(chosen, all[at])
			}
			if len(names) == 0 {
				chosen = all
			}
			var failures []error
			for _, model := range chosen {
				if report, err := model.Verify(command.Context()); err != nil {
					failures = append(failures, err)
				} else {
					fmt.Printf("%s: ok; %s\n", model.Name, report)
				}
			}
			return errors.Join(failures...)
		},
	}
}

func removeCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "rm NAME...",
		Short:             "Remove models; a file that you added is only forgotten",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: completeInstalled,
		RunE: func(command *cobra.Command, names []string) error {
			store := models.DefaultStore()
			for _, name := range names {
				model, err := store.Get(name)
				if err == nil {
					err = store.Remove(model)
				}
				if err != nil {
					return err
				}
				fmt.Printf("removed %s\n", model.Name)
			}
			return apply(command)
		},
	}
}
