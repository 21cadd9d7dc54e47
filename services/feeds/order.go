package feeds

import (
	"context"
	"errors"
	"slices"
	"time"

	"pipit/services/feeds/queue"
	"pipit/services/feeds/series"
)

const (
	// A batch that would rewrite more blocks than this waits for others, to be merged with them.
	scatteredBlocks = 8
	// How many such batches are merged at once: 6 MB of points.
	mostRuns = 48
)

// order stores readings by time, a later one replacing an earlier one of the
// same time. It tells the analysis of a file's changes only at the file's end:
// otherwise one that is newest first would be replayed for every batch.
func (s *swarm) order(_ context.Context, m queue.Message) (queue.Commit, error) {
	head, data, err := unpack[batch](m.Body)
	if err != nil {
		return nil, err
	}
	if head.DropBefore != nil {
		return func(tx *queue.Tx) error { return prune(tx, m.Feed, *head.DropBefore) }, nil
	}
	points, err := series.Decode(nil, data)
	if err != nil {
		return nil, err
	}
	series.Sort(points)
	return func(tx *queue.Tx) error {
		ordered := series.Series{DB: tx, Feed: m.Feed}
		var unsent int64
		var runs int
		var ruled bool
		if err := tx.QueryRow(`SELECT coalesce(unsent, ?2), (SELECT count(*) FROM unsorted WHERE feed = ?1), EXISTS (SELECT 1 FROM rules WHERE feed = ?1)
			FROM feeds WHERE id = ?1`, m.Feed, series.End).Scan(&unsent, &runs, &ruled); err != nil {
			return err
		}
		if err := release(tx, m.Feed, head.Import, points); err != nil {
			return err
		}
		waits := head.More && !head.Live
		if held, err := holdBack(tx, ordered, points, waits, runs); held || err != nil {
			return err
		}
		last := series.End // news begins at the last reading: a late one is history too
		if head.Live && ruled && len(points) > 0 {
			// A stored reading that is dated ahead must not make the present one late.
			present := max(time.Now().UnixMicro(), points[len(points)-1].Time)
			if last, err = lastTime(ordered, present); err != nil {
				return err
			}
		}
		tally, err := mergeWithRuns(tx, ordered, points, runs)
		if err == nil && head.Import != 0 {
			err = tx.Do(`UPDATE imports SET added = added + ?, corrected = corrected + ?, repeated = repeated + ? WHERE id = ?`,
				tally.Added, tally.Corrected, tally.Repeated, head.Import)
		}
		changed := change{From: min(unsent, tally.From), LiveFrom: series.End}
		if err != nil || changed.From == series.End {
			return err
		}
		if waits {
			return tx.Do(`UPDATE feeds SET unsent = ? WHERE id = ?`, changed.From, m.Feed)
		}
		if first, _ := series.Search(points, max(last, tally.From)); first < len(points) {
			changed.LiveFrom = points[first].Time
			if err := tx.Post(m.Feed, len(points)-first, series.Encode(pack(news{}), points[first:]), agentAlerts); err != nil {
				return err
			}
		}
		if unsent != series.End {
			if err := tx.Do(`UPDATE feeds SET unsent = NULL WHERE id = ?`, m.Feed); err != nil {
				return err
			}
		}
		return sendChange(tx, ordered, changed)
	}, nil
}

func lastTime(s series.Series, through int64) (int64, error) {
	tail, err := s.Tail(1, through)
	if len(tail) == 0 {
		return series.Start, err
	}
	return tail[0].Time, err
}

func sendChange(tx *queue.Tx, ordered series.Series, changed change) (err error) {
	if changed.Through, err = lastTime(ordered, series.End); err != nil {
		return err
	}
	return tx.Post(ordered.Feed, 0, pack(changed), agentTransform)
}

// holdBack sets a batch aside if its file is in no order, so that blocks are rewritten once for many batches.
func holdBack(tx *queue.Tx, ordered series.Series, points []series.Point, waits bool, runs int) (bool, error) {
	if !waits || len(points) == 0 || runs >= mostRuns {
		return false, nil
	}
	if blocks, err := ordered.Blocks(points[0].Time, points[len(points)-1].Time); err != nil || runs == 0 && blocks <= scatteredBlocks {
		return false, err
	}
	return true, tx.Do(`INSERT INTO unsorted VALUES (?, ?)`, ordered.Feed, series.Encode(nil, points))
}

func mergeWithRuns(tx *queue.Tx, ordered series.Series, points []series.Point, runs int) (series.Tally, error) {
	if runs == 0 {
		return ordered.Merge(points)
	}
	held, err := selectAll(tx, func(run *[]byte) []any { return []any{run} }, `SELECT run FROM unsorted WHERE feed = ? ORDER BY rowid`, ordered.Feed)
	all := make([]series.Point, 0, (runs+1)*batchSize)
	for _, run := range held {
		if err == nil {
			all, err = series.Decode(all, run)
		}
	}
	if err = errors.Join(err, tx.Do(`DELETE FROM unsorted WHERE feed = ?`, ordered.Feed)); err != nil {
		return series.Tally{}, err
	}
	all = append(all, points...)
	series.Sort(all)
	return ordered.Merge(all)
}

// release takes rows out of quarantine that a later file or poll has given a good value for.
func release(tx *queue.Tx, feed, origin int64, points []series.Point) error {
	if len(points) == 0 {
		return nil
	}
	times, err := selectAll(tx, func(at *int64) []any { return []any{at} },
		`SELECT at FROM quarantine WHERE feed = ? AND place BETWEEN ? AND ? AND at IS NOT NULL AND (origin != ?4 OR origin = 0)`,
		feed, points[0].Time, points[len(points)-1].Time, origin)
	times = slices.DeleteFunc(times, func(at int64) bool {
		_, mended := series.Search(points, at)
		return !mended
	})
	for _, at := range times {
		err = errors.Join(err, tx.Do(`DELETE FROM quarantine WHERE feed = ?1 AND place = ?2 AND at = ?2 AND (origin != ?3 OR origin = 0)`, feed, at, origin))
	}
	return err
}

func prune(tx *queue.Tx, feed, before int64) error {
	ordered := series.Series{DB: tx, Feed: feed}
	dropped, err := ordered.DropBefore(before)
	err = errors.Join(err, tx.Do(`DELETE FROM quarantine WHERE feed = ? AND at < ?`, feed, before), tx.Do(`DELETE FROM alerts WHERE feed = ? AND at < ?`, feed, before))
	if err != nil || !dropped {
		return err
	}
	return sendChange(tx, ordered, change{From: series.Start, LiveFrom: series.End})
}
