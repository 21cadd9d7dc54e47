package web

import (
	"encoding/xml"
	"net/http"

	feedsv1 "pipit/proto/pipit/feeds/v1"
	"pipit/proto/rpc"
)

func feedsRoutes(p *page) {
	feeds := func() feedsv1.FeedsServiceClient { return feedsv1.NewFeedsServiceClient(p.Conn(rpc.Feeds)) }
	p.handle("GET /api/feeds", func(r *http.Request) (any, error) { return feeds().List(r.Context(), &feedsv1.ListRequest{}) })
	p.handle("GET /api/feeds/agents", func(r *http.Request) (any, error) {
		return feeds().ListAgents(r.Context(), &feedsv1.ListAgentsRequest{})
	})
	p.handle("GET /api/feeds/alerts", func(r *http.Request) (any, error) {
		return feeds().ListAlerts(r.Context(), &feedsv1.ListAlertsRequest{Name: r.URL.Query().Get("name")})
	})
	p.handle("GET /api/feeds/report", func(r *http.Request) (any, error) {
		query := r.URL.Query()
		response, err := feeds().GetReport(r.Context(), &feedsv1.GetReportRequest{Name: query.Get("name"), Since: query.Get("since"), Charts: true})
		if err != nil {
			return nil, err
		}
		found := response.Report
		shown := shownReport{Summary: found.Summary, Pending: found.Pending}
		if found.SvgChart != "" {
			err = xml.Unmarshal([]byte(found.SvgChart), &shown.Chart)
		}
		return shown, err
	})
}

type shownReport struct {
	Summary string   `json:"summary"`
	Pending bool     `json:"pending"`
	Chart   *svgNode `json:"chart"`
}

// svgNode is a chart as data, since the page's policy lets no script parse markup.
type svgNode struct {
	XMLName    xml.Name   `json:"tag"`
	Attributes []xml.Attr `xml:",any,attr" json:"attributes"`
	Text       string     `xml:",chardata" json:"text"`
	Children   []svgNode  `xml:",any" json:"children"`
}
