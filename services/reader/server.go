package reader

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	readerv1 "pipit/proto/pipit/reader/v1"
	"pipit/proto/rpc"
	"pipit/proto/settings"
	"pipit/services/language/passage"
	"pipit/services/language/search"
	"pipit/services/platform/explain"
	"pipit/services/platform/lifecycle"
)

const mostTexts = 256

// Register is the service's registration, for lifecycle.Run.
func Register(_ context.Context, service *lifecycle.Service, settings settings.Reader) error {
	// On the first call, so that a health check or reflection does not cost the models.
	loaded := sync.OnceValues(func() (*reader, error) {
		r, err := load(settings.Active.Path, settings.ActiveReranker.Path)
		if err != nil {
			service.Retire() // the next process is given whichever models are active by then
			return nil, explain.Statusf(codes.FailedPrecondition, "the reader's models do not load (%v): see `pipit models verify`", err)
		}
		return r, nil
	})
	readerv1.RegisterReaderServiceServer(service, &server{reader: loaded})
	return nil
}

type server struct {
	readerv1.UnimplementedReaderServiceServer
	reader func() (*reader, error)
}

func (s *server) Read(ctx context.Context, request *readerv1.ReadRequest) (*readerv1.ReadResponse, error) {
	switch {
	case strings.TrimSpace(request.Question) == "":
		return nil, status.Error(codes.InvalidArgument, "the question is empty")
	case len(request.Question) > rpc.LongestRequest:
		return nil, status.Errorf(codes.InvalidArgument, "the question is too long: the limit is %d bytes", rpc.LongestRequest)
	case len(request.Texts) > mostTexts:
		return nil, status.Errorf(codes.InvalidArgument, "there are %d texts, and one call takes %d", len(request.Texts), mostTexts)
	}
	r, err := s.reader()
	if err != nil {
		return nil, err
	}
	return r.read(ctx, request)
}

// Check loads a reader's or a reranker's model and puts a question to it. It returns what it saw.
func Check(path string) (string, error) {
	m, err := loadModel(path)
	if err != nil {
		return "", err
	}
	defer m.close()
	const asked, expected = "Where is the key?", "the shed"
	of := func(text string) *candidate { return &candidate{body: text, sentences: passage.Sentences(text)} }
	r, telling, other := &reader{spans: m, ranks: m}, of("The gate is green. The key is in the shed."), of("Wrens eat spiders.")
	if m.Reads() {
		if err := r.mark(search.Parse(asked), telling); err != nil {
			return "", err
		}
		found := telling.body[telling.span.start:telling.span.end]
		if !strings.HasSuffix(found, strings.Fields(expected)[1]) {
			return "", fmt.Errorf("it answers %q where the text says %q", found, expected)
		}
		return fmt.Sprintf("%s loads, and finds %q in a text for %q", m.weights.Description(), found, asked), nil
	}
	if _, err := r.rank(context.Background(), search.Parse(asked), []*candidate{other, telling}); err != nil {
		return "", err
	}
	report := fmt.Sprintf("scores a text that answers a question %.1f, and one that does not %.1f", telling.relevance, other.relevance)
	if telling.relevance <= other.relevance {
		return "", fmt.Errorf("it %s", report)
	}
	return m.weights.Description() + " loads, and " + report, nil
}
