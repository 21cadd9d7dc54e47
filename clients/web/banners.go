package web

import (
	"context"
	"net/http"
	"os"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	feedsv1 "pipit/proto/pipit/feeds/v1"
	schedulev1 "pipit/proto/pipit/schedule/v1"
	"pipit/proto/rpc"
	"pipit/services/language"
)

// An alert that nobody has dismissed is news for this long.
const alertLasts = 24 * time.Hour

// banner is a ring or a feed's alert, which every view shows until it is answered.
type banner struct {
	ID    int64     `json:"id"`
	Text  string    `json:"text"`
	Time  time.Time `json:"time"`
	Until time.Time `json:"until"`
}

func bannerRoutes(p *page) {
	p.handle("GET /api/rings", func(r *http.Request) (any, error) { return p.rings(r.Context()) })
	p.handle("POST /api/rings/{id}/stop", func(r *http.Request) (any, error) {
		_, err := p.schedule().Stop(r.Context(), &schedulev1.StopRequest{Id: pathID(r)})
		return struct{}{}, err
	})
	p.handle("POST /api/rings/{id}/snooze", p.snooze)
	p.handle("GET /api/alerts", func(r *http.Request) (any, error) { return p.alerts(r.Context()) })
	p.handle("POST /api/alerts/{id}/dismiss", func(r *http.Request) (any, error) {
		return p.feeds().DismissAlert(r.Context(), &feedsv1.DismissAlertRequest{Id: uint32(pathID(r))})
	})
}

func (p *page) schedule() schedulev1.ScheduleServiceClient {
	return schedulev1.NewScheduleServiceClient(p.Conn(rpc.Schedule))
}

// hasRun spares starting a service only to learn that it holds nothing.
func (p *page) hasRun(service string) bool {
	_, err := os.Stat(p.Home.Database(service))
	return err == nil
}

func (p *page) rings(ctx context.Context) ([]banner, error) {
	banners := []banner{}
	if !p.hasRun(rpc.Schedule) {
		return banners, nil
	}
	listed, err := p.schedule().ListRings(ctx, &schedulev1.ListRingsRequest{})
	for _, ring := range listed.GetRings() {
		banners = append(banners, banner{ring.Id, ring.Text, ring.Time.AsTime(), ring.Until.AsTime()})
	}
	return banners, err
}

func (p *page) snooze(r *http.Request) (any, error) {
	snoozed, err := p.schedule().Snooze(r.Context(), &schedulev1.SnoozeRequest{Id: pathID(r)})
	if err != nil {
		return nil, err
	}
	if len(snoozed.Entries) == 0 {
		return nil, status.Error(codes.NotFound, "that is no longer ringing, so it is not snoozed")
	}
	return map[string]string{"reply": "Snoozed for " + language.English().Duration(snoozed.Length.AsDuration()) + "."}, nil
}

// alerts gives the latest of each feed.
func (p *page) alerts(ctx context.Context) ([]banner, error) {
	banners := []banner{}
	if !p.hasRun(rpc.Feeds) {
		return banners, nil
	}
	listed, err := p.feeds().ListAlerts(ctx, &feedsv1.ListAlertsRequest{})
	seen := map[string]bool{}
	for _, alert := range listed.GetFired() {
		fired := alert.Time.AsTime()
		if !seen[alert.Feed] && !alert.Dismissed && time.Since(fired) < alertLasts {
			banners = append(banners, banner{int64(alert.Id), alert.Text, fired, fired.Add(alertLasts)})
		}
		seen[alert.Feed] = true
	}
	return banners, err
}
