package tools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/timestamppb"

	pluginv1 "pipit/proto/pipit/plugin/v1"
	toolsv1 "pipit/proto/pipit/tools/v1"
	"pipit/proto/rpc"
	"pipit/proto/settings"
	"pipit/services/platform/explain"
	"pipit/services/platform/lifecycle"
)

// With gives the service's registration, for lifecycle.Run.
func With(builtins []Builtin) func(context.Context, *lifecycle.Service, settings.Tools) error {
	return func(ctx context.Context, service *lifecycle.Service, settings settings.Tools) error {
		registry, err := newRegistry(service.Home, settings, builtins)
		if err != nil {
			return err
		}
		service.OnExit(registry.close)
		ledger := newLedger(service.Home.Database(rpc.Tools), time.Duration(settings.HistoryDays)*24*time.Hour)
		service.OnExit(ledger.close)
		var expiring sync.WaitGroup
		expiring.Go(func() { ledger.keepExpiring(ctx) })
		service.OnExit(expiring.Wait)
		s := &server{settings: settings, switches: switchesFor(settings), registry: registry, ledger: ledger, events: service.Events, later: newDeferred(service)}
		var running sync.WaitGroup
		running.Go(func() { s.keepRunningDeferred(ctx) })
		service.OnExit(s.later.wakeIfChanged)
		service.OnExit(running.Wait)
		toolsv1.RegisterToolsServiceServer(service, s)
		return nil
	}
}

type server struct {
	toolsv1.UnimplementedToolsServiceServer
	settings settings.Tools
	switches switches
	registry *registry
	ledger   *ledger
	events   *rpc.Events
	later    *deferred

	missingNames sync.Once
}

func (s *server) List(_ context.Context, request *toolsv1.ListRequest) (*toolsv1.ListResponse, error) {
	catalogue := s.registry.catalogue()
	if request.KnownVersion != "" && request.KnownVersion == catalogue.version {
		return &toolsv1.ListResponse{Version: catalogue.version, SwitchedOff: s.switches.list(catalogue)}, nil
	}
	response := &toolsv1.ListResponse{Version: catalogue.version, Manifests: catalogue.manifests, Problems: catalogue.problems, SwitchedOff: s.switches.list(catalogue)}
	if err := s.switches.misspelt(catalogue); err != nil {
		response.Problems = append([]string{explain.Error(err)}, response.Problems...)
	}
	return response, nil
}

// allowed finds an action that may run now.
func (s *server) allowed(name, client string) (action, error) {
	catalogue := s.registry.catalogue()
	action, ok := catalogue.actions[name]
	if !ok {
		problems := strings.Join(append([]string{""}, catalogue.problems...), "; ")
		return action, status.Errorf(codes.NotFound, "there is no action %q: `pipit tool list` shows them%s", name, problems)
	}
	if err := s.switches.check(action, client); err != nil {
		return action, err
	}
	if err := s.switches.misspelt(catalogue); err != nil && action.needsConfirmation() {
		return action, explain.Statusf(codes.FailedPrecondition, "nothing is sent until this is mended: %v", err)
	}
	if action.Network && s.settings.Offline {
		return action, status.Error(codes.FailedPrecondition, "that needs the internet, and pipit is set to be offline")
	}
	return action, nil
}

func (s *server) Prepare(ctx context.Context, request *toolsv1.PrepareRequest) (*toolsv1.PrepareResponse, error) {
	started := time.Now()
	action, err := s.allowed(request.Action, request.Client)
	if err != nil {
		return nil, err
	}
	for name, value := range request.Params.AsMap() {
		// The validator's words for this are no use to somebody who said "volume 150".
		number, isNumber := value.(float64)
		if p := action.schema.Properties[name]; isNumber && p != nil && p.Minimum != nil && p.Maximum != nil && (number < *p.Minimum || number > *p.Maximum) {
			return nil, status.Errorf(codes.InvalidArgument, "the %s must be from %g to %g", name, *p.Minimum, *p.Maximum)
		}
	}
	missing, err := action.schema.Check(request.Params.AsMap())
	if err != nil {
		return nil, explain.Statusf(codes.InvalidArgument, "%s cannot take that: %v", action.Name, err)
	}
	if missing != "" {
		return &toolsv1.PrepareResponse{Question: &pluginv1.Question{Param: missing, Text: action.schema.Question(missing)}}, nil
	}
	var resolution *pluginv1.ResolveResponse
	resolve := func(ctx context.Context, plugin pluginv1.PluginServiceClient) (err error) {
		resolution, err = plugin.Resolve(ctx, &pluginv1.ResolveRequest{Action: action.Name, Params: request.Params})
		return err
	}
	if err = action.process.use(ctx, resolve); errors.Is(err, errPluginDied) {
		err = action.process.use(ctx, resolve) // resolving changes nothing
	}
	if err != nil {
		s.report(ctx, action, "FAILURE", started)
		return nil, err
	}
	if resolution.Question != nil {
		return &toolsv1.PrepareResponse{Question: resolution.Question}, nil
	}
	return s.hold(ctx, action, resolution, request)
}

// hold keeps a resolved call for Commit.
func (s *server) hold(ctx context.Context, action action, resolution *pluginv1.ResolveResponse, request *toolsv1.PrepareRequest) (_ *toolsv1.PrepareResponse, err error) {
	expires := time.Now().Add(s.settings.ConfirmWithin.Duration)
	response := &toolsv1.PrepareResponse{Expires: timestamppb.New(expires)}
	// A plugin may ask for a confirmation of one call alone, as when removing from a list would clear it.
	if action.needsConfirmation() || resolution.ReadBack != "" {
		response.ReadBack = readBack(action, resolution)
	}
	call := prepared{CallRequest: &pluginv1.CallRequest{Action: action.Name, Resolved: resolution.Resolved}, client: request.Client, readBack: response.ReadBack, params: request.Params}
	if request.Later != nil {
		if call, err = forLater(call, request.Later); err != nil {
			return nil, err
		}
		response.ReadBack = call.readBack
	}
	response.Id, err = s.ledger.prepare(ctx, call, expires)
	return response, err
}

// readBack is never empty, whatever the plugin gave.
func readBack(action action, resolution *pluginv1.ResolveResponse) string {
	if resolution.ReadBack != "" {
		return resolution.ReadBack
	}
	values, _ := json.Marshal(resolution.Resolved.AsMap())
	return fmt.Sprintf("Run %s with %s?", action.Name, values)
}

// report leaves the error out, since that may quote the user.
func (s *server) report(ctx context.Context, action action, outcome string, started time.Time) {
	s.events.PublishStep(ctx, strings.ToUpper(action.process.name)+" "+outcome, action.Name, time.Since(started))
}

func (s *server) Discard(ctx context.Context, request *toolsv1.DiscardRequest) (*toolsv1.DiscardResponse, error) {
	return &toolsv1.DiscardResponse{}, s.ledger.discard(ctx, request.Id)
}
