package web

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"unicode/utf8"

	"google.golang.org/grpc/codes"

	swarmv1 "pipit/proto/pipit/swarm/v1"
	"pipit/proto/rpc"
	"pipit/services/platform/analysis"
	"pipit/services/platform/document"
	"pipit/services/platform/explain"
)

func analyzeRoutes(p *page) {
	swarm := func() swarmv1.SwarmServiceClient { return swarmv1.NewSwarmServiceClient(p.Conn(rpc.Swarm)) }
	// The body is the text or the file as it is, so that it is read as `pipit analyze` reads it.
	p.handle("POST /api/jobs", func(r *http.Request) (any, error) {
		query := r.URL.Query()
		title := strings.ToValidUTF8(query.Get("title"), "?")
		text, err := document.Read(r.Body, document.FormatOf(title))
		if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
			return nil, unreadable(err)
		} else if err != nil {
			return nil, explain.Statusf(codes.InvalidArgument, "%v", err)
		}
		return swarm().Submit(r.Context(), &swarmv1.SubmitRequest{Text: text, Title: cmp.Or(title, opening(text)), Questions: query["question"], To: query.Get("to")})
	})
	p.handle("GET /api/jobs", func(r *http.Request) (any, error) { return swarm().ListJobs(r.Context(), &swarmv1.ListJobsRequest{}) })
	p.handle("POST /api/jobs/{id}/cancel", func(r *http.Request) (any, error) {
		return swarm().Cancel(r.Context(), &swarmv1.CancelRequest{Id: pathID(r)})
	})
	p.stream("GET /api/jobs/{id}", func(r *http.Request, send func(any) error) error {
		// A page that has gone ends the request's context.
		_, err := analysis.Follow(r.Context(), swarm(), pathID(r), func(job *swarmv1.Job) { _ = send(job) })
		return err
	})
}

// opening names a pasted text by its first words.
func opening(text string) string {
	const mostRunes = 48
	title := ""
	for word := range strings.FieldsSeq(text) {
		longer := strings.TrimSpace(title + " " + word)
		if utf8.RuneCountInString(longer) > mostRunes {
			return fmt.Sprintf("%.*s…", mostRunes, cmp.Or(title, word))
		}
		title = longer
	}
	return title
}
