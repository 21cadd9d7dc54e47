// Package calljournal commits a prepared call, and reads what came of it in the journal of the tools service.
package calljournal

import (
	"cmp"
	"context"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pluginv1 "pipit/proto/pipit/plugin/v1"
	toolsv1 "pipit/proto/pipit/tools/v1"
	"pipit/services/platform/explain"
)

// OutcomeUnknown is what the user is told of an action that was interrupted.
const OutcomeUnknown = "I cannot tell whether it happened, and will not try it again"

// The states of a call in the journal.
const (
	Done    = "done"
	Failed  = "failed"
	Unknown = "unknown"
)

// Commit runs a prepared call. If the tools service dies under it, the outcome is read from the journal.
func Commit(ctx context.Context, tools toolsv1.ToolsServiceClient, id string) (*pluginv1.Outcome, error) {
	committed, err := tools.Commit(ctx, &toolsv1.CommitRequest{Id: id})
	if status.Code(err) != codes.Unavailable {
		return committed.GetOutcome(), err
	}
	settled, unreachable := tools.Settle(ctx, &toolsv1.SettleRequest{Id: id, Wait: true})
	if unreachable != nil || settled.Entry.State == Unknown {
		return nil, status.Errorf(codes.Aborted, "%s. %s", explain.Error(err), OutcomeUnknown)
	}
	if settled.Entry.State == Failed {
		return nil, status.Error(codes.FailedPrecondition, Describe(settled.Entry))
	}
	return &pluginv1.Outcome{Reply: Describe(settled.Entry)}, nil
}

// Describe tells the user what came of a call in the journal, whether or not its text is still kept.
func Describe(entry *toolsv1.JournalEntry) string {
	switch {
	case entry.Running:
		return "It is still under way."
	case entry.State == Done:
		return cmp.Or(entry.Reply, "It was done.")
	case entry.State == Failed:
		return "It was not done: " + cmp.Or(entry.Reply, "it failed")
	}
	return cmp.Or(entry.Reply, "I was interrupted. "+OutcomeUnknown+".")
}
