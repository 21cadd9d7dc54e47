// Package doctor checks what pipit needs of the machine. Whatever is wrong comes with its fix.
package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"pipit/clients/cli"
	"pipit/launcher/config"
	"pipit/proto/settings"
	"pipit/services/platform/child"
	"pipit/services/platform/homedir"
)

// State is how a check came out.
type State string

// The states. A warning is for what pipit can run with, or what cannot be known.
const (
	OK      State = "ok"
	Warning State = "warning"
	Failed  State = "failed"
)

// Finding is the result of one check.
type Finding struct {
	Name   string `json:"name"`
	State  State  `json:"state"`
	Detail string `json:"detail"`
	Fix    string `json:"fix,omitempty"`
}

// Print writes the finding for a person.
func (f Finding) Print() {
	fmt.Println(cli.Printable(fmt.Sprintf("%-8s %s: %s", f.State, f.Name, f.Detail)))
	if f.Fix != "" {
		fmt.Println(cli.Printable("         fix: " + f.Fix))
	}
}

// AnyFailed reports whether one of the findings is a failure.
func AnyFailed(findings []Finding) bool {
	return slices.ContainsFunc(findings, func(f Finding) bool { return f.State == Failed })
}

// Machine is what is being checked.
type Machine struct {
	Home           homedir.Home
	Settings       settings.File
	BuiltinPlugins []string
}

// Check is one group of findings.
type Check func(Machine, context.Context) []Finding

// Command is `pipit doctor`.
func Command(builtinPlugins []string) *cobra.Command {
	command := &cobra.Command{
		Use: "doctor", Args: cobra.NoArgs,
		Long: "Loads each model, records for two seconds and says one sentence. On a phone it\nmay bring up Android's permission prompts. Exit code 1 means that a check failed.",
	}
	asJSON := cli.JSONFlag(command)
	silent := command.Flags().Bool("silent", false, "leave out the microphone, the wake word and the speaker")
	fix := command.Flags().Bool("fix", false, "only set aside each damaged database, so that it begins again empty")
	report := command.Flags().Bool("report", false, "time this device, and print what a bug report needs, with nothing private in it")
	command.MarkFlagsMutuallyExclusive("fix", "report")
	command.RunE = func(command *cobra.Command, _ []string) error {
		machine := Machine{Home: homedir.Find(), BuiltinPlugins: builtinPlugins}
		if *fix {
			return machine.setAsideDamaged(command.Context())
		}
		file, broken := config.Load(machine.Home.ConfigFile)
		checks := []Check{Machine.Platform, func(Machine, context.Context) []Finding {
			if broken != nil {
				return []Finding{{"config", Failed, broken.Error(), "run `pipit config edit`"}}
			}
			return []Finding{{"config", OK, machine.Home.ConfigFile, ""}}
		}, Machine.TimeZone, Machine.Libraries, Machine.Models, Machine.Dictation, Machine.Voice, Machine.Memory, Machine.Storage, Machine.Databases, Machine.Companions, Machine.Permissions, Machine.ProcessKiller, Machine.Services}
		if machine.Settings = file; broken != nil {
			machine.Settings = settings.Default()
		} else if !*silent && !*report {
			checks = append(checks, Machine.Microphone, Machine.WakeWord, Machine.Speaker)
		}
		if *report {
			cli.Note("checking this device")
		}
		var all []Finding
		for _, check := range checks {
			findings := check(machine, command.Context())
			if err := command.Context().Err(); err != nil {
				return err
			}
			for _, finding := range findings {
				if all = append(all, finding); !*asJSON && !*report {
					finding.Print()
				}
			}
		}
		if *report {
			return machine.printReport(command.Context(), all, *asJSON)
		}
		if *asJSON {
			if err := cli.PrintJSON(map[string]any{"checks": all}); err != nil {
				return err
			}
		}
		if AnyFailed(all) {
			return cli.ErrReported
		}
		return nil
	}
	return command
}

// output runs a program under a time limit. Its error is the last line that it wrote to stderr.
func output(ctx context.Context, limit time.Duration, environment []string, program string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	var text strings.Builder
	cmd := child.Command(ctx, program, args...)
	cmd.Env, cmd.Stdout = append(cmd.Environ(), environment...), &text
	err := child.Run(cmd)
	if err != nil && ctx.Err() != nil {
		err = fmt.Errorf("%s did not finish within %v", program, limit)
	}
	return strings.TrimSpace(text.String()), err
}
