package schedule

import (
	"context"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	schedulev1 "pipit/proto/pipit/schedule/v1"
	"pipit/services/platform/when"
)

const (
	day          = 24 * time.Hour
	mostSkips    = 100
	errManySkips = "it skips 100 times already, which is the most"
)

func (s *server) Skip(_ context.Context, request *schedulev1.SkipRequest) (*schedulev1.SkipResponse, error) {
	response := &schedulev1.SkipResponse{}
	return response, s.edit(func(now time.Time) error {
		e, found := s.store.get(request.Id)
		if !found || !e.set(now) || e.Rule.Repeat.Unit == 0 {
			return status.Error(codes.NotFound, "nothing of the kind repeats")
		}
		skip := when.Stretch{From: request.From.AsTime().In(now.Location()), To: request.To.AsTime().In(now.Location())}
		first := e.Rule.After(skip.From.Add(-time.Nanosecond))
		e.Rule = e.Rule.Without(skip, now)
		switch {
		case e.OnPhone:
			return status.Error(codes.FailedPrecondition, "that alarm is the phone's clock app's, so skip it there")
		case first.IsZero() || !skip.Meets(when.Stretch{From: first, To: first}):
			return status.Error(codes.FailedPrecondition, "it does not ring then")
		case len(e.Rule.Skips) > mostSkips:
			return status.Error(codes.ResourceExhausted, errManySkips)
		}
		response.Entry = e.message(now)
		return s.store.put(&e)
	})
}
