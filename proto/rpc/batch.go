package rpc

import (
	"context"
	"time"

	launcherv1 "pipit/proto/pipit/launcher/v1"
)

// BatchRetry is how long to put off batch work before asking again.
const BatchRetry = time.Minute

// BatchDelay says why work that nobody is waiting for should be put off: a low or hot
// battery, or a shortage of memory. It gives "" if the work may run, and takes at most two seconds.
func (s *Service) BatchDelay(ctx context.Context) (reason string) {
	if s.Events == nil {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	answer, _ := s.Events.launcher.CheckBatch(ctx, &launcherv1.CheckBatchRequest{}) // no answer is no reason to stop
	return answer.GetReason()
}
