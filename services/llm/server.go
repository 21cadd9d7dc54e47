// Package llm is the service that runs the chat model, in this process.
package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"

	llmv1 "pipit/proto/pipit/llm/v1"
	"pipit/proto/rpc"
	"pipit/proto/settings"
	"pipit/services/llm/chat"
	"pipit/services/llm/engine"
	"pipit/services/llm/llama"
)

// A model this small gains nothing from more threads.
const mostDefaultThreads = 8

// Register is the service's registration, for rpc.Run.
func Register(_ context.Context, service *rpc.Service, settings settings.LLM) error {
	s := &server{settings: settings, events: service.Events}
	var loaded atomic.Bool
	// On the first call, so that a health check or reflection does not cost a model.
	s.engine = sync.OnceValues(func() (*engine.Engine, error) {
		started := time.Now()
		// NumCPU counts the CPUs that the launcher pinned this process to.
		threads := min(cmp.Or(settings.Threads, mostDefaultThreads), runtime.NumCPU())
		e, err := engine.Load(settings.Active.Path, engine.Options{ContextTokens: settings.Context, Threads: threads})
		if err != nil {
			service.Events.Publish("MODEL FAILURE", err.Error(), 0)
			service.Retire() // the next process is given whichever model is active by then
			return nil, status.Errorf(codes.FailedPrecondition, "the chat model %s does not load (%v): see `pipit models verify`", settings.Active.Path, err)
		}
		loaded.Store(true)
		service.Events.Publish("MODEL LOAD", fmt.Sprintf("%s on %d threads", settings.Active.Name, threads), time.Since(started))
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

type server struct {
	llmv1.UnimplementedLlmServiceServer
	settings settings.LLM
	events   *rpc.Events
	engine   func() (*engine.Engine, error)
}

func (s *server) Describe(context.Context, *llmv1.DescribeRequest) (*llmv1.DescribeResponse, error) {
	e, err := s.engine()
	if err != nil {
		return nil, err
	}
	return &llmv1.DescribeResponse{
		Name: s.settings.Active.Name, Path: s.settings.Active.Path, Description: e.Description(),
		ContextTokens: uint32(e.ContextTokens), Threads: uint32(e.Threads), CpuFeatures: llama.Features(),
	}, nil
}

func (s *server) Generate(request *llmv1.GenerateRequest, stream grpc.ServerStreamingServer[llmv1.GenerateResponse]) error {
	e, err := s.engine()
	if err != nil {
		return err
	}
	job := engine.Request{
		Schema: request.JsonSchema, MaxTokens: int(request.MaxTokens), Temperature: request.Temperature, Seed: request.Seed, IgnoreEnd: request.IgnoreEnd,
	}
	for _, message := range request.Messages {
		job.Messages = append(job.Messages, chat.Message{Role: message.Role, Content: message.Content})
	}
	usage, err := e.Generate(stream.Context(), job, func(text string) error { return stream.Send(&llmv1.GenerateResponse{Text: text}) })
	switch {
	case errors.Is(err, engine.ErrBadRequest):
		return status.Error(codes.InvalidArgument, err.Error())
	case errors.Is(err, engine.ErrUnfinished):
		return status.Error(codes.OutOfRange, err.Error())
	case err != nil:
		return err
	}
	s.events.Publish("MODEL WORK", fmt.Sprintf("read %d tokens (%d reused), wrote %d", usage.PromptTokens, usage.ReusedTokens, usage.GeneratedTokens), usage.PromptTime+usage.GenerateTime)
	return stream.Send(&llmv1.GenerateResponse{Usage: &llmv1.Usage{
		PromptTokens: uint32(usage.PromptTokens), ReusedTokens: uint32(usage.ReusedTokens), GeneratedTokens: uint32(usage.GeneratedTokens),
		PromptTime: durationpb.New(usage.PromptTime), GenerateTime: durationpb.New(usage.GenerateTime), Truncated: usage.Truncated,
	}})
}
