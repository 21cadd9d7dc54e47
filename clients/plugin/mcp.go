package plugin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"pipit/clients/cli"
	"pipit/proto/rpc"
	"pipit/services/platform/fetch"
	"pipit/services/platform/homedir"
	"pipit/services/platform/mcpserver"
)

// A server that npx or uvx runs is downloaded on its first start.
const firstStartTimeout = 2 * time.Minute

// MCPCommand is `pipit mcp`.
func (k Kit) MCPCommand() *cobra.Command {
	return cli.Group("mcp", k.addServerCommand(), k.listServersCommand(), k.acceptCommand(), k.trustCommand(), k.teachCommand(), &cobra.Command{
		Use: "rm NAME", Short: "Remove a server", Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			if _, err := k.server(args[0]); err != nil {
				return err
			}
			return k.Folder.Remove(args[0])
		},
	})
}

func (k Kit) server(name string) (*mcpserver.Definition, error) {
	path, found := k.Folder.Servers()[name]
	if !found {
		return nil, cli.Usage("you have added no server called %q: `pipit mcp list` shows them", name)
	}
	return mcpserver.Read(path)
}

func (k Kit) addServerCommand() *cobra.Command {
	var yes, network bool
	var env, headers, defaults []string
	command := &cobra.Command{
		Use: "add NAME (URL | -- COMMAND...)", Short: "Add a server, whose tools become actions", Args: cobra.MinimumNArgs(2),
		Long: "Starts or dials the server, and shows its tools. A command runs with your rights, from this look on.\nEvery call is read back until `pipit mcp trust` marks its tool as only reading.",
		Example: `  pipit mcp add git --default repo_path=$HOME/notes -- mcp-server-git
  pipit mcp add wiki https://wiki.example/mcp --header "Authorization: Bearer $TOKEN"`,
		RunE: func(command *cobra.Command, args []string) error {
			server, err := newServer(args[0], args[1:], env, headers, defaults)
			if err != nil {
				return err
			}
			server.Network = server.Network || network
			if _, taken := k.Folder.Checksums()[server.Name]; taken && k.Folder.Servers()[server.Name] == "" {
				return cli.Usage("one of your plugins is called %s: choose another name", server.Name)
			}
			return k.learn(command.Context(), server, yes)
		},
	}
	command.Flags().BoolVarP(&yes, "yes", "y", false, "accept its tools without asking")
	command.Flags().BoolVar(&network, "network", false, "the command uses the internet, so `offline = true` refuses it")
	command.Flags().StringArrayVar(&env, "env", nil, "give the command a variable: `NAME=VALUE`, or NAME for its value here")
	command.Flags().StringArrayVar(&headers, "header", nil, "send the URL a header: `\"NAME: VALUE\"`")
	command.Flags().StringArrayVar(&defaults, "default", nil, "a value for each tool that has the parameter: `PARAM=VALUE`")
	return command
}

func newServer(name string, target, env, headers, defaults []string) (server *mcpserver.Definition, err error) {
	if name == "" || name[0] < 'a' || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789_") != "" {
		return nil, cli.Usage("a server's name is of lower-case letters, digits and underscores, and begins with a letter")
	}
	server = &mcpserver.Definition{Name: name}
	if server.Defaults, err = pairs(defaults, "="); err != nil {
		return nil, err
	}
	if strings.Contains(target[0], "://") {
		if len(target) > 1 || env != nil {
			return nil, cli.Usage("a URL takes no arguments and no --env")
		}
		return server, dialled(server, target[0], headers)
	}
	if headers != nil {
		return nil, cli.Usage("--header is for a URL: give a command --env")
	}
	return server, started(server, target, env)
}

func dialled(server *mcpserver.Definition, address string, headers []string) error {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return cli.Usage("a server's URL begins with https:// or http://")
	}
	server.URL, server.Network = address, !fetch.IsLocal(parsed.Hostname())
	if server.Network && parsed.Scheme == "http" && (headers != nil || parsed.User != nil) {
		return cli.Usage("http:// would send your login across the internet unencrypted: use https://")
	}
	server.Headers, err = pairs(headers, ":")
	return err
}

// started keeps this shell's folder and PATH, since pipit may be started at boot with others.
func started(server *mcpserver.Definition, command, env []string) (err error) {
	program, err := exec.LookPath(command[0])
	if err != nil {
		return cli.Usage("there is no program %q: install it, and give each of its arguments as a word of its own", command[0])
	}
	if program, err = filepath.Abs(program); err != nil {
		return err
	}
	server.Command = append([]string{program}, command[1:]...)
	env = append([]string{"PATH"}, env...)
	for i, variable := range env {
		if value, isSet := os.LookupEnv(variable); isSet {
			env[i] += "=" + value
		}
	}
	if server.Env, err = pairs(env, "="); err != nil {
		return err
	}
	server.Folder, err = os.Getwd()
	return err
}

func pairs(given []string, separator string) (map[string]string, error) {
	all := map[string]string{}
	for _, pair := range given {
		name, value, found := strings.Cut(pair, separator)
		if !found || name == "" {
			return nil, cli.Usage("%.20q needs a name, %q and a value", pair, separator)
		}
		all[strings.TrimSpace(name)] = strings.TrimSpace(value)
	}
	return all, nil
}

func (k Kit) acceptCommand() *cobra.Command {
	var yes bool
	command := &cobra.Command{
		Use: "accept NAME", Short: "Show how a server's tools have changed, and accept them", Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			server, err := k.server(args[0])
			if err != nil {
				return err
			}
			return k.learn(command.Context(), server, yes)
		},
	}
	command.Flags().BoolVarP(&yes, "yes", "y", false, "accept them without asking")
	return command
}

// learn asks a server for its tools, and saves them if the user agrees.
func (k Kit) learn(ctx context.Context, server *mcpserver.Definition, yes bool) error {
	if server.Network {
		if err := k.MayGoOnline(); err != nil {
			return err
		}
	}
	offered, err := offeredBy(ctx, server)
	if err != nil {
		return err
	}
	known := server.Tools != nil
	differences := server.Accept(offered)
	if known && differences == nil {
		cli.Note("the tools of %s are as you accepted them", server.Name)
		return nil
	}
	if earlier, err := k.server(server.Name); err == nil && !known {
		server.Inherit(earlier)
	}
	for _, difference := range differences {
		cli.Note("%s", difference)
	}
	for param := range server.Defaults {
		if !known && !slices.ContainsFunc(server.Tools, func(tool mcpserver.Tool) bool { return tool.Takes(param) }) {
			return cli.Usage("no tool of %s has a parameter %q", server.Name, param)
		}
	}
	err = k.save(ctx, server, true, func([]string) error {
		if yes || agreed("Accept these tools?") {
			return nil
		}
		return errors.New("nothing is saved: to accept these tools, run it again with --yes")
	})
	if err == nil {
		cli.Note("accepted the tools of %s; a call is read back until `pipit mcp trust ACTION` marks its tool as only reading", server.Name)
	}
	return err
}

func offeredBy(ctx context.Context, server *mcpserver.Definition) ([]mcpserver.Tool, error) {
	ctx, cancel := context.WithTimeout(ctx, firstStartTimeout)
	defer cancel()
	session, err := server.Open(ctx)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	offered, err := session.Tools(ctx)
	if err == nil && len(offered) == 0 {
		err = fmt.Errorf("the %s server offers no tools", server.Name)
	}
	return offered, err
}

// save checks a definition as any plugin is checked, and installs it unless consent, which is given its clashes, fails.
func (k Kit) save(ctx context.Context, server *mcpserver.Definition, show bool, consent func(clashes []string) error) error {
	scratch, err := os.MkdirTemp(homedir.SystemTemp(), "pipit-mcp-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	path := filepath.Join(scratch, server.Name+rpc.PluginServerSuffix)
	content, _ := json.Marshal(server) // it came from JSON and from text
	if err := os.WriteFile(path, content, 0o600); err != nil {
		return err
	}
	manifest, clashes, err := k.inspect(ctx, path)
	if err == nil && show {
		err = printActions(manifest, clashes)
	}
	if err == nil {
		err = consent(clashes)
	}
	if err == nil {
		_, err = k.Folder.Install(path, server.Name)
	}
	if err == nil {
		_, err = listPlugins(ctx) // so that the next request finds its manifest cached
	}
	return err
}

type listedServer struct {
	Name string `json:"name"`
	// Target is the program or the host. Arguments, paths and headers often hold keys.
	Target string       `json:"target"`
	Tools  []listedTool `json:"tools"`
}

type listedTool struct {
	Action    string   `json:"action"`
	OnlyReads bool     `json:"only_reads"`
	Patterns  []string `json:"patterns,omitempty"`
	Examples  []string `json:"examples,omitempty"`
}

func (k Kit) listServersCommand() *cobra.Command {
	command := &cobra.Command{Use: "list", Short: "List the servers and their tools, starting none", Args: cobra.NoArgs}
	asJSON := cli.JSONFlag(command)
	command.RunE = func(*cobra.Command, []string) error {
		all, rows := []listedServer{}, [][]string{{"SERVER", "AT", "ACTION", "RUNS"}}
		for _, name := range slices.Sorted(maps.Keys(k.Folder.Servers())) {
			server, err := k.server(name)
			if err != nil {
				cli.Note("%v", err)
				continue
			}
			listed := listedServer{Name: name}
			if len(server.Command) > 0 {
				listed.Target = filepath.Base(server.Command[0])
			} else if address, err := url.Parse(server.URL); err == nil {
				listed.Target = address.Host
			}
			for _, tool := range server.Tools {
				runs := "after a yes"
				if tool.OnlyReads {
					runs = "at once"
				}
				listed.Tools = append(listed.Tools, listedTool{server.Action(tool), tool.OnlyReads, tool.Patterns, tool.Examples})
				rows = append(rows, []string{name, listed.Target, server.Action(tool), runs})
			}
			all = append(all, listed)
		}
		if *asJSON {
			return cli.PrintJSON(map[string]any{"servers": all})
		}
		return cli.PrintTable(rows)
	}
	return command
}
