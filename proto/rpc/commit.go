package rpc

import (
	"context"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pluginv1 "pipit/proto/pipit/plugin/v1"
	toolsv1 "pipit/proto/pipit/tools/v1"
)

// OutcomeUnknown is what the user is told of an action that was interrupted.
const OutcomeUnknown = "I cannot tell whether it happened, and will not try it again"

// Commit runs a prepared call. If the tools service dies under it, the error says that it may have happened.
func Commit(ctx context.Context, tools toolsv1.ToolsServiceClient, id string) (*pluginv1.Outcome, error) {
	committed, err := tools.Commit(ctx, &toolsv1.CommitRequest{Id: id})
	if status.Code(err) == codes.Unavailable {
		err = status.Errorf(codes.Aborted, "%s. %s", Message(err), OutcomeUnknown)
	}
	return committed.GetOutcome(), err
}
