// Package sample has a comment at the end of each line that must be reported.
package sample

import (
	"time"

	"pipit/services/platform/wallclock"
	"pipit/services/platform/when"
)

type note struct{ written, expires time.Time }

func tomorrow() (time.Time, error) {
	return time.Now().Add(24 * time.Hour), nil // reported
}

func wrong(said when.When) []any {
	n := note{
		written: time.UnixMilli(0), // reported
		expires: time.Now().Add(time.Minute),
	}
	next, _ := tomorrow()
	at, _ := said.Resolve(time.Now()) // reported
	return []any{
		n.written.Format(time.Kitchen), time.Until(n.expires), next.Weekday(), at,
		time.Now().Hour(), // reported
		time.Date(2030, 1, 1, 0, 0, 0, 0, time.Local), // reported
	}
}

func right() []any {
	started := time.Now()
	return []any{time.Since(started), started.UnixMilli(), started.UTC().Hour(), started.In(wallclock.Zone()).Day(), started.Format(time.RFC3339), wallclock.Now().Hour()}
}
