package web

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"net/http"
	"os"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	feedsv1 "pipit/proto/pipit/feeds/v1"
	"pipit/proto/rpc"
)

const (
	importRoute = "POST /api/feeds/import"
	importLasts = time.Hour
)

func feedsRoutes(p *page) {
	p.handle("GET /api/feeds", func(r *http.Request) (any, error) { return p.feeds().List(r.Context(), &feedsv1.ListRequest{}) })
	p.handle("GET /api/feeds/agents", func(r *http.Request) (any, error) {
		return p.feeds().ListAgents(r.Context(), &feedsv1.ListAgentsRequest{})
	})
	p.handle("GET /api/feeds/alerts", func(r *http.Request) (any, error) {
		return p.feeds().ListAlerts(r.Context(), &feedsv1.ListAlertsRequest{Name: r.URL.Query().Get("name")})
	})
	p.handle("GET /api/feeds/report", func(r *http.Request) (any, error) {
		query := r.URL.Query()
		response, err := p.feeds().GetReport(r.Context(), &feedsv1.GetReportRequest{Name: query.Get("name"), Since: query.Get("since"), Charts: true})
		return response.GetReport(), err
	})
	p.handle("POST /api/feeds", p.addFeed)
	p.handle(importRoute, p.importFeed)
	p.handle("POST /api/feeds/push", func(r *http.Request) (any, error) {
		reading := &feedsv1.PushRequest{}
		if err := decodeMessage(r, reading); err != nil {
			return nil, err
		}
		return p.feeds().Push(r.Context(), reading)
	})
	p.handle("POST /api/feeds/remove", func(r *http.Request) (any, error) {
		return p.feeds().Remove(r.Context(), &feedsv1.RemoveRequest{Name: r.URL.Query().Get("name")})
	})
	p.handle("POST /api/feeds/rules", func(r *http.Request) (any, error) {
		rule := &feedsv1.Rule{}
		if err := decodeMessage(r, rule); err != nil {
			return nil, err
		}
		return p.feeds().AddAlert(r.Context(), &feedsv1.AddAlertRequest{Rule: rule})
	})
	p.handle("POST /api/feeds/rules/{id}/remove", func(r *http.Request) (any, error) {
		return p.feeds().RemoveAlert(r.Context(), &feedsv1.RemoveAlertRequest{Id: uint32(pathID(r))})
	})
}

func (p *page) feeds() feedsv1.FeedsServiceClient {
	return feedsv1.NewFeedsServiceClient(p.Conn(rpc.Feeds))
}

func (p *page) addFeed(r *http.Request) (any, error) {
	request := &feedsv1.AddRequest{}
	if err := decodeMessage(r, request); err != nil {
		return nil, err
	}
	// Whoever has the page's address may use pipit's actions, but gets no shell and none of the user's files.
	if request.Source.GetCommand() != "" || request.Source.GetFile() != "" {
		return nil, status.Error(codes.PermissionDenied, "a command or a path is followed only from a terminal: see `pipit feeds add --help`")
	}
	return p.feeds().Add(r.Context(), request)
}

// importFeed takes the file as the body, and the flags of `pipit feeds import` in the query.
func (p *page) importFeed(r *http.Request) (any, error) {
	spool, err := os.CreateTemp(p.Home.Cache, "import-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.Remove(spool.Name()) }()
	_, err = io.Copy(spool, r.Body)
	if err = errors.Join(err, spool.Close()); err != nil {
		return nil, unreadable(err)
	}
	query := r.URL.Query()
	source := &feedsv1.Source{
		File: spool.Name(), Unit: query.Get("unit"), Column: query.Get("column"), Time: query.Get("time"), Table: query.Get("table"),
		Where: query.Get("where"), Decimal: query.Get("decimal"), Dates: query.Get("dates"), Credit: query.Get("credit"), Zone: query.Get("zone"),
	}
	// The import goes on if the browser leaves, and needs the file until it ends.
	ctx, cancel := context.WithTimeout(p.life, importLasts)
	defer cancel()
	return p.feeds().Import(ctx, &feedsv1.ImportRequest{Name: query.Get("name"), Source: source, Token: rand.Text()})
}
