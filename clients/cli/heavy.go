package cli

import "github.com/spf13/cobra"

// HeavyArgument has pipitd run the command line, with the heavy commands.
const HeavyArgument = "cli"

// heavyCommands live in pipitd, so that their code does not slow every start of pipit.
var heavyCommands = map[string]string{
	"analyze": "Find a text's sentiment, topics, keywords and summary; answer questions; translate",
	"bench":   "Measure pipit beside its peers",
	"boot":    "Start pipit with the machine",
	"config":  "Read and change settings",
	"doctor":  "Check everything that pipit needs, and say how to fix it",
	"feeds":   "Follow prices and sensors, with reports and alerts",
	"listen":  "Listen for the wake word, and answer aloud",
	"mcp":     "Use the tools of MCP servers as actions",
	"models":  "List, download, add, verify and remove models",
	"mute":    "Hold back unprompted speech, or allow it again",
	"plugin":  "Write, check, add and remove plugins of your own",
	"setup":   "Prepare this machine step by step; run it again to carry on",
	"web":     "Serve the chat and console page, on this device only",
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
