// Package analysis is what the swarm's callers share: following a job, and its report as JSON.
package analysis

import (
	"context"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	swarmv1 "pipit/proto/pipit/swarm/v1"
	"pipit/proto/rpc"
)

// A service that is killed is back within this many tries.
const reconnections = 10

// Follow shows each state of a job until it has ended, through restarts of the
// service. It returns the last state that it saw, even with an error.
func Follow(ctx context.Context, swarm swarmv1.SwarmServiceClient, id int64, show func(*swarmv1.Job)) (last *swarmv1.Job, err error) {
	for failures := 0; ; failures++ {
		for response, failure := range rpc.Receive(swarm.WatchJob(ctx, &swarmv1.WatchJobRequest{Id: id})) {
			if err = failure; err == nil {
				last, failures = response.Job, 0
				show(last)
			}
		}
		passing := status.Code(err) == codes.Unavailable || status.Code(err) == codes.FailedPrecondition && last != nil
		if !passing || failures == reconnections {
			return last, err
		}
		select {
		case <-time.After(10 * time.Millisecond << min(failures, 7)):
		case <-ctx.Done():
			return last, ctx.Err()
		}
	}
}
