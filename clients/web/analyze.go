package web

import (
	"net/http"
	"strconv"
	"strings"

	swarmv1 "pipit/proto/pipit/swarm/v1"
	"pipit/proto/rpc"
	"pipit/services/platform/analysis"
	"pipit/services/platform/document"
)

func init() {
	register(view{Name: "analyze", Title: "Analyze", Order: 20, Icon: "M4 5h16M4 10h7M4 15h5M15.5 12a3.5 3.5 0 1 0 0 7a3.5 3.5 0 0 0 0-7M18 18l3 3", routes: func(p *page) {
		swarm := func() swarmv1.SwarmServiceClient { return swarmv1.NewSwarmServiceClient(p.Conn(rpc.Swarm)) }
		// A number that is none is job 0, which the service does not have.
		jobOf := func(r *http.Request) int64 {
			id, _ := strconv.ParseInt(r.PathValue("id"), 10, 64)
			return id
		}
		// The body is the text or the file as it is, so that it is read as `pipit analyze` reads it.
		p.handle("POST /api/jobs", func(r *http.Request) (any, error) {
			query := r.URL.Query()
			title := strings.ToValidUTF8(query.Get("title"), "?")
			text, err := document.Read(r.Body, document.FormatOf(title))
			if err != nil {
				return nil, err
			}
			return swarm().Submit(r.Context(), &swarmv1.SubmitRequest{Text: text, Title: title, Questions: query["question"], To: query.Get("to")})
		})
		p.handle("GET /api/jobs", func(r *http.Request) (any, error) { return swarm().ListJobs(r.Context(), &swarmv1.ListJobsRequest{}) })
		p.handle("POST /api/jobs/{id}/cancel", func(r *http.Request) (any, error) {
			return swarm().Cancel(r.Context(), &swarmv1.CancelRequest{Id: jobOf(r)})
		})
		p.stream("GET /api/jobs/{id}", func(r *http.Request, send func(any) error) error {
			// A page that has gone ends the request's context.
			_, err := analysis.Follow(r.Context(), swarm(), jobOf(r), func(job *swarmv1.Job) { _ = send(job) })
			return err
		})
	}})
}
