package feeds

import (
	"context"
	"math"
	"slices"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	feedsv1 "pipit/proto/pipit/feeds/v1"
	"pipit/services/feeds/analysis"
	"pipit/services/feeds/queue"
	"pipit/services/feeds/series"
)

func newRule(asked *feedsv1.Rule) (r rule, fault string) {
	r = rule{kind: asked.GetKind(), level: asked.GetLevel(), since: series.Start}
	switch r.kind {
	case above, below, anomaly:
	case move:
		if r.period = day.Microseconds(); asked.Period != nil {
			r.period = asked.Period.AsDuration().Microseconds()
		}
		if r.level <= 0 || r.period <= 0 {
			return r, "a move is a percentage above 0 within a length of time"
		}
	case silent:
		if r.period, r.since = asked.Period.AsDuration().Microseconds(), time.Now().UnixMicro(); r.period <= 0 {
			return r, "a silence needs a length"
		}
	default:
		return r, "a rule's kind is above, below, move, anomaly or silent"
	}
	if math.IsNaN(r.level) || math.IsInf(r.level, 0) || asked.Cooldown.AsDuration() < 0 {
		return r, "a rule's level is a number, and its cool-down is not negative"
	}
	return r, ""
}

func (s *server) AddAlert(_ context.Context, request *feedsv1.AddAlertRequest) (*feedsv1.AddAlertResponse, error) {
	r, fault := newRule(request.Rule)
	if fault != "" {
		return nil, status.Error(codes.InvalidArgument, fault)
	}
	var cooldown *int64
	if r.cooldown = s.config.Cooldown.Microseconds(); request.Rule.Cooldown != nil {
		r.cooldown = request.Rule.Cooldown.AsDuration().Microseconds()
		cooldown = &r.cooldown
	}
	response := &feedsv1.AddAlertResponse{}
	return response, s.queue.Transact(func(tx *queue.Tx) error {
		f, err := feedByName(tx, request.Rule.Feed)
		if err != nil {
			return err
		}
		// A level that the feed is already beyond has not been crossed.
		r.feed = f.id
		if r.tripped, err = r.holdsNow(tx); err != nil {
			return err
		}
		// The same rule again only sets the cool-down, so that a boot script may repeat it.
		err = orNone(tx.QueryRow(`UPDATE rules SET cooldown = ? WHERE feed = ? AND kind = ? AND level = ? AND period = ? RETURNING id, tripped`,
			cooldown, f.id, r.kind, r.level, r.period).Scan(&r.id, &r.tripped))
		if err == nil && r.id == 0 {
			err = tx.QueryRow(`INSERT INTO rules (feed, kind, level, period, cooldown, tripped, since) VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING id`,
				f.id, r.kind, r.level, r.period, cooldown, r.tripped, r.since).Scan(&r.id)
		}
		response.Rule = r.message(f)
		tx.After(s.rescheduled.raise)
		return err
	})
}

func (s *server) ListAlerts(_ context.Context, request *feedsv1.ListAlertsRequest) (*feedsv1.ListAlertsResponse, error) {
	feeds, err := s.chosen(request.Name)
	if err != nil {
		return nil, err
	}
	rules, err := s.selectRules(s.db, `ORDER BY id`)
	if err != nil {
		return nil, err
	}
	response := &feedsv1.ListAlertsResponse{}
	for _, r := range rules {
		if i := slices.IndexFunc(feeds, func(f feed) bool { return f.id == r.feed }); i >= 0 {
			response.Rules = append(response.Rules, r.message(feeds[i]))
		}
	}
	type fired struct {
		feed, text string
		id, at     int64
		dismissed  bool
	}
	var only int64
	if request.Name != "" {
		only = feeds[0].id
	}
	recent, err := selectAll(s.db, func(f *fired) []any { return []any{&f.feed, &f.text, &f.at, &f.id, &f.dismissed} },
		`SELECT name, text, at, alerts.id, dismissed FROM alerts CROSS JOIN feeds ON feeds.id = feed WHERE ? IN (0, feed) ORDER BY alerts.id DESC LIMIT 50`, only)
	for _, f := range recent {
		response.Fired = append(response.Fired, &feedsv1.Alert{Feed: f.feed, Text: f.text, Time: analysis.Stamp(f.at), Id: uint32(f.id), Dismissed: f.dismissed})
	}
	return response, err
}

func (s *server) DismissAlert(_ context.Context, request *feedsv1.DismissAlertRequest) (*feedsv1.DismissAlertResponse, error) {
	_, err := s.db.Exec(`UPDATE alerts SET dismissed = 1 WHERE NOT dismissed AND id <= ?1 AND feed = (SELECT feed FROM alerts WHERE id = ?1)`, request.Id)
	if err == nil {
		s.events.Publish("ALERT DISMISSED", "", 0)
	}
	return &feedsv1.DismissAlertResponse{}, err
}

func (s *server) RemoveAlert(_ context.Context, request *feedsv1.RemoveAlertRequest) (*feedsv1.RemoveAlertResponse, error) {
	var removed []int64
	err := s.deleting(func(tx *queue.Tx) (err error) {
		removed, err = selectAll(tx, func(id *int64) []any { return []any{id} }, `DELETE FROM rules WHERE id = ? RETURNING id`, request.Id)
		return err
	})
	if err == nil && len(removed) == 0 {
		err = status.Errorf(codes.NotFound, "there is no rule %d: see `pipit feeds alert`", request.Id)
	}
	s.rescheduled.raise()
	return &feedsv1.RemoveAlertResponse{}, err
}
