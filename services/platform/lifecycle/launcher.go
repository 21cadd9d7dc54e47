package lifecycle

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
		_, _ = s.launcher.SetWake(context.Background(), request)
	}
}

// BatchDelay says why work that nobody is waiting for should be put off: a low or hot
// battery, or a shortage of memory. It gives "" if the work may run, and takes at most two seconds.
func (s *Service) BatchDelay(ctx context.Context) (reason string) {
	if s.launcher == nil {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	answer, _ := s.launcher.CheckBatch(ctx, &launcherv1.CheckBatchRequest{}) // no answer is no reason to stop
	return answer.GetReason()
}
