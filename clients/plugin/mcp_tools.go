package plugin

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"pipit/clients/cli"
	"pipit/services/platform/mcpserver"
)

// changeTool saves a change to the tool behind an action.
func (k Kit) changeTool(ctx context.Context, action string, change func(*mcpserver.Tool), consent func(clashes []string) error) error {
	for name := range k.Folder.Servers() {
		if !strings.HasPrefix(action, name+"_") {
			continue
		}
		server, err := k.server(name)
		if err != nil {
			return err
		}
		if at := slices.IndexFunc(server.Tools, func(tool mcpserver.Tool) bool { return server.Action(tool) == action }); at >= 0 {
			change(&server.Tools[at])
			return k.save(ctx, server, false, consent)
		}
	}
	return cli.Usage("no server has the action %q: `pipit mcp list` shows them", action)
}

func (k Kit) trustCommand() *cobra.Command {
	var undo bool
	command := &cobra.Command{
		Use: "trust ACTION...", Short: "Mark tools as only reading, so that they run without a yes", Args: cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, actions []string) error {
			for _, action := range actions {
				mark := func(tool *mcpserver.Tool) { tool.OnlyReads = !undo }
				if err := k.changeTool(command.Context(), action, mark, func([]string) error { return nil }); err != nil {
					return err
				}
			}
			return nil
		},
	}
	command.Flags().BoolVar(&undo, "undo", false, "have them read back again")
	return command
}

func (k Kit) teachCommand() *cobra.Command {
	var patterns, examples []string
	var reset, yes bool
	command := &cobra.Command{
		Use: "teach ACTION", Short: "Add your own ways of asking for a tool", Args: cobra.ExactArgs(1),
		Example: `  pipit mcp teach git_git_commit --pattern "commit my notes as {message}"
  pipit mcp teach git_git_status --example "is anything uncommitted"`,
		RunE: func(command *cobra.Command, args []string) error {
			teach := func(tool *mcpserver.Tool) {
				if reset {
					tool.Patterns, tool.Examples = nil, nil
				}
				tool.Patterns, tool.Examples = append(tool.Patterns, patterns...), append(tool.Examples, examples...)
			}
			return k.changeTool(command.Context(), args[0], teach, func(clashes []string) error {
				clashes = slices.DeleteFunc(clashes, func(clash string) bool { return !strings.HasPrefix(clash, args[0]+" would steal") })
				for _, clash := range clashes {
					cli.Note("%s", clash)
				}
				if len(clashes) > 0 && !yes && !agreed("Teach it anyway?") {
					return fmt.Errorf("%s is as it was: narrow the pattern, or add it anyway with --yes", args[0])
				}
				return nil
			})
		},
	}
	command.Flags().StringArrayVar(&patterns, "pattern", nil, "a whole `SENTENCE`, with (one|other), [optional] and {param}")
	command.Flags().StringArrayVar(&examples, "example", nil, "a `REQUEST` to learn from; it may mark values as {param:the words}")
	command.Flags().BoolVar(&reset, "reset", false, "first forget what it was taught")
	command.Flags().BoolVarP(&yes, "yes", "y", false, "even if a pattern takes another tool's requests")
	command.MarkFlagsOneRequired("pattern", "example", "reset")
	return command
}
