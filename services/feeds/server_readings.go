package feeds

import (
	"context"
	"errors"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	feedsv1 "pipit/proto/pipit/feeds/v1"
	"pipit/services/feeds/clean"
	"pipit/services/feeds/queue"
	"pipit/services/feeds/series"
)

// period is the times from one through another.
type period struct{ from, through int64 }

func (s *server) RemoveReadings(ctx context.Context, request *feedsv1.RemoveReadingsRequest) (*feedsv1.RemoveReadingsResponse, error) {
	f, err := feedByName(s.db, request.Name)
	if err != nil {
		return nil, err
	}
	zone := s.zone(f.zone)
	doomed, err := periodToRemove(request, zone)
	if err != nil {
		return nil, status.Error(codes.InvalidArgument, printable(err.Error()))
	}
	// A reading that has just been pushed may still be on its way. On a full disk it stays there, so the wait is short.
	patient, cancel := context.WithTimeout(ctx, shortPatience)
	defer cancel()
	_ = s.queue.Await(patient, 1, f.id, agentClean, agentValidate, agentOrder)
	response := &feedsv1.RemoveReadingsResponse{}
	return response, s.deleting(func(tx *queue.Tx) error {
		ordered := series.Series{DB: tx, Feed: f.id}
		count, first, err := timesIn(ordered, doomed, zone)
		if err != nil {
			return err
		}
		if request.At != "" && count > 1 {
			return status.Errorf(codes.InvalidArgument, "%d readings fit %q: give the whole time of one, such as %s", count, request.At, strings.Join(first, " or "))
		}
		rejected, err := selectAll(tx, func(line *int) []any { return []any{line} },
			`DELETE FROM quarantine WHERE feed = ? AND at BETWEEN ? AND ? RETURNING line`, f.id, doomed.from, doomed.through)
		if err == nil && count+len(rejected) == 0 {
			return status.Errorf(codes.NotFound, "%s has no reading then: `pipit feeds export` lists their times", f.name)
		}
		response.Readings, response.Rejected = uint32(count), uint32(len(rejected))
		return errors.Join(err, ordered.Drop(doomed.from, doomed.through), s.rearm(tx, `feed = ?`, f.id),
			sendChange(tx, ordered, change{From: doomed.from, LiveFrom: series.End}))
	})
}

// periodToRemove takes `at` to be as exact as it is written: a day, a minute, a second or a microsecond.
func periodToRemove(request *feedsv1.RemoveReadingsRequest, zone *time.Location) (period, error) {
	if (request.At == "") == (request.From == "") {
		return period{}, errors.New("give a time for one of at and from")
	}
	if request.From == "now" {
		return period{time.Now().UnixMicro(), series.End}, nil
	}
	text := request.At + request.From
	start, err := clean.Time(text, clean.Years, zone)
	if err != nil {
		return period{}, errors.New(err.Error() + "; write it like 2026-03-14 or '2026-03-14 09:30'")
	}
	if request.From != "" {
		return period{start.UnixMicro(), series.End}, nil
	}
	_, clock, hasClock := strings.Cut(text, ":")
	var end time.Time
	switch {
	case start.Nanosecond() != 0 || strings.Contains(clock, ".0"):
		end = start.Add(time.Microsecond)
	case !hasClock && start.In(zone).Format(time.TimeOnly) == "00:00:00":
		end = start.In(zone).AddDate(0, 0, 1)
	case hasClock && !strings.Contains(clock, ":"):
		end = start.Add(time.Minute)
	default:
		end = start.Add(time.Second)
	}
	return period{start.UnixMicro(), end.UnixMicro() - 1}, nil
}

// timesIn counts the readings of a period, and words the times of the first few.
func timesIn(ordered series.Series, p period, zone *time.Location) (count int, first []string, err error) {
	const mostListed = 3
	for points, err := range ordered.Read(p.from, p.through) {
		if err != nil {
			return 0, nil, err
		}
		count += len(points)
		for _, point := range points[:min(len(points), mostListed-len(first))] {
			first = append(first, time.UnixMicro(point.Time).In(zone).Format("2006-01-02T15:04:05.000000Z07:00"))
		}
	}
	return count, first, nil
}
