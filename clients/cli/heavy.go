package cli

import (
	"errors"
	"io/fs"
	"os"
	"syscall"

	"github.com/spf13/cobra"

	"pipit/services/platform/installed"
)

// HeavyArgument has pipitd run the command line, with the heavy commands.
const HeavyArgument = "cli"

// heavyCommands live in pipitd, or for bench in pipit-bench, so that their code does not slow every start of pipit.
var heavyCommands = map[string]string{
	"analyze": "Find a text's sentiment, topics, keywords and summary; answer questions; translate",
	"bench":   "Measure pipit beside its peers, in the checkout where it was built",
	"boot":    "Start pipit with the machine",
	"config":  "Read and change settings",
	"doctor":  "Check everything that pipit needs, and say how to fix it",
	"feeds":   "Follow prices and sensors, with reports and alerts",
	"library": "Answer questions from your notes and an offline Wikipedia",
	"listen":  "Listen for the wake word, and answer aloud",
	"mcp":     "Use the tools of MCP servers as actions",
	"models":  "List, download, add, verify and remove models",
	"mute":    "Hold back unprompted speech, or allow it again",
	"plugin":  "Write, check, add and remove plugins of your own",
	"setup":   "Prepare this machine step by step; run it again to carry on",
	"web":     "Serve the chat and console page, on this device only",
}

// heavyCommand names the heavy command that the arguments call or ask about, or is empty.
func heavyCommand(args []string) string {
	for len(args) > 0 && (args[0] == "help" || args[0] == cobra.ShellCompRequestCmd || args[0] == cobra.ShellCompNoDescRequestCmd) {
		args = args[1:]
	}
	if len(args) == 0 || heavyCommands[args[0]] == "" {
		return ""
	}
	return args[0]
}

// handOver replaces this process with the one that has the command. It returns only if that fails, having said why.
func handOver(command string, args []string) {
	program := installed.Path("pipitd")
	if command == "bench" {
		program = installed.Path("pipit-bench")
	}
	err := syscall.Exec(program, append([]string{program, HeavyArgument}, args...), os.Environ())
	if command == "bench" && errors.Is(err, fs.ErrNotExist) {
		Note("the benchmarks are not installed: run `make build` and `bin/pipit bench` in pipit's checkout, or time this device with `pipit doctor --report`")
		return
	}
	Note("%v", &fs.PathError{Op: "exec", Path: program, Err: err})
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
