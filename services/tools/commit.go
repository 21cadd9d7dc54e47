package tools

import (
	"context"
	"errors"
	"log"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pluginv1 "pipit/proto/pipit/plugin/v1"
	toolsv1 "pipit/proto/pipit/tools/v1"
	"pipit/services/platform/calljournal"
	"pipit/services/platform/explain"
)

func (s *server) Commit(ctx context.Context, request *toolsv1.CommitRequest) (*toolsv1.CommitResponse, error) {
	journalled := isDurable(request.Id)
	if journalled {
		ctx = context.WithoutCancel(ctx) // stopping halfway would only make the outcome unknown
		end, err := s.ledger.track(request.Id)
		if err != nil {
			return nil, err
		}
		defer end()
	}
	call, err := s.ledger.begin(ctx, request.Id)
	if err != nil {
		return nil, err
	}
	outcome, state, err := s.run(ctx, call, journalled)
	s.readFurther(ctx, outcome, call.client)
	if journalled {
		if err := s.ledger.finish(ctx, request.Id, state, keptReply(outcome, err)); err != nil {
			log.Printf("journalling the end of %s: %v", call.Action, err)
		}
	}
	return &toolsv1.CommitResponse{Outcome: outcome}, err
}

// run makes a call, and gives its state for the journal. It is "failed" only if the plugin said so, or was never asked.
func (s *server) run(ctx context.Context, call prepared, journalled bool) (outcome *pluginv1.Outcome, state string, err error) {
	if call.Action == setForLater {
		return s.later.set(ctx, call)
	}
	started := time.Now()
	action, err := s.allowed(call.Action, call.client)
	if err != nil {
		return nil, calljournal.Failed, err
	}
	err = action.process.use(ctx, func(ctx context.Context, plugin pluginv1.PluginServiceClient) error {
		called, err := plugin.Call(ctx, call.CallRequest)
		outcome = called.GetOutcome()
		return err
	})
	if err == nil && outcome != nil {
		s.report(ctx, action, "SUCCESS", started)
		return outcome, calljournal.Done, nil
	}
	s.report(ctx, action, "FAILURE", started)
	if err == nil {
		return nil, calljournal.Unknown, status.Errorf(codes.Aborted, "the %s plugin gave no outcome. %s", action.process.name, calljournal.OutcomeUnknown)
	}
	if mayHaveHappened(err) && (journalled || action.Effect != pluginv1.Effect_EFFECT_READ) {
		return nil, calljournal.Unknown, status.Errorf(codes.Aborted, "%s. %s", explain.Error(err), calljournal.OutcomeUnknown)
	}
	return nil, calljournal.Failed, err
}

// mayHaveHappened holds for a failure that is not the plugin's word that it did nothing.
// INTERNAL is how gRPC reports an answer that could not be encoded or decoded.
func mayHaveHappened(err error) bool {
	return errors.Is(err, errPluginDied) || status.Code(err) == codes.DeadlineExceeded || status.Code(err) == codes.Internal
}

// keptReply is what the journal keeps of a call's end: never words that were fetched, or the model's.
func keptReply(outcome *pluginv1.Outcome, err error) string {
	if err != nil {
		return explain.Error(err)
	}
	if outcome.Untrusted || outcome.Source != pluginv1.Source_SOURCE_UNSPECIFIED {
		return ""
	}
	return outcome.Reply
}
