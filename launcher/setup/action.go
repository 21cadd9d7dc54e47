package setup

import (
	"context"

	"pipit/clients/session"
	pluginv1 "pipit/proto/pipit/plugin/v1"
	toolsv1 "pipit/proto/pipit/tools/v1"
	"pipit/proto/rpc"
	"pipit/services/platform/calljournal"
)

// tryAction runs an action that only reads, to see whether new settings work.
func tryAction(ctx context.Context, action string) (*pluginv1.Outcome, error) {
	s, err := session.Start()
	if err != nil {
		return nil, err
	}
	defer s.Close()
	tools := toolsv1.NewToolsServiceClient(s.Conn(rpc.Tools))
	prepared, err := tools.Prepare(ctx, &toolsv1.PrepareRequest{Action: action, Client: "cli"})
	if err != nil {
		return nil, err
	}
	return calljournal.Commit(ctx, tools, prepared.Id)
}
