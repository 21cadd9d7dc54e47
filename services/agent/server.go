// Package agent is the service that understands a request, has the tools do it,
// and keeps each conversation's state.
package agent

import (
	"cmp"
	"context"
	"crypto/rand"
	"log"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/durationpb"

	agentv1 "pipit/proto/pipit/agent/v1"
	embedv1 "pipit/proto/pipit/embed/v1"
	launcherv1 "pipit/proto/pipit/launcher/v1"
	llmv1 "pipit/proto/pipit/llm/v1"
	schedulev1 "pipit/proto/pipit/schedule/v1"
	toolsv1 "pipit/proto/pipit/tools/v1"
	"pipit/proto/rpc"
	"pipit/proto/settings"
	"pipit/services/agent/phrase"
	"pipit/services/agent/router"
	"pipit/services/language/words"
	"pipit/services/platform/disk"
	"pipit/services/platform/lifecycle"
	"pipit/services/platform/sqlite"
)

const roomForHistory = 1 << 20

// Register is the service's registration, for lifecycle.Run.
func Register(_ context.Context, service *lifecycle.Service, settings settings.Agent) error {
	tools := service.Home.Dial(rpc.Tools)
	tools.Connect() // every request needs it, so it starts while the database opens
	memory, err := openMemory(service.Home.Database(rpc.Agent), time.Duration(settings.HistoryDays)*24*time.Hour)
	if err != nil {
		return err
	}
	service.OnExit(func() { _ = memory.db.Close() })
	agentv1.RegisterAgentServiceServer(service, &server{
		language: words.English(), settings: settings, memory: memory, events: service.Events, cache: service.Home.Cache, hold: service.Hold,
		returnToDisk: func() {
			if free, _ := disk.Free(service.Home.State); disk.IsFull(sqlite.Trouble(memory.db)) && free > roomForHistory {
				service.Retire()
			}
		},
		tools:    toolsv1.NewToolsServiceClient(tools),
		llm:      llmv1.NewLlmServiceClient(service.Home.Dial(rpc.LLM)),
		embed:    embedv1.NewEmbedServiceClient(service.Home.Dial(rpc.Embed)),
		sources:  newSources(service.Home),
		schedule: schedulev1.NewScheduleServiceClient(service.Home.Dial(rpc.Schedule)),
		launcher: launcherv1.NewLauncherServiceClient(service.Home.Dial(rpc.Launcher)),
	})
	return nil
}

type server struct {
	agentv1.UnimplementedAgentServiceServer
	language *words.Language
	settings settings.Agent
	memory   memory
	events   *rpc.Events
	tools    toolsv1.ToolsServiceClient
	llm      llmv1.LlmServiceClient
	sources  *sources
	embed    embedv1.EmbedServiceClient
	schedule schedulev1.ScheduleServiceClient
	launcher launcherv1.LauncherServiceClient
	cache    string
	hold     func() (release func())
	// returnToDisk ends a process that fell back on RAM for want of room, once there is room again.
	returnToDisk func()

	lessons  atomic.Int32 // how many models are being learnt
	handling sync.Map     // for each turn in hand, by ID, a channel that is closed when it has been stored

	mu           sync.Mutex
	settling     *time.Timer
	toolsVersion string
	cachedRouter *router.Router
	switchedOff  []*toolsv1.SwitchedOff
}

// currentRouter follows the manifests, so a new plugin is routed to at once.
func (s *server) currentRouter(ctx context.Context) (*router.Router, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.settleSoon()
	listed, err := s.tools.List(ctx, &toolsv1.ListRequest{KnownVersion: s.toolsVersion})
	if err != nil {
		return nil, err
	}
	if s.cachedRouter == nil || listed.Version != s.toolsVersion {
		var problems []error
		s.cachedRouter, problems = router.New(s.language, listed.Manifests, router.Services{LLM: s.llm, Embed: s.embed, Names: s.names, Cache: s.cache, Learning: s.learning})
		s.toolsVersion = listed.Version
		for _, problem := range problems {
			log.Print(problem)
		}
	}
	s.switchedOff = listed.SwitchedOff
	return s.cachedRouter, nil
}

// names is only a help, so a request goes on without it.
func (s *server) names(ctx context.Context) []*toolsv1.NameList {
	known, _ := s.tools.Names(ctx, &toolsv1.NamesRequest{})
	return known.GetLists()
}

// options is for a conversation's request, after currentRouter.
func (s *server) options(conversation string, routing agentv1.Routing) router.Options {
	s.mu.Lock()
	defer s.mu.Unlock()
	options := router.Options{Routing: routing}
	for _, off := range s.switchedOff {
		if len(off.Clients) == 0 || slices.Contains(off.Clients, settings.ClientOf(conversation)) {
			options.SwitchedOff = append(options.SwitchedOff, off.Action)
		}
	}
	return options
}

const (
	mostAlternatives    = 8
	longestConversation = 200 // bytes of its name
	longestID           = 64  // bytes
)

func (s *server) Ask(request *agentv1.AskRequest, stream grpc.ServerStreamingServer[agentv1.AskResponse]) error {
	if err := rpc.CheckRequest(request.Text); err != nil {
		return err
	}
	if len(request.Alternatives) > mostAlternatives {
		return status.Errorf(codes.InvalidArgument, "a request has at most %d alternatives", mostAlternatives)
	}
	if len(request.Conversation) > longestConversation {
		return status.Errorf(codes.InvalidArgument, "a conversation's name has at most %d bytes", longestConversation)
	}
	if len(request.Id) > longestID {
		return status.Errorf(codes.InvalidArgument, "a request's ID has at most %d bytes", longestID)
	}
	request.Alternatives = slices.DeleteFunc(request.Alternatives, func(text string) bool { return rpc.CheckRequest(text) != nil })
	request.Id, request.Conversation = cmp.Or(request.Id, rand.Text()), cmp.Or(request.Conversation, "cli")
	ctx, started := rpc.ForTurn(stream.Context(), request.Id), time.Now()
	var written strings.Builder
	t := &turn{server: s, request: request, send: func(delta string) error {
		written.WriteString(delta)
		return stream.Send(&agentv1.AskResponse{Part: &agentv1.AskResponse_Delta{Delta: delta}})
	}}
	t.take(ctx)
	if written.Len() > 0 && t.answer.Status == agentv1.Status_STATUS_FAILED {
		t.keepWritten(ctx, strings.TrimSpace(written.String()))
	}
	if t.usedModel {
		_, _ = s.launcher.ReleaseModel(ctx, &launcherv1.ReleaseModelRequest{}) // failing that, the model leaves when idle
	}
	kind := map[agentv1.Status]string{agentv1.Status_STATUS_DONE: "TASK COMPLETE", agentv1.Status_STATUS_FAILED: "TASK FAILED"}[t.answer.Status]
	s.events.PublishStep(ctx, cmp.Or(kind, "TASK WAITING"), strings.Join(actionsOf(t.answer), ", "), time.Since(started))
	return stream.Send(&agentv1.AskResponse{Part: &agentv1.AskResponse_Answer{Answer: t.answer}})
}

func (s *server) Route(ctx context.Context, request *agentv1.RouteRequest) (*agentv1.RouteResponse, error) {
	if err := rpc.CheckRequest(request.Text); err != nil {
		return nil, err
	}
	current, err := s.currentRouter(ctx)
	if err != nil {
		return nil, err
	}
	if request.Hurried {
		ctx = router.WithPatience(ctx, 0)
	}
	started := time.Now()
	decisions, err := current.Route(ctx, request.Text, s.options(request.Conversation, request.Routing))
	// Without a chat model, the other tiers have the last word.
	if err != nil && (status.Code(err) != codes.FailedPrecondition || request.Routing == agentv1.Routing_ROUTING_LLM_ONLY) {
		return nil, err
	}
	said, last := s.language.Split(request.Text), decisions[len(decisions)-1]
	response := &agentv1.RouteResponse{
		Step: stepOf(decisions[0]), Whole: current.Whole(said, last), EndsInFreeText: last.EndsOpen(), EndsInShortName: last.EndsInShortName(),
		Took: durationpb.New(time.Since(started)),
	}
	for _, decision := range decisions[1:] {
		response.FurtherSteps = append(response.FurtherSteps, stepOf(decision))
	}
	if request.Conversation == "" {
		return response, nil
	}
	state, err := s.memory.peek(ctx, speakerOf(ctx, request.Conversation))
	if waiting := state.Pending; waiting != nil && time.Now().Before(waiting.Expires) {
		if router.IsYes(said) || phrase.Covers("no", said) {
			// "No" may be the start of "no, make it ten".
			response.Whole, response.EndsInFreeText = true, phrase.Covers("objection", said)
		} else if next, ok := current.Answered(ctx, waiting.Question, said, s.options(request.Conversation, request.Routing)); ok {
			response.Whole, response.EndsInFreeText, response.EndsInShortName = !router.LeadsOn(said), next.EndsOpen(), next.EndsInShortName()
		}
	}
	return response, err
}

func (s *server) Vocabulary(ctx context.Context, request *agentv1.VocabularyRequest) (*agentv1.VocabularyResponse, error) {
	current, err := s.currentRouter(ctx)
	if err != nil {
		return nil, err
	}
	response := &agentv1.VocabularyResponse{Version: current.Fingerprint()}
	if request.KnownVersion == response.Version {
		return response, nil
	}
	response.Phrases = current.Phrases(request.Names)
	response.Actions = current.SpokenActions()
	response.Words = strings.Fields(strings.Join(response.Phrases, " "))
	slices.Sort(response.Words)
	response.Words = slices.DeleteFunc(slices.Compact(response.Words), func(word string) bool { return word == router.AnyWords })
	return response, nil
}
