package feeds

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"pipit/services/feeds/clean"
	"pipit/services/feeds/queue"
	"pipit/services/feeds/report"
	"pipit/services/feeds/series"
)

const (
	// largestValue leaves room for sums of squares.
	largestValue = 1e100
	// furthestAhead allows for a source whose clock or zone is wrong. A later time is a slip, or a forecast.
	furthestAhead = 24 * time.Hour
)

func (s *swarm) clean(_ context.Context, m queue.Message) (queue.Commit, error) {
	head, rows, err := unpackBatch(m.Body, (*decoder).raw)
	if err != nil {
		return nil, err
	}
	body := append(make([]byte, 0, len(m.Body)+16*len(rows)), pack(head)...)
	for _, reading := range clean.Read(rows, head.Format, s.zone(head.Zone)) {
		body = appendReading(body, reading)
	}
	return func(tx *queue.Tx) error { return tx.Post(m.Feed, len(rows), body, agentValidate) }, nil
}

// objection says why a reading cannot be used. A negative value is no reason: oil has had one.
func (b batch) objection(r clean.Reading, now time.Time) string {
	switch at := r.At.UnixMicro(); {
	case r.Fault != "":
		return r.Fault
	case at < series.Earliest || at > series.Latest:
		return "the time is outside the years 1 to 9999"
	case at > now.UnixMicro()+furthestAhead.Microseconds():
		return "the time is more than a day ahead"
	case math.Abs(r.Number) > largestValue:
		return fmt.Sprintf("the value is beyond %g", largestValue)
	case b.Min != nil && r.Number < *b.Min:
		return "the value is below the feed's min, " + report.Exact(*b.Min)
	case b.Max != nil && r.Number > *b.Max:
		return "the value is above the feed's max, " + report.Exact(*b.Max)
	}
	return ""
}

func (s *swarm) validate(_ context.Context, m queue.Message) (queue.Commit, error) {
	head, readings, err := unpackBatch(m.Body, (*decoder).reading)
	if err != nil {
		return nil, err
	}
	points := make([]series.Point, 0, len(readings))
	var rejected []clean.Reading
	now := time.Now()
	for _, r := range readings {
		if r.Fault = head.objection(r, now); r.Fault == "" {
			points = append(points, series.Point{Time: r.At.UnixMicro(), Value: r.Number})
		} else {
			rejected = append(rejected, r)
		}
	}
	body := series.Encode(pack(head), points)
	return func(tx *queue.Tx) error {
		return errors.Join(quarantine(tx, m.Feed, head.Import, rejected), tx.Post(m.Feed, len(points), body, agentOrder))
	}, nil
}

func quarantine(tx *queue.Tx, feed, origin int64, rejected []clean.Reading) error {
	if len(rejected) == 0 {
		return nil
	}
	insert, err := tx.Prepare(`INSERT INTO quarantine VALUES (?, ?, ?, ?, ?, ?, ?, ?)
		ON CONFLICT DO UPDATE SET line = excluded.line, reason = excluded.reason, origin = excluded.origin`)
	if err != nil {
		return err
	}
	defer insert.Close()
	for _, r := range rejected {
		var at *int64
		place := int64(r.Line)
		if !r.At.IsZero() {
			place = r.At.UnixMicro()
			at = &place
		}
		if _, err := insert.Exec(feed, at, place, printable(r.Time), printable(r.Value), r.Line, printable(r.Fault), origin); err != nil {
			return err
		}
	}
	f, err := feedByID(tx, feed)
	return errors.Join(err, tx.Complain(f.name+": "+printable(rejected[len(rejected)-1].Fault)),
		tx.Do(`UPDATE imports SET rejected = rejected + ? WHERE id = ?`, len(rejected), origin), tx.Nudge(feed, agentSummary))
}
