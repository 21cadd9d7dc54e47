package rpc

import (
	"context"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	launcherv1 "pipit/proto/pipit/launcher/v1"
)

// WakeAt has the launcher start this service at that time, or never if it is zero.
func (s *Service) WakeAt(at time.Time) {
	request := &launcherv1.SetWakeRequest{Service: s.name}
	if !at.IsZero() {
		request.At = timestamppb.New(at)
	}
	if s.Home.Up() { // one that is going would be waited for, and the next one starts the service anyway
		_, _ = s.Events.launcher.SetWake(context.Background(), request)
	}
}
