package feeds

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/renameio/v2"

	feedsv1 "pipit/proto/pipit/feeds/v1"
	"pipit/proto/settings"
	"pipit/services/feeds/analysis"
	"pipit/services/feeds/queue"
	"pipit/services/feeds/report"
	"pipit/services/feeds/series"
	"pipit/services/language"
	"pipit/services/platform/disk"
	"pipit/services/platform/homedir"
	"pipit/services/platform/sqlite"
	"pipit/services/platform/wallclock"
)

// How long a report waits for readings that are on their way.
const (
	shortPatience = 10 * time.Second
	longPatience  = 4 * time.Minute
)

// compose words the folds' figures, with the correlations and the quarantine since a time.
func (s *swarm) compose(db database, f feed, folds []analysis.Fold, since int64) (*feedsv1.Report, error) {
	r := &feedsv1.Report{Name: f.name, Unit: f.source.Unit}
	for _, fold := range folds {
		fold.Fill(r)
	}
	counting := db.QueryRow(`SELECT count(*) FROM quarantine WHERE feed = ?1 AND (?2 = ?3 OR at >= ?2)`, f.id, since, series.Start)
	err := errors.Join(counting.Scan(&r.Rejected), mergeOutput(db, f.id, agentCorrelation, r))
	report.Write(r, s.zone(f.zone))
	return r, err
}

func (s *swarm) summarise(_ context.Context, m queue.Message) (queue.Commit, error) {
	return func(tx *queue.Tx) error {
		f, err := feedByID(tx, m.Feed)
		if err != nil {
			return err
		}
		var folds []analysis.Fold
		for _, agent := range append([]string{agentTransform}, analysers...) {
			last, err := loadCheckpoint(tx, f.id, agent, series.End)
			if err != nil {
				return err
			}
			folds = append(folds, last.fold)
		}
		r, err := s.compose(tx, f, folds, series.Start)
		tx.Readings = 1
		return errors.Join(err, saveOutput(tx, f.id, agentSummary, r), s.announce(tx, f.id))
	}, nil
}

func (s *swarm) chart(f feed, fold analysis.Fold, into *feedsv1.Report) {
	bars := fold.(*analysis.Transform)
	into.TextChart, into.SvgChart = report.TextChart(bars, s.zone(f.zone)), report.SVGChart(f.name, bars, s.zone(f.zone))
	into.Chart = report.Chart(bars, s.zone(f.zone))
}

func (s *swarm) draw(_ context.Context, m queue.Message) (queue.Commit, error) {
	return func(tx *queue.Tx) error {
		f, err := feedByID(tx, m.Feed)
		if err != nil {
			return err
		}
		last, err := loadCheckpoint(tx, f.id, agentTransform, series.End)
		if err != nil {
			return err
		}
		charts := &feedsv1.Report{}
		s.chart(f, last.fold, charts)
		tx.Readings = 1
		return saveOutput(tx, f.id, agentCharts, charts)
	}, nil
}

// report has the agents that work on demand catch up, and gives the feed's report from a time on.
func (s *swarm) report(ctx context.Context, f feed, since int64, charts bool, patience time.Duration) (*feedsv1.Report, error) {
	patient, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	upstream, wanted := towardsReport, []string{agentCorrelation}
	if f.source.Command == "" { // a command that hangs is no reading on its way
		upstream = append([]string{agentLocal}, upstream...)
	}
	if charts && since == series.Start {
		wanted = append(wanted, agentCharts)
	}
	behind := s.queue.Await(patient, 1, f.id, upstream...)
	nudged := s.queue.Transact(func(tx *queue.Tx) error {
		if _, err := feedByID(tx, f.id); err != nil {
			return err
		}
		return tx.Nudge(f.id, wanted...)
	})
	if nudged != nil && !disk.IsFull(nudged) {
		return nil, nudged
	}
	behind = cmp.Or(behind, s.queue.Await(patient, 1, f.id, agentCorrelation, agentCharts, agentSummary))
	if sqlite.IsDamage(behind) {
		return nil, behind
	}
	noRoom := nudged != nil || disk.IsFull(behind) // the agents can save nothing, so the report is worked out here
	r := &feedsv1.Report{Name: f.name}
	var err error
	if since != series.Start || noRoom {
		r, err = s.reportSince(f, since, charts)
	} else if err = mergeOutput(s.db, f.id, agentSummary, r); err == nil && charts {
		err = mergeOutput(s.db, f.id, agentCharts, r)
	}
	if err != nil {
		return nil, err
	}
	var held bool
	err = s.db.QueryRow(`SELECT EXISTS (SELECT 1 FROM set_aside WHERE feed = ?)`, f.id).Scan(&held)
	r.Pending, r.SourceError, r.Brief = behind != nil || held, f.error, report.Brief(r, time.Now().In(s.zone(f.zone)))
	return r, cmp.Or(ctx.Err(), err)
}

// reportSince runs the same folds afresh over part of a series.
func (s *swarm) reportSince(f feed, since int64, charts bool) (*feedsv1.Report, error) {
	folds := []analysis.Fold{newFold(agentTransform)}
	for _, agent := range analysers {
		folds = append(folds, newFold(agent))
	}
	for points, err := range (series.Series{DB: s.db, Feed: f.id}).Read(since, series.End) {
		if err != nil {
			return nil, err
		}
		for _, fold := range folds {
			fold.Add(points)
		}
	}
	r, err := s.compose(s.db, f, folds, since)
	if r.Count == 0 {
		r.Summary = report.NoneSince(f.name, time.UnixMicro(since).In(s.zone(f.zone)))
	}
	if charts {
		s.chart(f, folds[0], r)
	}
	return r, err
}

func (s *swarm) reports(ctx context.Context, feeds []feed, since func(feed) (int64, error)) (all []*feedsv1.Report, err error) {
	for _, f := range feeds {
		from, err := since(f)
		if err != nil {
			return nil, err
		}
		r, err := s.report(ctx, f, from, true, longPatience)
		if err != nil {
			return nil, err
		}
		all = append(all, r)
	}
	return all, nil
}

func digestFolder(config settings.Feeds, home homedir.Home) string {
	if rest, found := strings.CutPrefix(config.DigestFolder, "~/"); found {
		return filepath.Join(os.Getenv("HOME"), rest)
	} else if filepath.IsAbs(rest) {
		return rest
	} else if rest != "" {
		return filepath.Join(filepath.Dir(home.ConfigFile), rest)
	}
	return filepath.Join(home.State, "digests")
}

// digest writes the day's file, which is safe to repeat, and has it announced in its transaction.
func (s *swarm) digest(ctx context.Context, _ queue.Message) (queue.Commit, error) {
	feeds, err := selectFeeds(s.db, `ORDER BY key`)
	if err != nil {
		return nil, err
	}
	reports, err := s.reports(ctx, feeds, func(feed) (int64, error) { return series.Start, nil })
	if err != nil {
		return nil, err
	}
	var document bytes.Buffer
	path := filepath.Join(s.folder, "feeds-"+wallclock.Now().Format(time.DateOnly)+report.Extensions()[s.config.DigestFormat])
	if err := cmp.Or(report.Document(&document, s.config.DigestFormat, reports), os.MkdirAll(s.folder, 0o700), renameio.WriteFile(path, document.Bytes(), 0o600)); err != nil {
		return nil, err
	}
	return func(tx *queue.Tx) error {
		tx.Readings = 1
		tx.After(s.toNotify.raise)
		tx.After(func() { s.events.Publish("FEED DIGEST", language.English().Count(len(feeds), "feed"), 0) })
		return tx.Do(`INSERT INTO alerts (at, text, notified, spoken) VALUES (?, ?, ?, 1)`,
			time.Now().UnixMicro(), "The digest of "+language.English().Count(len(feeds), "feed")+" is in "+printable(path), !s.config.Notify)
	}, nil
}
