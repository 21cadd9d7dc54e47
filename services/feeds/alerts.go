package feeds

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	feedsv1 "pipit/proto/pipit/feeds/v1"
	"pipit/services/feeds/analysis"
	"pipit/services/feeds/queue"
	"pipit/services/feeds/report"
	"pipit/services/feeds/series"
	"pipit/services/language"
)

// The kinds of rule.
const (
	above   = "above"
	below   = "below"
	move    = "move"
	anomaly = "anomaly"
	silent  = "silent"
)

// rule is a row of the table rules. Its times and lengths are microseconds.
type rule struct {
	id, feed         int64
	kind             string
	level            float64
	period, cooldown int64
	tripped          bool
	fired, since     int64
}

func (s *swarm) selectRules(db database, clause string, args ...any) ([]rule, error) {
	return selectAll(db, func(r *rule) []any {
		return []any{&r.id, &r.feed, &r.kind, &r.level, &r.period, &r.cooldown, &r.tripped, &r.fired, &r.since}
	}, `SELECT id, feed, kind, level, period, coalesce(cooldown, ?), tripped, fired, since FROM rules `+clause, append([]any{s.config.Cooldown.Microseconds()}, args...)...)
}

func length(micros int64) time.Duration { return time.Duration(micros) * time.Microsecond }

func (r rule) beyond(value float64) bool {
	return r.kind == above && value > r.level || r.kind == below && value < r.level
}

// holdsNow reports whether the feed is beyond the rule's level. A reading that is dated ahead counts only if the feed has no other.
func (r rule) holdsNow(db database) (bool, error) {
	ordered := series.Series{DB: db, Feed: r.feed}
	last, err := ordered.Tail(1, time.Now().UnixMicro())
	if err == nil && len(last) == 0 {
		last, err = ordered.Tail(1, time.Now().Add(furthestAhead).UnixMicro())
	}
	return len(last) > 0 && r.beyond(last[0].Value), err
}

// rearm clears the thresholds, among those that the condition selects, that were tripped by a reading which no longer counts.
func (s *swarm) rearm(tx *queue.Tx, condition string, args ...any) error {
	rules, err := s.selectRules(tx, `WHERE tripped AND kind IN ('above', 'below') AND `+condition, args...)
	for _, r := range rules {
		holds, failure := r.holdsNow(tx)
		err = errors.Join(err, failure)
		if !holds {
			err = errors.Join(err, tx.Do(`UPDATE rules SET tripped = 0 WHERE id = ?`, r.id))
		}
	}
	return err
}

// cooled also holds after the clock has been set back.
func (r rule) cooled(now int64) bool { return now-r.fired >= r.cooldown || now < r.fired }

func (r rule) silenceDue() int64 { return max(r.since+r.period, r.fired+r.cooldown) }

func (r rule) message(f feed) *feedsv1.Rule {
	m := &feedsv1.Rule{Id: uint32(r.id), Feed: f.name, Kind: r.kind, Level: r.level, Cooldown: durationpb.New(length(r.cooldown)), Tripped: r.tripped}
	switch r.kind {
	case move:
		m.Text = fmt.Sprintf("%s moves %s%% within %s", f.name, report.Exact(r.level), language.English().Duration(length(r.period)))
	case anomaly:
		m.Text = f.name + " jumps unusually"
	case silent:
		m.Text = fmt.Sprintf("%s is silent for %s", f.name, language.English().Duration(length(r.period)))
	default:
		m.Text = fmt.Sprintf("%s goes %s %s", f.name, r.kind, report.Amount(report.Exact(r.level), f.source.Unit))
	}
	if !r.cooled(time.Now().UnixMicro()) {
		m.CoolingUntil = analysis.Stamp(r.fired + r.cooldown)
	}
	if r.period > 0 {
		m.Period = durationpb.New(length(r.period))
	}
	return m
}

// judge applies one rule to one message.
type judge struct {
	rule
	f     feed
	now   int64
	texts []string
}

func (j *judge) fire(format string, values ...any) {
	j.fired = j.now
	j.texts = append(j.texts, language.English().Sentence(j.f.name+" "+fmt.Sprintf(format, values...)))
}

// apart words a value, with its unit, and the one that it is compared with.
func (j *judge) apart(value, other float64) (amount, figure string) {
	amount, figure = report.Apart(value, other)
	return report.Amount(amount, j.f.source.Unit), figure
}

// threshold holds back a crossing during the cool-down, and tells it afterwards if it still stands.
func (j *judge) threshold(points []series.Point) {
	for _, p := range points {
		if !j.beyond(p.Value) {
			j.tripped = false
		} else if !j.tripped && j.cooled(j.now) {
			j.tripped = true
			now, _ := j.apart(p.Value, j.level)
			j.fire("is %s, %s %s", now, j.kind, report.Exact(j.level))
		}
	}
}

// extreme keeps the candidates for the lowest (sign 1) or highest (sign -1) reading of a sliding window.
type extreme struct {
	sign   float64
	points []series.Point
}

func (e *extreme) slide(p series.Point, from int64) series.Point {
	for len(e.points) > 0 && e.sign*e.points[len(e.points)-1].Value >= e.sign*p.Value {
		e.points = e.points[:len(e.points)-1]
	}
	for e.points = append(e.points, p); len(e.points) > 1 && e.points[0].Time < from; {
		e.points = e.points[1:]
	}
	return e.points[0]
}

// moves compares each new reading with the lowest and highest of the period before it. A move that has been told is not counted again.
func (j *judge) moves(db database, points []series.Point) error {
	// Polls are never exactly apart, and a period of one poll should still reach the reading before.
	reach := j.period + j.period/20
	extremes := []*extreme{{sign: 1}, {sign: -1}}
	see := func(p series.Point, fresh bool) {
		for _, e := range extremes {
			from := e.slide(p, max(p.Time-reach, j.since))
			if share := (p.Value - from.Value) / math.Abs(from.Value); fresh && from.Value != 0 && math.Abs(share)*100 >= j.level*(1-1e-9) && j.cooled(j.now) {
				j.since = p.Time
				now, before := j.apart(p.Value, from.Value)
				j.fire("is %s %s, from %s to %s", map[bool]string{true: "up", false: "down"}[share > 0], report.Percent(share), before, now)
			}
		}
	}
	for earlier, err := range (series.Series{DB: db, Feed: j.f.id}).Read(max(points[0].Time-reach, j.since), points[0].Time-1) {
		if err != nil {
			return err
		}
		for _, p := range earlier {
			see(p, false)
		}
	}
	for _, p := range points {
		see(p, true)
	}
	return nil
}

func (j *judge) apply(db database, head news, points []series.Point) error {
	if len(points) > 0 && j.since > max(j.now, points[len(points)-1].Time) {
		j.since = min(j.fired, j.now) // it counted from a reading that is dated ahead
	}
	switch {
	case head.Anomalies != (j.kind == anomaly):
	case j.kind == anomaly:
		for ; len(points) >= 2; points = points[2:] {
			if points[1].Time > j.since && j.cooled(j.now) {
				j.since = points[1].Time
				now, before := j.apart(points[1].Value, points[0].Value)
				j.fire("jumped from %s to %s, far more than usual", before, now)
			}
		}
	case j.kind == silent && len(points) > 0:
		j.since, j.tripped = j.now, false
	case j.kind == silent:
		if !j.tripped && j.now >= j.silenceDue() {
			j.tripped = true
			j.fire("has given no reading for %s", language.English().Duration(max(time.Second, length(j.now-j.since))))
		}
	case j.kind == move && len(points) > 0:
		return j.moves(db, points)
	case j.kind != move:
		j.threshold(points)
	}
	return nil
}

// alert writes what is to be told in the transaction that marks its rule, so that it fires once.
func (s *swarm) alert(_ context.Context, m queue.Message) (queue.Commit, error) {
	head, data, err := unpack[news](m.Body)
	if err != nil {
		return nil, err
	}
	points, err := series.Decode(nil, data)
	return func(tx *queue.Tx) error {
		f, err := feedByID(tx, m.Feed)
		if err != nil {
			return err
		}
		rules, err := s.selectRules(tx, `WHERE feed = ? ORDER BY id`, m.Feed)
		for _, before := range rules {
			j := judge{rule: before, f: f, now: time.Now().UnixMicro()}
			err = errors.Join(err, j.apply(tx, head, points))
			if j.kind == silent && (before.tripped || len(points) == 0) {
				tx.After(s.rescheduled.raise)
			}
			if j.rule != before {
				err = errors.Join(err, tx.Do(`UPDATE rules SET tripped = ?, fired = ?, since = ? WHERE id = ?`, j.tripped, j.fired, j.since, j.id))
			}
			for _, text := range j.texts {
				err = errors.Join(err, tx.Do(`INSERT INTO alerts (feed, at, text, notified, spoken) VALUES (?, ?, ?, ?, ?)`, f.id, j.now, text, !s.config.Notify, !s.config.Speak))
				tx.After(func() {
					s.watchers.send(f.id, &feedsv1.FollowResponse{News: &feedsv1.FollowResponse_Alert{Alert: &feedsv1.Alert{Feed: f.name, Time: analysis.Stamp(j.now), Text: text}}})
					s.events.Publish("FEED ALERT", j.kind, 0)
					s.toNotify.raise()
					s.toSpeak.raise()
				})
			}
		}
		return err
	}, err
}
