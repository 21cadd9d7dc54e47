package schedule

import (
	"context"
	"slices"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	schedulev1 "pipit/proto/pipit/schedule/v1"
)

// unanswered holds from a ring's start until the user stops or snoozes it, or it is too old to snooze.
func (e entry) unanswered(now time.Time) bool {
	return e.ringing(now) || !e.OnPhone && !e.Answered && now.Sub(e.Rang) < snoozeWithin
}

func (s *server) ListRings(context.Context, *schedulev1.ListRingsRequest) (*schedulev1.ListRingsResponse, error) {
	now := s.now()
	s.mu.Lock()
	defer s.mu.Unlock()
	var rings []*schedulev1.Ring
	for _, e := range s.store.where(func(e entry) bool { return e.unanswered(now) }) {
		e.announced(now) // on this copy, for one whose first announcement is still being spoken
		rings = append(rings, &schedulev1.Ring{Id: e.ID, Text: e.heading(), Time: timestamppb.New(e.Rang), Until: timestamppb.New(e.Rang.Add(snoozeWithin))})
	}
	slices.SortStableFunc(rings, func(a, b *schedulev1.Ring) int { return b.Time.AsTime().Compare(a.Time.AsTime()) })
	return &schedulev1.ListRingsResponse{Rings: rings}, nil
}
