package feeds

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	feedsv1 "pipit/proto/pipit/feeds/v1"
	"pipit/services/feeds/clean"
	"pipit/services/feeds/queue"
	"pipit/services/feeds/source"
	"pipit/services/feeds/table"
	"pipit/services/platform/wallclock"
)

const (
	longestBackoff = time.Hour
	// A file that has not changed for this long is taken to be written to its end.
	settledAfter = 2 * time.Second
	// A followed file is failing if this many of its last new rows cannot be used. Fewer may be a footer.
	judgedRows = 3
)

func acquirer(from *feedsv1.Source) string {
	switch {
	case from.Url == "":
		return agentLocal
	case from.Selector != "":
		return agentPage
	}
	return agentAPI
}

func (s *swarm) limits() source.Limits {
	return source.Limits{Timeout: s.config.Timeout.Duration, Offline: s.config.Offline}
}

func headFor(f feed, from *feedsv1.Source) batch {
	return batch{
		Format: clean.Format{Decimal: from.Decimal, Dates: from.Dates}, Zone: cmp.Or(from.Zone, f.zone),
		Min: cmp.Or(from.Min, f.source.Min), Max: cmp.Or(from.Max, f.source.Max),
	}
}

func postRows(tx *queue.Tx, feed int64, head batch, rows []clean.Raw) error {
	tx.Readings = len(rows)
	for part := range slices.Chunk(rows, batchSize) {
		body := slices.Grow(pack(head), 48*len(part))
		for _, row := range part {
			body = appendRaw(body, row)
		}
		if err := tx.Post(feed, len(part), body, agentClean); err != nil {
			return err
		}
	}
	return nil
}

// acquire is the work of the three agents that read sources. Each has its own inbox, so that slow pages hold up no API.
func (s *swarm) acquire(ctx context.Context, m queue.Message) (queue.Commit, error) {
	task, _, err := unpack[job](m.Body)
	if err != nil {
		return nil, err
	}
	f, err := feedByID(s.db, m.Feed)
	switch {
	case err != nil:
		return nil, err
	case task.Import != 0:
		return s.importStep(f, task)
	case f.source.File != "":
		return s.followFile(f, task), nil
	}
	rows, err := source.Poll(ctx, f.source, s.limits())
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	head := headFor(f, f.source)
	head.Live = true
	fault := s.faultOfAll(head, rows)
	return func(tx *queue.Tx) error {
		if err != nil {
			return s.backOff(tx, f, err)
		}
		return errors.Join(s.answered(tx, f, fault), postRows(tx, f.id, head, rows))
	}, nil
}

// faultOfAll says why the last row cannot be used, if none can.
func (s *swarm) faultOfAll(head batch, rows []clean.Raw) (fault string) {
	for i := range rows {
		reading := clean.Read(rows[i:i+1], head.Format, s.zone(head.Zone))[0]
		if fault = head.objection(reading, time.Now()); fault == "" {
			break
		}
	}
	return printable(fault)
}

// backOff doubles the wait with each failure, and waits longer still if the server asks.
func (s *swarm) backOff(tx *queue.Tx, f feed, cause error) error {
	every := source.Every(f.source)
	wait := max(every, min(min(every, longestBackoff)<<min(f.failures, 16), longestBackoff))
	if busy, ok := errors.AsType[source.Busy](cause); ok {
		wait = max(wait, busy.RetryAfter)
	}
	reason := printable(cause.Error())
	tx.After(s.rescheduled.raise)
	if f.failures == 0 {
		tx.After(s.publishFailure)
	}
	return errors.Join(
		tx.Do(`UPDATE feeds SET failures = failures + 1, error = ?, next_poll = ? WHERE id = ?`, reason, time.Now().Add(wait).UnixMicro(), f.id),
		tx.Complain(f.name+": "+reason), s.announce(tx, f.id))
}

// answered ends any back-off. With a fault in the answer the feed shows as failing, but is polled as often as before.
func (s *swarm) answered(tx *queue.Tx, f feed, fault string) error {
	if f.failures == 0 && f.error == fault {
		return nil
	}
	if f.error == "" && fault != "" {
		tx.After(s.publishFailure)
	}
	return errors.Join(tx.Do(`UPDATE feeds SET failures = 0, error = ? WHERE id = ?`, fault, f.id), s.announce(tx, f.id))
}

func (s *swarm) publishFailure() { s.events.Publish("FEED FAILURE", "see `pipit feeds list`", 0) }

// openFiles keeps each feed's file open between the steps that read it.
type openFiles struct{ readers sync.Map }

func (o *openFiles) close(feed int64) {
	if reader, ok := o.readers.LoadAndDelete(feed); ok {
		reader.(*table.Reader).Close()
	}
}

// piece is one step's worth of a file.
type piece struct {
	rows   []clean.Raw
	mark   table.Mark
	format clean.Format
	layout string
	more   bool
}

// read goes on from the mark. After a kill that means opening the file again, and checking that it is the same so far.
func (o *openFiles) read(feed int64, options table.Options, from table.Mark, begun bool) (p piece, err error) {
	kept, _ := o.readers.LoadAndDelete(feed)
	reader, _ := kept.(*table.Reader)
	if reader == nil || !begun || reader.Mark != from {
		if reader != nil {
			reader.Close()
		}
		if reader, err = table.Open(options, from); err != nil {
			return p, err
		}
	}
	if begun {
		p.rows = make([]clean.Raw, 0, batchSize)
	}
	for size := 0; err == nil && len(p.rows) < batchSize && size < 1<<20; {
		var row clean.Raw
		if row, err = reader.Next(); err == nil {
			p.rows, size = append(p.rows, row), size+len(row.Time)+len(row.Value)
		}
	}
	if p.mark, p.format, p.layout, p.more = reader.Mark, reader.Format, reader.Layout, err == nil; p.more {
		o.readers.Store(feed, reader)
		return p, nil
	}
	if reader.Close(); errors.Is(err, io.EOF) {
		err = nil
	}
	return p, err
}

func tableOptions(name string, from *feedsv1.Source) table.Options {
	return table.Options{
		File: from.File, Table: from.Table, Column: from.Column, Time: from.Time, Where: from.Where, Credit: from.Credit, Feed: name,
		Format: clean.Format{Decimal: from.Decimal, Dates: from.Dates}, ZoneGiven: from.Zone != "", Home: wallclock.Zone(),
	}
}

// send posts the piece, even an empty last one, which ends the file for the order agent.
func (p piece) send(tx *queue.Tx, feed int64, head batch, task job) error {
	head.Format, head.More = p.format, p.more
	if task.Mark = &p.mark; p.more {
		tx.Continue(pack(task))
	}
	if len(p.rows) == 0 {
		return tx.Post(feed, 0, pack(head), agentClean)
	}
	return postRows(tx, feed, head, p.rows)
}

func (s *swarm) importStep(f feed, task job) (queue.Commit, error) {
	from := &feedsv1.Source{}
	if err := proto.Unmarshal(task.Source, from); err != nil {
		return nil, err
	}
	options := tableOptions(f.name, from)
	options.Checked = true
	p, failure := s.files.read(f.id, options, *cmp.Or(task.Mark, &table.Mark{}), task.Mark != nil)
	return func(tx *queue.Tx) error {
		head := headFor(f, from)
		head.Import = task.Import
		err := tx.Do(`UPDATE imports SET layout = ? WHERE id = ?`, printable(p.layout), task.Import)
		if failure != nil {
			reason := printable(failure.Error())
			err = errors.Join(tx.Do(`UPDATE imports SET error = ? WHERE id = ?`, reason, task.Import), tx.Complain(f.name+": "+reason))
		}
		return errors.Join(err, p.send(tx, f.id, head, task))
	}, nil
}

// cursor is how far a followed file has been read.
type cursor struct {
	Mark  table.Mark
	Stamp string // its size and time then, if it had settled
	Fault string `json:",omitempty"` // why its last rows could not be used
}

// stamp is empty while the file may still be being written.
func stamp(path string) (text string) {
	for _, name := range []string{path, path + "-wal"} {
		if info, err := os.Stat(name); err == nil {
			if time.Since(info.ModTime()).Abs() < settledAfter {
				return ""
			}
			text += fmt.Sprint(info.Size(), info.ModTime().UnixNano(), ";")
		}
	}
	return text
}

// followFile reads what a file has gained, or all of it if earlier rows have changed. What it held at first is history.
func (s *swarm) followFile(f feed, task job) queue.Commit {
	var before cursor
	_ = json.Unmarshal(f.cursor, &before) // without one, it is read from the top
	now := stamp(f.source.File)
	if now != "" && now == before.Stamp && task.Mark == nil {
		return func(tx *queue.Tx) error { return s.answered(tx, f, before.Fault) }
	}
	options := tableOptions(f.name, f.source)
	options.Growing, options.Checked = now == "", true
	p, failure := s.files.read(f.id, options, *cmp.Or(task.Mark, &before.Mark), task.Mark != nil)
	if task.Mark != nil {
		now = "" // it may have changed since the first step opened it
	}
	head := headFor(f, f.source)
	head.Format, head.Live = p.format, f.cursor != nil
	after := cursor{Mark: p.mark, Stamp: now, Fault: before.Fault}
	if len(p.rows) > 0 {
		after.Fault = s.faultOfAll(head, p.rows[max(0, len(p.rows)-judgedRows):])
	}
	return func(tx *queue.Tx) (err error) {
		if failure != nil {
			err = s.backOff(tx, f, failure)
		} else if !p.more {
			err = errors.Join(s.answered(tx, f, after.Fault), tx.Do(`UPDATE feeds SET cursor = ? WHERE id = ? AND source = ?`, pack(after), f.id, encode(f.source)))
		}
		if len(p.rows) == 0 && task.Mark == nil {
			return err
		}
		return errors.Join(err, p.send(tx, f.id, head, task))
	}
}

// refreshSources gives the feeds that were added by name their sources as config.toml now has them.
func (s *swarm) refreshSources(tx *queue.Tx) error {
	type named struct {
		id        int64
		name      string
		choice    int
		was       []byte
		overrides *feedsv1.Source
	}
	all, err := selectAll(tx, func(n *named) []any {
		n.overrides = &feedsv1.Source{}
		return []any{&n.id, &n.name, &n.choice, &n.was, stored{n.overrides}}
	}, `SELECT id, name, named, source, overrides FROM feeds WHERE named IS NOT NULL`)
	for _, n := range all {
		choices := source.Named(n.name, s.config)
		if len(choices) == 0 {
			continue
		}
		now := choices[min(n.choice, len(choices)-1)]
		proto.Merge(now, n.overrides)
		if fault := source.Check(now); fault != nil {
			err = errors.Join(err, tx.Do(`UPDATE feeds SET source = NULL, next_poll = NULL, error = ? WHERE id = ?`, "in config.toml, "+fault.Error(), n.id))
		} else if !slices.Equal(encode(now), n.was) {
			err = errors.Join(err, tx.Do(`UPDATE feeds SET source = ?, next_poll = 0, cursor = NULL, failures = 0, error = '' WHERE id = ?`, encode(now), n.id))
		}
	}
	return err
}
