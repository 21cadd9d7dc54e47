package feeds

import (
	"context"
	"errors"
	"log"
	"time"

	"pipit/services/feeds/queue"
	"pipit/services/feeds/series"
	"pipit/services/feeds/source"
	"pipit/services/platform/wallclock"
)

const (
	day        = 24 * time.Hour
	retryAfter = 30 * time.Second
	// The digest belongs to no feed.
	allFeeds = 0
)

// keepTime posts what comes due, and otherwise sleeps on one timer.
func (s *swarm) keepTime(ctx context.Context) {
	for ctx.Err() == nil {
		next, err := s.postDue()
		if err != nil {
			log.Printf("polls are held up: %v", err)
			next = time.Now().Add(retryAfter)
		}
		due, cancel := wallclock.WithDeadline(ctx, next)
		select {
		case <-due.Done():
		case <-s.rescheduled:
		}
		cancel()
	}
}

// postDue returns when the next thing is due: the zero time if nothing is.
func (s *swarm) postDue() (time.Time, error) {
	next := series.End
	err := s.queue.Transact(func(tx *queue.Tx) error {
		now := time.Now()
		for _, post := range []func(*queue.Tx, time.Time) (int64, error){s.postPolls, s.postSilences, s.postPruning, s.postDigest} {
			due, err := post(tx, now)
			if err != nil {
				return err
			}
			next = min(next, due)
		}
		return nil
	})
	if next == series.End {
		return time.Time{}, err
	}
	return time.UnixMicro(next), err
}

// nextNeeded is when the service must next be running.
func (s *swarm) nextNeeded() time.Time {
	next, err := s.postDue()
	var unfinished bool
	if errors.Join(err, s.db.QueryRow(`SELECT EXISTS (SELECT 1 FROM messages) OR EXISTS (SELECT 1 FROM alerts WHERE NOT notified OR NOT spoken)`).Scan(&unfinished)) != nil {
		return time.Now().Add(retryAfter)
	} else if unfinished {
		return time.Now()
	}
	return next
}

// nextPoll is on a multiple of the interval, so that feeds share their wake-ups.
func nextPoll(now time.Time, every time.Duration) int64 {
	return now.Add(every / 2).Truncate(every).Add(every).UnixMicro()
}

func (s *swarm) postPolls(tx *queue.Tx, now time.Time) (int64, error) {
	feeds, err := selectFeeds(tx, `WHERE next_poll IS NOT NULL`)
	next := series.End
	for _, f := range feeds {
		every, due := source.Every(f.source), *f.nextPoll
		// The second case is a clock that has been set back.
		if due <= now.UnixMicro() || due > now.Add(max(2*every, day)).UnixMicro() || f.failures == 0 && due > now.Add(2*every).UnixMicro() {
			if agent := acquirer(f.source); s.queue.Below(1, f.id, agent) {
				err = errors.Join(err, tx.Post(f.id, 0, pack(job{}), agent))
			}
			due = nextPoll(now, every)
			err = errors.Join(err, tx.Do(`UPDATE feeds SET next_poll = ? WHERE id = ?`, due, f.id))
		}
		next = min(next, due)
	}
	return next, err
}

func (s *swarm) postSilences(tx *queue.Tx, now time.Time) (int64, error) {
	rules, err := s.selectRules(tx, `WHERE kind = ? AND NOT tripped`, silent)
	next := series.End
	for _, r := range rules {
		if r.silenceDue() > now.UnixMicro() {
			next = min(next, r.silenceDue())
			delete(s.overdue, r.id)
			continue
		}
		// After a sleep or a restart, a source that works gets the chance to show it.
		var polling bool
		err = errors.Join(err, tx.QueryRow(`SELECT EXISTS (SELECT 1 FROM messages WHERE feed = ?)`, r.feed).Scan(&polling))
		if _, waited := s.overdue[r.id]; !waited {
			s.overdue[r.id] = now
		}
		if polling && now.Sub(s.overdue[r.id]) < min(s.config.Timeout.Duration, length(r.period)) {
			next = min(next, now.Add(250*time.Millisecond).UnixMicro())
		} else {
			delete(s.overdue, r.id)
			err = errors.Join(err, tx.Post(r.feed, 0, series.Encode(pack(news{}), nil), agentAlerts))
		}
	}
	return next, err
}

// postPruning acts once a day, since each deletion has the feed analysed afresh.
func (s *swarm) postPruning(tx *queue.Tx, now time.Time) (int64, error) {
	if s.config.KeepDays == 0 {
		return series.End, nil
	}
	today := now.UTC().Truncate(day)
	before := today.AddDate(0, 0, -s.config.KeepDays).UnixMicro()
	feeds, err := selectAll(tx, func(id *int64) []any { return []any{id} }, `UPDATE feeds SET kept_from = ?1 WHERE kept_from != ?1 RETURNING id`, before)
	for _, id := range feeds {
		err = errors.Join(err, tx.Post(id, 0, pack(batch{DropBefore: &before}), agentOrder))
	}
	return today.Add(day).UnixMicro(), err
}

func (s *swarm) postDigest(tx *queue.Tx, now time.Time) (due int64, err error) {
	clock, unset := time.Parse("15:04", s.config.DigestAt.Clock)
	if unset != nil {
		return series.End, nil
	}
	if err := orNone(tx.QueryRow(`SELECT due FROM digest WHERE clock = ?`, s.config.DigestAt.Clock).Scan(&due)); err != nil || due > now.UnixMicro() {
		return due, err
	}
	if due != 0 {
		err = tx.Nudge(allFeeds, agentDigest)
	}
	now = now.In(wallclock.Zone())
	next := time.Date(now.Year(), now.Month(), now.Day(), clock.Hour(), clock.Minute(), 0, 0, now.Location())
	if !next.After(now) {
		next = next.AddDate(0, 0, 1)
	}
	return next.UnixMicro(), errors.Join(err, tx.Do(`DELETE FROM digest`), tx.Do(`INSERT INTO digest VALUES (?, ?)`, s.config.DigestAt.Clock, next.UnixMicro()))
}
