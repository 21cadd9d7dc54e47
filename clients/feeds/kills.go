package feeds

import (
	"context"
	"errors"
	"time"

	healthv1 "google.golang.org/grpc/health/grpc_health_v1"

	"pipit/clients/session"
	feedsv1 "pipit/proto/pipit/feeds/v1"
	"pipit/proto/rpc"
)

// startPatience is how long the service may stay away. A call that has reached it has no such limit.
const startPatience = 15 * time.Second

var errStale = errors.New("the feeds service does not start, so the launcher is stuck or from an older version: run `pipit down`, and try again")

// throughKills repeats a call that is safe to repeat for as long as kills end it.
func throughKills(ctx context.Context, call func(client) error) error {
	giveUp := time.Now().Add(startPatience)
	for pause := 2 * time.Millisecond; ; pause = min(2*pause, 20*time.Millisecond) {
		s, err := session.Start()
		if err != nil {
			return err
		}
		starting, cancel := context.WithDeadline(ctx, giveUp)
		_, err = healthv1.NewHealthClient(s.Conn(rpc.Feeds)).Check(starting, &healthv1.HealthCheckRequest{})
		if cancel(); err == nil {
			err = call(feedsv1.NewFeedsServiceClient(s.Conn(rpc.Feeds)))
			giveUp = time.Now().Add(startPatience)
		} else if time.Now().After(giveUp) {
			err = errStale
		}
		if s.Close(); err == nil || ctx.Err() != nil || !session.WasKilled(err) {
			return err
		}
		time.Sleep(pause)
	}
}
