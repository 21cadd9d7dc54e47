package feeds

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	feedsv1 "pipit/proto/pipit/feeds/v1"
	"pipit/services/feeds/analysis"
	"pipit/services/feeds/clean"
	"pipit/services/feeds/queue"
	"pipit/services/feeds/source"
	"pipit/services/feeds/table"
	"pipit/services/language"
	"pipit/services/platform/disk"
	"pipit/services/platform/explain"
	"pipit/services/platform/sqlite"
	"pipit/services/platform/wallclock"
)

func unreadable(format string, values ...any) error {
	return status.Error(codes.FailedPrecondition, strings.ToValidUTF8(fmt.Sprintf(format, values...), "\ufffd"))
}

// preview reads a source once, and gives its rows with the newest reading among them.
func (s *server) preview(ctx context.Context, f feed) (rows []clean.Raw, newest clean.Reading, err error) {
	head := headFor(f, f.source)
	objection := ""
	consider := func(rows []clean.Raw) {
		for _, r := range clean.Read(rows, head.Format, s.zone(head.Zone)) {
			if fault := head.objection(r, time.Now()); fault != "" {
				objection = fault
			} else if newest.At.IsZero() || !r.At.Before(newest.At) {
				newest = r
			}
		}
	}
	if f.source.File == "" {
		rows, err = source.Poll(ctx, f.source, s.limits())
		consider(rows)
	} else if reader, failure := table.Open(tableOptions(f.name, f.source), table.Mark{}); failure != nil {
		err = failure
	} else {
		defer reader.Close()
		head.Format = reader.Format
		for ; err == nil; err = cmp.Or(err, ctx.Err()) {
			var row clean.Raw
			if row, err = reader.Next(); err == nil {
				consider([]clean.Raw{row})
			}
		}
	}
	if err == nil || errors.Is(err, io.EOF) {
		if err = nil; newest.At.IsZero() {
			err = errors.New(cmp.Or(objection, "no row matches"))
		}
	}
	return rows, newest, err
}

func (s *server) Add(ctx context.Context, request *feedsv1.AddRequest) (*feedsv1.AddResponse, error) {
	if err := checkName(request.Name); err != nil {
		return nil, err
	}
	spelt := source.IsSet(request.Source)
	choices := []*feedsv1.Source{{}}
	if !spelt {
		choices = source.Named(request.Name, s.config)
	}
	if len(choices) == 0 {
		return nil, status.Errorf(codes.InvalidArgument, "%q is not a preset (%s) or a source in config.toml: give --url, --file or --command", request.Name, strings.Join(source.Presets(), ", "))
	}
	var failures []string
	for choice, from := range choices {
		if request.Source != nil {
			proto.Merge(from, request.Source)
		}
		if err := source.Check(from); err != nil {
			return nil, explain.Statusf(codes.InvalidArgument, "%v", err)
		}
		f := feed{name: request.Name, zone: cmp.Or(from.Zone, wallclock.Zone().String()), source: from}
		rows, newest, err := s.preview(ctx, f)
		if err != nil {
			failures = append(failures, explain.Sprintf("%s: %v", source.Label(from), err))
			continue
		}
		response := &feedsv1.AddResponse{Extracted: printable(newest.Value), Reading: analysis.Sample{Time: newest.At.UnixMicro(), Value: newest.Number}.Reading()}
		if request.Preview {
			return response, nil
		}
		var named *int
		if !spelt {
			named = &choice
		}
		if f, err = s.follow(f, named, request.Source, rows); err != nil {
			return nil, err
		}
		// It is added whether or not its first reading gets through before the agents stop.
		_ = s.whileRunning(ctx, func(ctx context.Context) error { return s.queue.Await(ctx, 1, f.id, towardsReport...) })
		response.Feed, err = s.describe(s.db, f)
		return response, err
	}
	return nil, unreadable("%s", strings.Join(failures, "; "))
}

// follow stores the source, and takes the rows of its preview as the first poll.
func (s *server) follow(wanted feed, named *int, overrides *feedsv1.Source, rows []clean.Raw) (f feed, err error) {
	from := wanted.source
	next := nextPoll(time.Now(), source.Every(from))
	err = s.queue.Transact(func(tx *queue.Tx) error {
		if f, err = s.ensureFeed(tx, wanted.name, wanted.zone, from); err != nil {
			return err
		}
		f.source, f.nextPoll, f.error = from, &next, ""
		tx.After(s.rescheduled.raise)
		err := tx.Do(`UPDATE feeds SET source = ?, named = ?, overrides = ?, next_poll = ?, failures = 0, error = '', cursor = NULL WHERE id = ?`,
			encode(from), named, encode(overrides), next, f.id)
		if from.File != "" {
			return errors.Join(err, tx.Post(f.id, 0, pack(job{}), agentLocal))
		}
		head := headFor(f, from)
		head.Live = len(rows) == 1
		return errors.Join(err, postRows(tx, f.id, head, rows))
	})
	return f, err
}

// startImport gives the import that has the request's token, and starts it if there is none.
func (s *server) startImport(request *feedsv1.ImportRequest) (id, feedID int64, err error) {
	find := func(db database) error {
		return orNone(db.QueryRow(`SELECT id, feed FROM imports WHERE token = ?`, request.Token).Scan(&id, &feedID))
	}
	if err := find(s.db); err != nil || id != 0 {
		return id, feedID, err
	}
	// A file that cannot be read is refused before there is a feed for it.
	from := request.Source
	reader, err := table.Open(tableOptions(request.Name, from), table.Mark{})
	if err != nil {
		return 0, 0, unreadable("%v", err)
	}
	_, err = reader.Next()
	if reader.Close(); errors.Is(err, io.EOF) {
		return 0, 0, unreadable("no row has %s", from.Where)
	}
	from.Decimal = reader.Format.Decimal // finding it may have taken a pass over the whole file
	zone := cmp.Or(from.Zone, wallclock.Zone().String())
	err = s.queue.Transact(func(tx *queue.Tx) error {
		if err := find(tx); err != nil || id != 0 {
			return err
		}
		f, err := s.ensureFeed(tx, request.Name, zone, &feedsv1.Source{Unit: from.Unit})
		if err != nil {
			return err
		}
		if feedID = f.id; from.Unit != "" && f.nextPoll == nil {
			f.source.Unit = from.Unit
			err = tx.Do(`UPDATE feeds SET source = ? WHERE id = ?`, encode(f.source), f.id)
		}
		if !s.queue.Below(queue.Capacity, f.id, agentLocal) {
			return status.Errorf(codes.ResourceExhausted, "%d imports into this feed are waiting already", queue.Capacity)
		}
		err = errors.Join(err, tx.QueryRow(`INSERT INTO imports (token, feed) VALUES (nullif(?, ''), ?) RETURNING id`, request.Token, f.id).Scan(&id))
		return errors.Join(err, tx.Post(f.id, 0, pack(job{Import: id, Source: encode(from)}), agentLocal))
	})
	return id, feedID, err
}

func (s *server) Import(ctx context.Context, request *feedsv1.ImportRequest) (*feedsv1.ImportResponse, error) {
	if err := checkName(request.Name); err != nil {
		return nil, err
	}
	if request.Source.GetFile() == "" {
		return nil, status.Error(codes.InvalidArgument, "an import needs a file")
	}
	if err := source.Check(request.Source); err != nil {
		return nil, explain.Statusf(codes.InvalidArgument, "%v", err)
	}
	started := time.Now()
	id, feedID, err := s.startImport(request)
	if err != nil {
		return nil, err
	}
	// Stage by stage, so that the feed's live readings cannot keep it waiting for ever.
	if err := s.whileRunning(ctx, func(ctx context.Context) error {
		return cmp.Or(s.queue.Await(ctx, 1, feedID, agentLocal), s.queue.Await(ctx, 1, feedID, towardsReport...))
	}); disk.IsFull(err) {
		return nil, status.Error(codes.ResourceExhausted, "the disk is full, so the import is unfinished: it goes on by itself once there is room, unless you remove the feed")
	} else if err != nil {
		return nil, err
	}
	r := &feedsv1.ImportResponse{}
	var failure string
	var held int
	if err := s.db.QueryRow(`SELECT added, corrected, repeated, rejected, layout, error, (SELECT count(*) FROM set_aside WHERE feed = imports.feed) FROM imports WHERE id = ?`,
		id).Scan(&r.Added, &r.Corrected, &r.Repeated, &r.Rejected, &r.Layout, &failure, &held); err != nil {
		return nil, cmp.Or(orNone(err), status.Error(codes.NotFound, "the feed was removed during the import"))
	}
	if r.Rejected > 0 {
		for r.Rejections, err = range rejections(s.db, 5, `origin = ?`, id) {
			break
		}
	}
	stored := int(r.Added + r.Corrected + r.Repeated)
	switch {
	case err != nil:
		return nil, err
	case failure != "":
		return nil, unreadable("%s (%s before that went in)", failure, language.English().Count(stored, "reading"))
	case held > 0:
		return nil, unreadable("the report is incomplete, with %s set aside: see `pipit feeds agents`", language.English().Count(held, "message"))
	case stored == 0 && len(r.Rejections) > 0:
		return nil, unreadable("no row could be used; on line %d, %s", r.Rejections[0].Line, r.Rejections[0].Reason)
	}
	// Commits survive a kill as they are. This makes an import that has been acknowledged survive a flat battery too.
	_, err = s.db.Exec(`PRAGMA wal_checkpoint(TRUNCATE)`)
	if disk.IsFull(err) {
		err = nil // the log was flushed first, and holds it all
	}
	s.rescheduled.raise()
	s.events.Publish("FEED IMPORT", language.English().Count(stored, "reading"), time.Since(started))
	return r, err
}

func (s *server) Push(ctx context.Context, request *feedsv1.PushRequest) (*feedsv1.PushResponse, error) {
	if err := checkName(request.Name); err != nil {
		return nil, err
	}
	row := clean.Raw{Time: cmp.Or(request.Time, time.Now().UTC().Format(time.RFC3339Nano)), Value: request.Value}
	f, err := feedByName(s.db, request.Name)
	if status.Code(err) == codes.NotFound {
		f = feed{zone: wallclock.Zone().String(), source: &feedsv1.Source{}}
	} else if err != nil {
		return nil, err
	}
	// Its sender is there to be told, so a bad one is refused rather than quarantined.
	head := headFor(f, f.source)
	head.Live = true
	if fault := head.objection(clean.Read([]clean.Raw{row}, head.Format, s.zone(head.Zone))[0], time.Now()); fault != "" {
		return nil, status.Error(codes.InvalidArgument, printable(fault))
	}
	for posted := false; !posted; {
		if err := s.queue.Await(ctx, queue.Capacity, f.id, agentClean); sqlite.IsStorageFault(err) {
			return nil, err
		} else if err != nil {
			return nil, status.Error(codes.ResourceExhausted, "readings are coming faster than they can be stored")
		}
		if err := s.queue.Transact(func(tx *queue.Tx) (err error) {
			if f, err = s.ensureFeed(tx, request.Name, f.zone, nil); err != nil {
				return err
			}
			if posted = s.queue.Below(queue.Capacity, f.id, agentClean); !posted {
				return nil
			}
			return postRows(tx, f.id, head, []clean.Raw{row})
		}); err != nil {
			return nil, err
		}
	}
	return &feedsv1.PushResponse{}, nil
}
