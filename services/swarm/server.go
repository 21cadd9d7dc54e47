// Package swarm is the service that analyses text: a coordinator, and workers
// that share one chat model and one encoder.
package swarm

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/timestamppb"

	embedv1 "pipit/proto/pipit/embed/v1"
	launcherv1 "pipit/proto/pipit/launcher/v1"
	llmv1 "pipit/proto/pipit/llm/v1"
	readerv1 "pipit/proto/pipit/reader/v1"
	swarmv1 "pipit/proto/pipit/swarm/v1"
	"pipit/proto/rpc"
	"pipit/proto/settings"
	"pipit/services/language/passage"
	"pipit/services/platform/document"
	"pipit/services/platform/explain"
	"pipit/services/platform/lifecycle"
	"pipit/services/swarm/roles"
)

const (
	mostUnfinished  = 16
	mostSentences   = 100_000 // each has a vector of 1.5 KB
	mostQuestions   = 64
	longestQuestion = 500
	longestTitle    = 2000
	watchInterval   = 100 * time.Millisecond
)

// Register is the service's registration, for lifecycle.Run. It resumes the unfinished jobs.
func Register(ctx context.Context, service *lifecycle.Service, settings settings.Swarm) error {
	roster, err := newRoster(settings.Roles)
	if err != nil {
		return err
	}
	store, err := openStore(service.Home.Database(rpc.Swarm))
	if err != nil {
		return err
	}
	c := &coordinator{
		lifetime: ctx, service: service, store: store, roster: roster, pool: newPool(roster),
		launcher: launcherv1.NewLauncherServiceClient(service.Home.Dial(rpc.Launcher)),
		models: roles.Models{
			LLM: llmv1.NewLlmServiceClient(service.Home.Dial(rpc.LLM)), Encoder: embedv1.NewEmbedServiceClient(service.Home.Dial(rpc.Embed)),
			Reader: readerv1.NewReaderServiceClient(service.Home.Dial(rpc.Reader)), Remember: store.remember,
		},
	}
	unfinished, err := store.jobs(ctx, `request IS NOT NULL`)
	if err != nil {
		return err
	}
	for _, view := range unfinished {
		request, err := store.request(view.Id)
		if err != nil {
			return err
		}
		c.start(view, request)
	}
	service.OnExit(c.leave)
	swarmv1.RegisterSwarmServiceServer(service, &server{coordinator: c})
	return nil
}

type server struct {
	swarmv1.UnimplementedSwarmServiceServer
	*coordinator
	admitting sync.Mutex
}

func check(request *swarmv1.SubmitRequest) error {
	switch {
	case request.To != "" && request.To != "es" && request.To != "en":
		return fmt.Errorf("translation goes to es or en, not to %q", request.To)
	case len(request.Title) > longestTitle:
		return fmt.Errorf("a title has at most %d bytes", longestTitle)
	case len(request.Questions) > mostQuestions:
		return fmt.Errorf("a job takes at most %d questions", mostQuestions)
	case slices.ContainsFunc(request.Questions, func(q string) bool { return len(q) > longestQuestion }):
		return fmt.Errorf("a question has at most %d bytes", longestQuestion)
	case slices.ContainsFunc(request.Questions, func(q string) bool { return strings.TrimSpace(q) == "" }):
		return errors.New("a question is empty")
	}
	if err := document.Check(request.Text); err != nil {
		return err
	}
	if count := len(passage.Sentences(request.Text)); count > mostSentences {
		return fmt.Errorf("the text has %d sentences or lines, and the limit is %d", count, mostSentences)
	}
	return nil
}

func (s *server) Submit(ctx context.Context, request *swarmv1.SubmitRequest) (*swarmv1.SubmitResponse, error) {
	names, err := s.roster.rolesFor(request)
	if err == nil {
		err = check(request)
	}
	if err != nil {
		return nil, explain.Statusf(codes.InvalidArgument, "%v", err)
	}
	s.admitting.Lock()
	defer s.admitting.Unlock()
	if len(s.unfinished()) >= mostUnfinished {
		return nil, status.Errorf(codes.ResourceExhausted, "%d jobs are unfinished: wait, or cancel one", mostUnfinished)
	}
	view := &swarmv1.Job{Title: request.Title, Submitted: timestamppb.Now(), State: swarmv1.State_STATE_RUNNING, Roles: names}
	if err := s.store.add(context.WithoutCancel(ctx), request, view); err != nil {
		return nil, err
	}
	response := &swarmv1.SubmitResponse{Id: view.Id}
	s.start(view, request)
	return response, nil
}

func (s *server) ended(ctx context.Context, id int64) (*swarmv1.Job, error) {
	stored, err := s.store.jobs(ctx, `id = ?`, id)
	if err != nil {
		return nil, err
	}
	if len(stored) == 0 {
		return nil, status.Errorf(codes.NotFound, "there is no job %d", id)
	}
	return stored[0], nil
}

func (s *server) WatchJob(request *swarmv1.WatchJobRequest, stream grpc.ServerStreamingServer[swarmv1.WatchJobResponse]) error {
	j, running := s.find(request.Id)
	if !running {
		view, err := s.ended(stream.Context(), request.Id)
		if err != nil {
			return err
		}
		return stream.Send(&swarmv1.WatchJobResponse{Job: view})
	}
	for {
		view, changed := j.snapshot()
		if err := stream.Send(&swarmv1.WatchJobResponse{Job: view}); err != nil || view.State != swarmv1.State_STATE_RUNNING {
			return err
		}
		select {
		case <-time.After(watchInterval):
		case <-j.ended:
		}
		select {
		case <-changed:
		case <-s.lifetime.Done():
			return status.Error(codes.Unavailable, "the service is stopping")
		case <-stream.Context().Done():
			return nil
		}
	}
}

func (s *server) Cancel(ctx context.Context, request *swarmv1.CancelRequest) (*swarmv1.CancelResponse, error) {
	j, running := s.find(request.Id)
	if !running {
		_, err := s.ended(ctx, request.Id)
		return &swarmv1.CancelResponse{}, err
	}
	j.cancel(errCancelled)
	<-j.ended
	return &swarmv1.CancelResponse{}, nil
}

func (s *server) ListJobs(ctx context.Context, _ *swarmv1.ListJobsRequest) (*swarmv1.ListJobsResponse, error) {
	response := &swarmv1.ListJobsResponse{}
	stored, err := s.store.jobs(ctx, `true`)
	for _, view := range stored {
		if j, running := s.find(view.Id); running {
			view, _ = j.snapshot()
		}
		view.Report, view.Workers = nil, nil
		response.Jobs = append(response.Jobs, view)
	}
	return response, err
}
