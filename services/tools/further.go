package tools

import (
	"context"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/structpb"

	pluginv1 "pipit/proto/pipit/plugin/v1"
	toolsv1 "pipit/proto/pipit/tools/v1"
)

const mostFurther = 4

// readFurther adds to an outcome the readings that it asks for, since a plugin cannot call another. Theirs are not followed in turn.
func (s *server) readFurther(ctx context.Context, outcome *pluginv1.Outcome, client string) {
	readings := outcome.GetFurther()
	for _, reading := range readings[:min(len(readings), mostFurther)] {
		action, err := s.allowed(reading.Action, client)
		if err != nil || action.Effect != pluginv1.Effect_EFFECT_READ {
			continue
		}
		read, err := s.read(ctx, reading, client)
		if err != nil {
			read = &pluginv1.Outcome{Reply: reading.IfFailed}
		}
		outcome.Reply = strings.TrimSpace(outcome.Reply + " " + read.Reply)
		outcome.Untrusted, outcome.Source = outcome.Untrusted || read.Untrusted, max(outcome.Source, read.Source)
		if read.Result != nil && outcome.Result.GetFields() != nil {
			outcome.Result.Fields[reading.Action] = structpb.NewStructValue(read.Result)
		}
	}
	if outcome != nil {
		outcome.Further = nil
	}
}

func (s *server) read(ctx context.Context, reading *pluginv1.Reading, client string) (*pluginv1.Outcome, error) {
	ready, err := s.Prepare(ctx, &toolsv1.PrepareRequest{Action: reading.Action, Params: reading.Params, Client: client})
	if err != nil {
		return nil, err
	}
	if ready.Question != nil || ready.ReadBack != "" {
		_ = s.ledger.discard(ctx, ready.Id) // or else it expires
		return nil, status.Error(codes.FailedPrecondition, "it needs an answer from the user")
	}
	call, err := s.ledger.begin(ctx, ready.Id)
	if err != nil {
		return nil, err
	}
	outcome, _, err := s.run(ctx, call, false)
	return outcome, err
}
