package web

import (
	"errors"
	"net/http"
	"strconv"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	swarmv1 "pipit/proto/pipit/swarm/v1"
	"pipit/proto/rpc"
	"pipit/services/platform/analysis"
	"pipit/services/platform/document"
)

func analyzeRoutes(p *page) {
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
		if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
			return nil, unreadable(err)
		} else if err != nil {
			return nil, status.Error(codes.InvalidArgument, err.Error())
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
}
