package feeds

import (
	"bufio"
	"context"
	"errors"
	"hash/crc32"
	"iter"
	"log"
	"maps"
	"slices"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"

	feedsv1 "pipit/proto/pipit/feeds/v1"
	"pipit/services/feeds/analysis"
	"pipit/services/feeds/clean"
	"pipit/services/feeds/queue"
	"pipit/services/feeds/report"
	"pipit/services/feeds/series"
	"pipit/services/feeds/source"
	"pipit/services/platform/span"
	"pipit/services/platform/sqlite"
)

type server struct {
	feedsv1.UnimplementedFeedsServiceServer
	*swarm
	running context.Context // ends when the agents stop
}

var errStopping = status.Error(codes.Unavailable, "the service is stopping")

// whileRunning ends a call's wait when the agents stop, with an error that has the caller try the next process.
func (s *server) whileRunning(ctx context.Context, wait func(context.Context) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.running, cancel)()
	err := wait(ctx)
	if err != nil && s.running.Err() != nil {
		return errStopping
	}
	return err
}

func (s *swarm) describe(db database, f feed) (*feedsv1.Feed, error) {
	described := &feedsv1.Feed{Name: f.name, Unit: f.source.Unit, Error: f.error}
	if f.nextPoll != nil {
		described.Source, described.Every, described.NextPoll = source.Label(f.source), durationpb.New(source.Every(f.source)), analysis.Stamp(*f.nextPoll)
	}
	var r feedsv1.Report
	err := mergeOutput(db, f.id, agentSummary, &r)
	if described.Count = r.Count; r.Count > 0 {
		described.Last, described.LastText = &feedsv1.Reading{Time: r.LastTime, Value: r.Last}, report.Amount(report.Figure(r.Last), f.source.Unit)
		described.LastTimeText, described.Revision = report.Moment(r.LastTime.AsTime().In(s.zone(f.zone))), crc32.ChecksumIEEE(encode(&r))
	}
	return described, err
}

func (s *server) List(context.Context, *feedsv1.ListRequest) (*feedsv1.ListResponse, error) {
	feeds, err := selectFeeds(s.db, `ORDER BY key`)
	response := &feedsv1.ListResponse{Presets: source.Presets(), Unused: slices.Sorted(maps.Keys(s.config.Sources))}
	for _, f := range feeds {
		described, err := s.describe(s.db, f)
		if err != nil {
			return nil, err
		}
		response.Feeds = append(response.Feeds, described)
		response.Unused = slices.DeleteFunc(response.Unused, func(name string) bool { return strings.EqualFold(name, f.name) && f.nextPoll != nil })
	}
	return response, err
}

func (s *server) Remove(ctx context.Context, request *feedsv1.RemoveRequest) (*feedsv1.RemoveResponse, error) {
	err := s.deleting(func(tx *queue.Tx) error {
		f, err := feedByName(tx, request.Name)
		if err != nil {
			return err
		}
		return s.remove(tx, f)
	})
	if err != nil {
		return nil, err
	}
	if err := sqlite.Scrub(context.WithoutCancel(ctx), s.db); err != nil {
		log.Print(err) // the feed is removed even so, which is how a full disk is relieved
	}
	s.events.Publish("FEED REMOVED", "", 0)
	return &feedsv1.RemoveResponse{}, nil
}

// deleting is a transaction that works on a full disk.
func (s *swarm) deleting(work queue.Commit) error {
	return sqlite.WithReserve(s.db, func() error { return s.queue.Transact(work) })
}

func (s *swarm) remove(tx *queue.Tx, f feed) error {
	tx.After(func() { s.files.close(f.id) })
	tx.After(s.keepNames)
	tx.After(s.rescheduled.raise)
	return errors.Join(tx.Drop(f.id), tx.Do(`DELETE FROM feeds WHERE id = ?`, f.id))
}

// since reads a request's start, which is a length of time before now or a date in the feed's zone.
func (s *server) since(text string, f feed) (int64, error) {
	if text == "" {
		return series.Start, nil
	}
	if before, err := span.Parse(text); err == nil {
		return time.Now().Add(-before).UnixMicro(), nil
	}
	at, err := clean.Time(text, clean.Years, s.zone(f.zone))
	if err != nil {
		return 0, status.Errorf(codes.InvalidArgument, "since takes a date such as 2024-01-31 or a length of time such as 7d, and %q is neither", text)
	}
	return at.UnixMicro(), nil
}

func (s *server) GetReport(ctx context.Context, request *feedsv1.GetReportRequest) (*feedsv1.GetReportResponse, error) {
	f, err := feedByName(s.db, request.Name)
	if err != nil {
		return nil, err
	}
	since, err := s.since(request.Since, f)
	if err != nil {
		return nil, err
	}
	response, patience := &feedsv1.GetReportResponse{}, shortPatience
	if request.Patient {
		patience = longPatience
	}
	return response, s.whileRunning(ctx, func(ctx context.Context) (err error) {
		response.Report, err = s.report(ctx, f, since, request.Charts, patience)
		return err
	})
}

type exportStream struct {
	grpc.ServerStreamingServer[feedsv1.ExportResponse]
}

func (e exportStream) Write(data []byte) (int, error) {
	for part := range slices.Chunk(data, 1<<20) {
		if err := e.Send(&feedsv1.ExportResponse{Data: slices.Clone(part)}); err != nil {
			return 0, err
		}
	}
	return len(data), nil
}

func (s *server) Export(request *feedsv1.ExportRequest, stream grpc.ServerStreamingServer[feedsv1.ExportResponse]) error {
	ofReadings := request.Name != "" && (request.Format == "csv" || request.Format == "json")
	switch {
	case report.Extensions()[request.Format] == "":
		return status.Error(codes.InvalidArgument, "the format is csv, json, markdown or html")
	case request.Rejected && (request.Name == "" || request.Format != "csv"):
		return status.Error(codes.InvalidArgument, "the quarantine is exported for one feed, as CSV")
	case request.Every != nil && (!ofReadings || request.Every.AsDuration() < time.Millisecond):
		return status.Error(codes.InvalidArgument, "every is a length of time, for one feed's readings as CSV or JSON")
	}
	feeds, err := s.chosen(request.Name)
	if err != nil {
		return err
	}
	var reports []*feedsv1.Report
	if err := s.whileRunning(stream.Context(), func(ctx context.Context) (err error) {
		reports, err = s.reports(ctx, feeds, func(f feed) (int64, error) { return s.since(request.Since, f) })
		return err
	}); err != nil {
		return err
	}
	out := bufio.NewWriterSize(exportStream{stream}, 64<<10)
	if !ofReadings {
		return errors.Join(report.Document(out, request.Format, reports), out.Flush())
	}
	f := feeds[0]
	since, _ := s.since(request.Since, f) // the report has checked it
	if request.Rejected {
		return errors.Join(report.Rejections(out, rejections(s.db, 1000, `feed = ? AND (? OR at >= ?)`, f.id, since == series.Start, since)), out.Flush())
	}
	points := series.Series{DB: s.db, Feed: f.id}.Read(since, series.End)
	if request.Every != nil {
		points = analysis.Resample(points, request.Every.AsDuration(), s.zone(f.zone))
	}
	if request.Format == "csv" {
		reports[0] = nil
	}
	return errors.Join(report.Readings(out, reports[0], transformed(points), s.zone(f.zone)), out.Flush())
}

func transformed(blocks iter.Seq2[[]series.Point, error]) iter.Seq2[[]series.Point, error] {
	return func(yield func([]series.Point, error) bool) {
		var transform analysis.Transform
		for points, err := range blocks {
			if transform.Add(points); !yield(points, err) {
				return
			}
		}
	}
}

// chosen gives the named feed, or all for no name.
func (s *server) chosen(name string) ([]feed, error) {
	if name == "" {
		return selectFeeds(s.db, `ORDER BY key`)
	}
	f, err := feedByName(s.db, name)
	return []feed{f}, err
}

func (s *server) ListAgents(context.Context, *feedsv1.ListAgentsRequest) (response *feedsv1.ListAgentsResponse, err error) {
	response = &feedsv1.ListAgentsResponse{}
	for _, a := range s.queue.Statuses() {
		agent := &feedsv1.Agent{Name: a.Name, Stage: a.Stage, Backlog: uint32(a.Backlog), Rate: a.Rate, Handled: uint32(a.Handled)}
		if err := s.db.QueryRow(`SELECT coalesce((SELECT error FROM agent_errors WHERE agent = ?1), ''), (SELECT count(*) FROM set_aside WHERE agent = ?1)`,
			a.Name).Scan(&agent.LastError, &agent.SetAside); err != nil {
			return nil, err
		}
		response.Agents = append(response.Agents, agent)
	}
	response.SetAside, err = selectAll(s.db, func(m **feedsv1.SetAside) []any {
		*m = &feedsv1.SetAside{}
		return []any{&(*m).Agent, &(*m).Feed, &(*m).Readings, &(*m).Error}
	}, `SELECT agent, coalesce((SELECT name FROM feeds WHERE feeds.id = feed), ''), size, error FROM set_aside ORDER BY id LIMIT 100`)
	return response, err
}

func (s *server) Retry(context.Context, *feedsv1.RetryRequest) (*feedsv1.RetryResponse, error) {
	n, err := s.queue.Retry()
	return &feedsv1.RetryResponse{Messages: uint32(n)}, err
}

func (s *server) Follow(request *feedsv1.FollowRequest, stream grpc.ServerStreamingServer[feedsv1.FollowResponse]) (err error) {
	var f feed
	if request.Name != "" {
		if f, err = feedByName(s.db, request.Name); err != nil {
			return err
		}
	}
	news, remove := s.watchers.add(f.id)
	defer remove()
	for item, open := (&feedsv1.FollowResponse{}), true; open; {
		if err := stream.Send(item); err != nil {
			return err
		}
		select {
		case item, open = <-news:
		case <-stream.Context().Done():
			return nil
		case <-s.running.Done():
			return errStopping
		}
	}
	return status.Error(codes.ResourceExhausted, "news came faster than it was read")
}
