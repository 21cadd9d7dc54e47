package tts

import (
	"context"
	"time"

	"google.golang.org/grpc"

	ttsv1 "pipit/proto/pipit/tts/v1"
)

// A little over the longest spoken request, so that a stuck listener cannot silence an alarm.
const longestHold = 70 * time.Second

func (s *server) Hold(_ *ttsv1.HoldRequest, stream grpc.ServerStreamingServer[ttsv1.HoldResponse]) error {
	ended := make(chan struct{})
	s.holds.Store(ended, nil)
	defer close(ended)
	defer s.holds.Delete(ended)
	if err := stream.Send(&ttsv1.HoldResponse{}); err != nil {
		return err
	}
	select {
	case <-stream.Context().Done():
	case <-s.draining:
	case <-time.After(longestHold):
	}
	return nil
}

// awaitHolds waits only for the holds that are in force now, so that endless talk cannot put speech off for ever.
func (s *server) awaitHolds(ctx context.Context) error {
	var current []chan struct{}
	for ended := range s.holds.Range {
		current = append(current, ended.(chan struct{}))
	}
	for _, ended := range current {
		select {
		case <-ended:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}
