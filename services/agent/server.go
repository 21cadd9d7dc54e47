// Package agent is the service that understands a request, has the tools do it,
// and keeps each conversation's state.
package agent

import (
	"cmp"
	"context"
	"log"
	"strings"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	agentv1 "pipit/proto/pipit/agent/v1"
	launcherv1 "pipit/proto/pipit/launcher/v1"
	llmv1 "pipit/proto/pipit/llm/v1"
	toolsv1 "pipit/proto/pipit/tools/v1"
	"pipit/proto/rpc"
	"pipit/services/agent/router"
	"pipit/services/platform/spoken"
)

// Register is the service's registration, for rpc.Run.
func Register(_ context.Context, service *rpc.Service, _ struct{}) error {
	tools := service.Home.Dial(rpc.Tools)
	tools.Connect() // every request needs it, so it starts while the database opens
	memory, err := openMemory(service.Home.Database(rpc.Agent))
	if err != nil {
		return err
	}
	service.OnExit(func() { _ = memory.db.Close() })
	agentv1.RegisterAgentServiceServer(service, &server{
		memory: memory, events: service.Events,
		tools:    toolsv1.NewToolsServiceClient(tools),
		llm:      llmv1.NewLlmServiceClient(service.Home.Dial(rpc.LLM)),
		launcher: launcherv1.NewLauncherServiceClient(service.Home.Dial(rpc.Launcher)),
	})
	return nil
}

type server struct {
	agentv1.UnimplementedAgentServiceServer
	memory   memory
	events   *rpc.Events
	tools    toolsv1.ToolsServiceClient
	llm      llmv1.LlmServiceClient
	launcher launcherv1.LauncherServiceClient

	mu           sync.Mutex
	toolsVersion string
	cachedRouter *router.Router
}

// currentRouter follows the manifests, so a new plugin is routed to at once.
func (s *server) currentRouter(ctx context.Context) (*router.Router, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	listed, err := s.tools.List(ctx, &toolsv1.ListRequest{KnownVersion: s.toolsVersion})
	if err != nil {
		return nil, err
	}
	if s.cachedRouter == nil || listed.Version != s.toolsVersion {
		var problems []error
		s.cachedRouter, problems = router.New(listed.Manifests, s.llm)
		s.toolsVersion = listed.Version
		for _, problem := range problems {
			log.Print(problem)
		}
	}
	return s.cachedRouter, nil
}

func (s *server) Ask(request *agentv1.AskRequest, stream grpc.ServerStreamingServer[agentv1.AskResponse]) (err error) {
	if err := rpc.CheckRequest(request.Text); err != nil {
		return err
	}
	ctx, started := stream.Context(), time.Now()
	request.Conversation = cmp.Or(request.Conversation, "cli")
	t := &turn{server: s, request: request, answer: &agentv1.Answer{}, send: func(delta string) error {
		return stream.Send(&agentv1.AskResponse{Part: &agentv1.AskResponse_Delta{Delta: delta}})
	}}
	if t.router, err = s.currentRouter(ctx); err == nil {
		err = t.run(ctx)
	}
	if err != nil {
		t.answer.Status, t.answer.Reply = agentv1.Status_STATUS_FAILED, spoken.Sentence(rpc.Message(err))
	}
	if t.usedModel {
		_, _ = s.launcher.ReleaseModel(ctx, &launcherv1.ReleaseModelRequest{}) // failing that, the model leaves when idle
	}
	kind := map[agentv1.Status]string{agentv1.Status_STATUS_DONE: "TASK COMPLETE", agentv1.Status_STATUS_FAILED: "TASK FAILED"}[t.answer.Status]
	s.events.Publish(cmp.Or(kind, "TASK WAITING"), actionsOf(t.answer), time.Since(started))
	return stream.Send(&agentv1.AskResponse{Part: &agentv1.AskResponse_Answer{Answer: t.answer}})
}

func actionsOf(answer *agentv1.Answer) string {
	var names []string
	for _, step := range answer.Steps {
		names = append(names, step.Action)
	}
	return strings.Join(names, ", ")
}

func (s *server) Route(ctx context.Context, request *agentv1.RouteRequest) (*agentv1.RouteResponse, error) {
	if err := rpc.CheckRequest(request.Text); err != nil {
		return nil, err
	}
	current, err := s.currentRouter(ctx)
	if err != nil {
		return nil, err
	}
	decision, err := current.Route(ctx, request.Text, request.Routing)
	if status.Code(err) == codes.FailedPrecondition && request.Routing != agentv1.Routing_ROUTING_LLM_ONLY {
		err = nil // without a chat model, the other tiers have the last word
	}
	return &agentv1.RouteResponse{Step: stepOf(decision)}, err
}
