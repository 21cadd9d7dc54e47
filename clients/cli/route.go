package cli

import (
	"github.com/spf13/cobra"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"pipit/clients/session"
	agentv1 "pipit/proto/pipit/agent/v1"
	"pipit/proto/rpc"
	"pipit/services/platform/explain"
)

type routed struct {
	Action string         `json:"action"`
	Params map[string]any `json:"params"`
	Tier   string         `json:"tier"`
	Reason string         `json:"reason,omitempty"`
	Unread []string       `json:"unread,omitempty"`
	// Confidence is the classifier's, and Then the further commands of the same line.
	Confidence float32  `json:"confidence,omitempty"`
	Then       []routed `json:"then,omitempty"`
	Error      string   `json:"error,omitempty"`
}

func routedOf(step *agentv1.Step, further ...*agentv1.Step) routed {
	line := routed{Action: step.Action, Params: step.Params.AsMap(), Tier: step.Tier, Reason: step.Reason, Unread: step.Unread, Confidence: step.Confidence}
	for _, next := range further {
		line.Then = append(line.Then, routedOf(next))
	}
	return line
}

func routeCommand() *cobra.Command {
	var llm, noLLM bool
	command := &cobra.Command{
		Use:     "route",
		Short:   "Show where each line of standard input would go, and run nothing",
		Long:    "Prints a line of JSON for each line of standard input, each taken alone. Nothing is run.\nA line that is no request routes as chat, with an \"error\".",
		Example: `  echo "turn the wifi off" | pipit route`,
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			s, err := session.Start()
			if err != nil {
				return err
			}
			routing := agentv1.Routing_ROUTING_UNSPECIFIED
			if llm {
				routing = agentv1.Routing_ROUTING_LLM_ONLY
			} else if noLLM {
				routing = agentv1.Routing_ROUTING_NO_LLM
			}
			return eachLine(func(line string) error {
				var response *agentv1.RouteResponse
				err := rpc.CheckRequest(line)
				if err == nil {
					response, err = s.Agent().Route(command.Context(), &agentv1.RouteRequest{Text: line, Routing: routing})
				}
				if code := status.Code(err); code == codes.InvalidArgument || code == codes.OutOfRange {
					return PrintJSON(routed{Action: "chat", Params: map[string]any{}, Tier: "none", Error: explain.Error(err)})
				} else if err != nil {
					return err
				}
				return PrintJSON(routedOf(response.Step, response.FurtherSteps...))
			})
		},
	}
	command.Flags().BoolVar(&llm, "llm", false, "let the chat model alone decide, among all actions")
	command.Flags().BoolVar(&noLLM, "no-llm", false, "never ask the chat model")
	command.MarkFlagsMutuallyExclusive("llm", "no-llm")
	return command
}
