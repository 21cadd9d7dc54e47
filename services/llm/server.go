package llm

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	llmv1 "pipit/proto/pipit/llm/v1"
	"pipit/proto/rpc"
	"pipit/proto/settings"
	"pipit/services/llm/engine"
	"pipit/services/llm/remote"
	"pipit/services/llm/thinking"
	"pipit/services/llm/toolcall"
	"pipit/services/platform/explain"
	"pipit/services/platform/lifecycle"
)

// mostCalls bounds the calls of one priority, running and waiting together.
const mostCalls = 64

// backend is the local engine, or an endpoint.
type backend interface {
	Generate(context.Context, *llmv1.GenerateRequest, func(string) error) (*llmv1.Usage, error)
	Choose(context.Context, *llmv1.ChooseRequest) (*llmv1.ChooseResponse, error)
	PickAction(context.Context, *llmv1.PickActionRequest) (*llmv1.PickActionResponse, error)
}

type server struct {
	llmv1.UnimplementedLlmServiceServer
	model    settings.Model
	local    *llmv1.Model
	events   *rpc.Events
	engine   func() (*engine.Engine, error)
	endpoint *remote.Endpoint // or nil

	spoken, batch atomic.Int32 // calls in progress
}

// Register is the service's registration, for lifecycle.Run.
func Register(_ context.Context, service *lifecycle.Service, settings settings.LLM) (err error) {
	s := &server{model: settings.Active, local: identify(settings.Active), events: service.Events}
	if settings.Endpoint != "" {
		if s.endpoint, err = remote.New(settings); err != nil {
			return err
		}
	}
	var loaded atomic.Bool
	// On the first call, so that a health check or reflection does not cost a model.
	s.engine = sync.OnceValues(func() (*engine.Engine, error) {
		started := time.Now()
		e, err := engine.Load(settings.Active.Path, engine.Options{
			ContextTokens: settings.Context, MemoryMB: settings.MemoryMB, Threads: settings.Threads,
			CacheFolder: filepath.Join(service.Home.Cache, "llm"),
			Report:      func(err error) { service.Events.Publish("MODEL CACHE", err.Error(), 0) },
		})
		if err != nil {
			service.Events.Publish("MODEL FAILURE", err.Error(), 0)
			service.Retire() // the next process is given whichever model is active by then
			return nil, explain.Statusf(codes.FailedPrecondition, "the chat model %s does not load (%v): see `pipit models verify`", settings.Active.Path, err)
		}
		loaded.Store(true)
		service.Events.Publish("MODEL LOAD", fmt.Sprintf("%s on %d threads", settings.Active.Name, e.Describe().Threads), time.Since(started))
		return e, nil
	})
	service.OnExit(func() {
		if loaded.Load() {
			service.Events.Publish("MODEL UNLOAD", settings.Active.Name, 0)
		}
	})
	llmv1.RegisterLlmServiceServer(service, s)
	return nil
}

// serve counts a call against its queue, and has the endpoint or else the local model do the work.
func (s *server) serve(ctx context.Context, priority llmv1.Priority, work func(backend) (*llmv1.Usage, error)) error {
	calls := &s.spoken
	if priority == llmv1.Priority_PRIORITY_BATCH {
		calls = &s.batch
	}
	defer calls.Add(-1)
	if calls.Add(1) > mostCalls {
		return status.Errorf(codes.ResourceExhausted, "the model is busy with %d requests: try again later", mostCalls)
	}
	usage, err := s.delegate(work)
	if err == nil {
		s.events.PublishStep(ctx, "MODEL WORK", fmt.Sprintf("read %d tokens (%d reused), wrote %d", usage.PromptTokens, usage.ReusedTokens, usage.GeneratedTokens),
			usage.PromptTime.AsDuration()+usage.GenerateTime.AsDuration())
	}
	return toStatus(err)
}

func (s *server) delegate(work func(backend) (*llmv1.Usage, error)) (*llmv1.Usage, error) {
	if s.endpoint != nil {
		usage, err := work(s.endpoint)
		if !errors.Is(err, remote.ErrUnreachable) {
			return usage, err
		}
		s.events.Publish("MODEL FALLBACK", err.Error(), 0)
	}
	e, err := s.engine()
	if err != nil {
		return nil, err
	}
	usage, err := work(e)
	if err == nil {
		usage.Model = s.local
	}
	return usage, err
}

// identify tells one model file from another without reading it.
func identify(model settings.Model) *llmv1.Model {
	id := model.Path
	if file, err := os.Stat(model.Path); err == nil {
		id = fmt.Sprintf("%s %d %d", model.Path, file.Size(), file.ModTime().UnixNano())
	}
	return &llmv1.Model{Name: model.Name, Id: fmt.Sprintf("file %.12x", sha256.Sum256([]byte(id)))}
}

func toStatus(err error) error {
	switch {
	case errors.Is(err, engine.ErrBadRequest):
		return explain.Statusf(codes.InvalidArgument, "%v", err)
	case errors.Is(err, engine.ErrUnfinished), errors.Is(err, toolcall.ErrInvalid):
		return explain.Statusf(codes.OutOfRange, "%v", err)
	}
	return err
}

func (s *server) Generate(request *llmv1.GenerateRequest, stream grpc.ServerStreamingServer[llmv1.GenerateResponse]) error {
	var usage *llmv1.Usage
	if err := s.serve(stream.Context(), request.Priority, func(b backend) (_ *llmv1.Usage, err error) {
		send := func(text string) error { return stream.Send(&llmv1.GenerateResponse{Text: text}) }
		if request.JsonSchema != "" { // a tag in a JSON string is text
			usage, err = b.Generate(stream.Context(), request, send)
			return usage, err
		}
		filter := thinking.Filter{Emit: send}
		if usage, err = b.Generate(stream.Context(), request, filter.Write); err != nil {
			return nil, err
		}
		return usage, filter.Flush()
	}); err != nil {
		return err
	}
	return stream.Send(&llmv1.GenerateResponse{Usage: usage})
}

func (s *server) Choose(ctx context.Context, request *llmv1.ChooseRequest) (response *llmv1.ChooseResponse, err error) {
	err = s.serve(ctx, request.Priority, func(b backend) (_ *llmv1.Usage, err error) {
		response, err = b.Choose(ctx, request)
		return response.GetUsage(), err
	})
	return response, err
}

func (s *server) PickAction(ctx context.Context, request *llmv1.PickActionRequest) (response *llmv1.PickActionResponse, err error) {
	err = s.serve(ctx, request.Priority, func(b backend) (_ *llmv1.Usage, err error) {
		response, err = b.PickAction(ctx, request)
		return response.GetUsage(), err
	})
	return response, err
}

func (s *server) ExplainPick(_ context.Context, request *llmv1.ExplainPickRequest) (*llmv1.ExplainPickResponse, error) {
	e, err := s.engine()
	if err != nil {
		return nil, err
	}
	response, err := e.ExplainPick(request.Pick)
	return response, toStatus(err)
}

func (s *server) Describe(context.Context, *llmv1.DescribeRequest) (*llmv1.DescribeResponse, error) {
	e, err := s.engine()
	if err != nil {
		return nil, err
	}
	description := e.Describe()
	description.Name, description.Path = s.model.Name, s.model.Path
	return description, nil
}
