package cli

import "github.com/spf13/cobra"

// HeavyArgument has pipitd run the command line, with the heavy commands.
const HeavyArgument = "cli"

// heavyCommands live in pipitd, so that their code does not slow every start of pipit.
var heavyCommands = map[string]string{
	"bench":  "Measure pipit beside its peers",
	"models": "List, download, add, verify and remove models",
}

func isHeavy(args []string) bool {
	for len(args) > 0 && (args[0] == "help" || args[0] == cobra.ShellCompRequestCmd || args[0] == cobra.ShellCompNoDescRequestCmd) {
		args = args[1:]
	}
	return len(args) > 0 && heavyCommands[args[0]] != ""
}

// withHeavy gives the real commands their summaries, and stands in for the others in help and completions.
func withHeavy(real []*cobra.Command) (all []*cobra.Command) {
	for name, summary := range heavyCommands {
		command := &cobra.Command{Use: name, RunE: func(*cobra.Command, []string) error { return Usage("%s must be the first argument", name) }}
		for _, candidate := range real {
			if candidate.Name() == name {
				command = candidate
			}
		}
		command.Short = summary
		all = append(all, command)
	}
	return all
}
