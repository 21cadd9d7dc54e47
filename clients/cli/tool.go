package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/structpb"

	"pipit/clients/session"
	pluginv1 "pipit/proto/pipit/plugin/v1"
	toolsv1 "pipit/proto/pipit/tools/v1"
	"pipit/proto/rpc"
	"pipit/services/platform/calljournal"
	"pipit/services/platform/explain"
)

func toolCommand() *cobra.Command {
	command := Group("tool", toolListCommand(), toolCallCommand())
	command.Short = "List the actions, or call one directly"
	return command
}

func toolsClient() (toolsv1.ToolsServiceClient, error) {
	s, err := session.StartInZone()
	return toolsv1.NewToolsServiceClient(s.Conn(rpc.Tools)), err
}

type listedAction struct {
	Name        string          `json:"name"`
	Plugin      string          `json:"plugin"`
	Description string          `json:"description"`
	Effect      string          `json:"effect"`
	Network     bool            `json:"network"`
	Schema      json.RawMessage `json:"schema"`
	Patterns    []string        `json:"patterns"`
	Examples    []string        `json:"examples"`
	// OffFor is "all", or the clients that may not run it.
	OffFor []string `json:"off_for,omitempty"`
}

func listActions(ctx context.Context) (actions []listedAction, problems []string, err error) {
	tools, err := toolsClient()
	if err != nil {
		return nil, nil, err
	}
	listed, err := tools.List(ctx, &toolsv1.ListRequest{})
	offFor := map[string][]string{}
	for _, off := range listed.GetSwitchedOff() {
		if offFor[off.Action] = off.Clients; len(off.Clients) == 0 {
			offFor[off.Action] = []string{"all"}
		}
	}
	for _, manifest := range listed.GetManifests() {
		for _, a := range manifest.Actions {
			actions = append(actions, listedAction{a.Name, manifest.Name, a.Description, EffectName(a.Effect), a.Network, json.RawMessage(a.ParamsSchema), a.Patterns, a.Examples, offFor[a.Name]})
		}
	}
	return actions, listed.GetProblems(), err
}

// EffectName gives "read", "local", "outward" or "destructive".
func EffectName(effect pluginv1.Effect) string {
	return strings.ToLower(strings.TrimPrefix(effect.String(), "EFFECT_"))
}

// signature gives "seconds [label]".
func (a listedAction) signature() string {
	var schema struct {
		Required   []string
		Properties map[string]any
	}
	_ = json.Unmarshal(a.Schema, &schema) // the tools service has checked it
	names := schema.Required
	for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
		if !slices.Contains(schema.Required, name) {
			names = append(names, "["+name+"]")
		}
	}
	return strings.Join(names, " ")
}

func toolListCommand() *cobra.Command {
	command := &cobra.Command{Use: "list", Short: "List the actions of every plugin", Args: cobra.NoArgs}
	asJSON := JSONFlag(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		actions, problems, err := listActions(command.Context())
		if err != nil {
			return err
		}
		for _, problem := range problems {
			Note("%s", problem)
		}
		if *asJSON {
			return PrintJSON(map[string]any{"actions": actions})
		}
		rows := [][]string{{"ACTION", "PARAMETERS", "PLUGIN", "EFFECT", ""}}
		for _, action := range actions {
			if action.OffFor != nil {
				action.Description += " (off for " + strings.Join(action.OffFor, ", ") + ")"
			}
			rows = append(rows, []string{action.Name, action.signature(), action.Plugin, action.Effect, action.Description})
		}
		return PrintTable(rows)
	}
	return command
}

func toolCallCommand() *cobra.Command {
	var yes bool
	command := &cobra.Command{
		Use:   "call ACTION [JSON]",
		Short: "Call an action, and print its result as JSON",
		Long:  "Calls an action. Its result goes to stdout as JSON, and its reply to stderr.\nOne that needs a confirmation is only read back, with exit code 3, unless --yes is given.",
		Example: `  pipit tool call set_timer '{"seconds": 90}'
  pipit tool call --yes send_sms '{"to": "+15550100", "body": "On my way"}'`,
		Args: cobra.RangeArgs(1, 2),
		ValidArgsFunction: func(command *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
			if len(args) == 0 {
				actions, _, _ := listActions(command.Context())
				for _, action := range actions {
					names = append(names, action.Name+"\t"+action.Description)
				}
			}
			return names, cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(command *cobra.Command, args []string) error {
			params := &structpb.Struct{}
			if len(args) == 2 && params.UnmarshalJSON([]byte(args[1])) != nil {
				return Usage(`the parameters must be one JSON object, like '{"seconds": 90}'`)
			}
			return callTool(command.Context(), &toolsv1.PrepareRequest{Action: args[0], Params: params, Client: "cli"}, yes)
		},
	}
	command.Flags().BoolVarP(&yes, "yes", "y", false, "confirm in advance")
	return command
}

func callTool(ctx context.Context, request *toolsv1.PrepareRequest, yes bool) error {
	tools, err := toolsClient()
	if err != nil {
		return err
	}
	prepared, err := tools.Prepare(ctx, request)
	switch {
	case status.Code(err) == codes.NotFound:
		return Usage("%s", explain.Error(err))
	case err != nil:
		return err
	case prepared.Question != nil:
		fmt.Println(Printable(prepared.Question.Text))
		Note("nothing was done: call again with the answer as %q", prepared.Question.Param)
		return exitCode(exitWaiting)
	case prepared.ReadBack != "" && !yes:
		_, _ = tools.Discard(ctx, &toolsv1.DiscardRequest{Id: prepared.Id}) // it would expire anyway
		fmt.Println(Printable(prepared.ReadBack))
		Note("nothing was done: call again with --yes")
		return exitCode(exitWaiting)
	}
	outcome, err := calljournal.Commit(ctx, tools, prepared.Id)
	if err != nil {
		if ctx.Err() != nil && prepared.ReadBack != "" {
			Note("the call was confirmed, so it may still go through")
		}
		return err
	}
	Note("%s", outcome.GetReply())
	return PrintJSON(outcome.GetResult().AsMap())
}
