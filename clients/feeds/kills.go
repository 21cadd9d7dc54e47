package feeds

import (
	"context"
	"errors"
	"os"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	healthv1 "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"

	"pipit/clients/session"
	feedsv1 "pipit/proto/pipit/feeds/v1"
	"pipit/proto/rpc"
	"pipit/services/platform/explain"
	"pipit/services/platform/homedir"
)

// startPatience is how long the service may stay away. A call that has reached it has no such limit.
const startPatience = 15 * time.Second

var errStale = errors.New("the feeds service does not start, so the launcher is stuck or from an older version: run `pipit down`, and try again")

// killed reports whether a call failed because the service or the launcher was killed or restarted, rather than shut down or broken.
func killed(err error) bool {
	_, shutDown := os.Stat(homedir.Find().Socket(rpc.Launcher)) // only an orderly exit removes it
	return shutDown == nil && (status.Code(err) == codes.Unavailable || status.Code(err) == codes.FailedPrecondition && strings.HasSuffix(explain.Error(err), "(killed)"))
}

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
		if s.Close(); err == nil || ctx.Err() != nil || !killed(err) {
			return err
		}
		time.Sleep(pause)
	}
}
