// Package plugin is the commands `pipit plugin` and `pipit mcp`.
package plugin

import (
	"bufio"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"pipit/clients/cli"
	"pipit/clients/session"
	pluginv1 "pipit/proto/pipit/plugin/v1"
	toolsv1 "pipit/proto/pipit/tools/v1"
	"pipit/proto/rpc"
	"pipit/services/platform/explain"
)

// Folder holds the user's plugins.
type Folder interface {
	Inspect(ctx context.Context, path string, others []*pluginv1.Manifest) (manifest *pluginv1.Manifest, problems []string, err error)
	Beside(added *pluginv1.Manifest, installed []*pluginv1.Manifest) (others []*pluginv1.Manifest, reserved bool)
	Install(source, name string) (checksum string, err error)
	Remove(name string) error
	Checksums() map[string]string
	Servers() map[string]string
}

// Kit is what the command borrows from the services, so that it judges a plugin as they will.
type Kit struct {
	Folder   Folder
	Examples fs.FS
	// Patterns gives the action that a pattern of these manifests takes a request for, or "".
	Patterns func([]*pluginv1.Manifest) (route func(request string) string, broken []error)
	// MayGoOnline fails if pipit is set to be offline.
	MayGoOnline func() error
}

// Command makes the command.
func (k Kit) Command() *cobra.Command {
	return cli.Group("plugin", k.newCommand(), k.checkCommand(), k.addCommand(), k.listCommand(), &cobra.Command{
		Use: "rm NAME", Short: "Remove a plugin, and leave its data", Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error { return k.Folder.Remove(args[0]) },
	})
}

func listPlugins(ctx context.Context) (*toolsv1.ListResponse, error) {
	s, err := session.Start()
	if err != nil {
		return nil, err
	}
	return toolsv1.NewToolsServiceClient(s.Conn(rpc.Tools)).List(ctx, &toolsv1.ListRequest{})
}

// check shows a plugin's actions, and fails if it breaks the contract. It gives the requests that it would clash over.
func (k Kit) check(ctx context.Context, path string) (manifest *pluginv1.Manifest, clashes []string, err error) {
	if manifest, clashes, err = k.inspect(ctx, path); err != nil {
		return nil, nil, err
	}
	return manifest, clashes, printActions(manifest, clashes)
}

func (k Kit) inspect(ctx context.Context, path string) (manifest *pluginv1.Manifest, clashes []string, err error) {
	listed, err := listPlugins(ctx)
	if err != nil {
		return nil, nil, err
	}
	manifest, problems, err := k.Folder.Inspect(ctx, path, listed.Manifests)
	if err != nil {
		return nil, nil, err
	}
	others, reserved := k.Folder.Beside(manifest, listed.Manifests)
	if reserved {
		problems = append(problems, fmt.Sprintf("the name %q is a built-in plugin's", manifest.Name))
	}
	if problems == nil {
		_, broken := k.Patterns([]*pluginv1.Manifest{manifest})
		for _, err := range broken {
			problems = append(problems, explain.Error(err))
		}
	}
	for _, problem := range problems {
		cli.Note("%s", problem)
	}
	if problems != nil {
		return nil, nil, cli.ErrReported
	}
	return manifest, k.clashes(manifest, others), nil
}

func printActions(manifest *pluginv1.Manifest, clashes []string) error {
	rows := [][]string{{"ACTION", "EFFECT", "INTERNET", ""}}
	for _, action := range manifest.Actions {
		rows = append(rows, []string{action.Name, cli.EffectName(action.Effect), map[bool]string{true: "yes", false: "no"}[action.Network], action.Description})
	}
	err := cli.PrintTable(rows)
	for _, clash := range clashes {
		cli.Note("%s", clash)
	}
	return err
}

func (k Kit) checkCommand() *cobra.Command {
	return &cobra.Command{
		Use: "check FILE", Short: "Test a plugin against the contract, and its patterns against the other tools'", Args: cobra.ExactArgs(1),
		Long: "Runs the plugin, with your rights, to test it against the contract. It calls none of its actions.",
		RunE: func(command *cobra.Command, args []string) error {
			manifest, clashes, err := k.check(command.Context(), args[0])
			if err == nil && clashes != nil {
				return cli.ErrReported
			}
			if err == nil {
				cli.Note("%s keeps the contract, and its patterns clash with no other tool's", manifest.Name)
			}
			return err
		},
	}
}

func (k Kit) addCommand() *cobra.Command {
	var yes bool
	command := &cobra.Command{
		Use: "add FILE", Short: "Check a plugin, copy it in and pin its checksum", Args: cobra.ExactArgs(1),
		Long: "Adds or replaces a plugin: an executable, or a .toml file of commands. It needs no restart.\nA plugin runs with your rights, from this check on.",
		RunE: func(command *cobra.Command, args []string) error {
			manifest, clashes, err := k.check(command.Context(), args[0])
			if err != nil {
				return err
			}
			if clashes != nil && !yes && !agreed("Add it anyway?") {
				return fmt.Errorf("%s is not added: narrow its patterns, or add it anyway with --yes", manifest.Name)
			}
			checksum, err := k.Folder.Install(args[0], manifest.Name)
			if err != nil {
				return err
			}
			cli.Note("added %s, pinned to SHA-256 %s; it runs with your rights", manifest.Name, checksum)
			_, err = listPlugins(command.Context()) // so that the next request finds its manifest cached
			return err
		},
	}
	command.Flags().BoolVarP(&yes, "yes", "y", false, "add it even if its patterns clash with another tool's")
	return command
}

func agreed(question string) bool {
	if !cli.IsTerminal(os.Stdin) {
		return false
	}
	fmt.Fprint(os.Stderr, question, " [y/N] ")
	answer, _ := bufio.NewReader(os.Stdin).ReadString('\n')
	return strings.HasPrefix(strings.ToLower(answer), "y")
}

type listedPlugin struct {
	Name     string   `json:"name"`
	Builtin  bool     `json:"builtin"`
	Checksum string   `json:"sha256,omitempty"`
	Actions  []string `json:"actions"` // none if it is left out
}

func (k Kit) listCommand() *cobra.Command {
	command := &cobra.Command{Use: "list", Short: "List the plugins, and say why any is left out", Args: cobra.NoArgs}
	asJSON := cli.JSONFlag(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		listed, err := listPlugins(command.Context())
		if err != nil {
			return err
		}
		var all []listedPlugin
		own := k.Folder.Checksums()
		for _, manifest := range listed.Manifests {
			checksum, isOwn := own[manifest.Name]
			plugin := listedPlugin{Name: manifest.Name, Builtin: !isOwn, Checksum: checksum}
			for _, action := range manifest.Actions {
				plugin.Actions = append(plugin.Actions, action.Name)
			}
			all = append(all, plugin)
			delete(own, manifest.Name)
		}
		for _, name := range slices.Sorted(maps.Keys(own)) {
			all = append(all, listedPlugin{Name: name, Checksum: own[name], Actions: []string{}})
		}
		for _, problem := range listed.Problems {
			cli.Note("%s", problem)
		}
		if *asJSON {
			return cli.PrintJSON(map[string]any{"plugins": all, "problems": append([]string{}, listed.Problems...)})
		}
		rows := [][]string{{"PLUGIN", "SHA-256", "ACTIONS"}}
		for _, plugin := range all {
			rows = append(rows, []string{plugin.Name, map[bool]string{true: "built in", false: fmt.Sprintf("%.12s", plugin.Checksum)}[plugin.Builtin], strings.Join(plugin.Actions, " ")})
		}
		return cli.PrintTable(rows)
	}
	return command
}
