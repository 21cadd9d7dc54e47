// Package tools is the service that hosts the plugins. It owns confirmation and
// the journal, so those rules bind every client.
package tools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/timestamppb"

	pluginv1 "pipit/proto/pipit/plugin/v1"
	toolsv1 "pipit/proto/pipit/tools/v1"
	"pipit/proto/rpc"
	"pipit/proto/settings"
)

// With gives the service's registration, for rpc.Run.
func With(builtins []Builtin) func(context.Context, *rpc.Service, settings.Tools) error {
	return func(_ context.Context, service *rpc.Service, settings settings.Tools) error {
		registry, err := newRegistry(service.Home, settings, builtins)
		if err != nil {
			return err
		}
		service.OnExit(registry.close)
		toolsv1.RegisterToolsServiceServer(service, &server{
			settings: settings, switches: switchesFor(settings), registry: registry, ledger: newLedger(service.Home.Database(rpc.Tools)), events: service.Events,
		})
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
}

func (s *server) List(_ context.Context, request *toolsv1.ListRequest) (*toolsv1.ListResponse, error) {
	catalogue := s.registry.catalogue()
	if request.KnownVersion != "" && request.KnownVersion == catalogue.version {
		return &toolsv1.ListResponse{Version: catalogue.version, SwitchedOff: s.switches.list(catalogue)}, nil
	}
	response := &toolsv1.ListResponse{Version: catalogue.version, Manifests: catalogue.manifests, Problems: catalogue.problems, SwitchedOff: s.switches.list(catalogue)}
	if err := s.switches.misspelt(catalogue); err != nil {
		response.Problems = append([]string{err.Error()}, response.Problems...)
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
		return action, status.Errorf(codes.FailedPrecondition, "nothing is sent until this is mended: %v", err)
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
		return nil, status.Errorf(codes.InvalidArgument, "%s cannot take that: %v", action.Name, err)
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
		s.report(action, "FAILURE", started)
		return nil, err
	}
	if resolution.Question != nil {
		return &toolsv1.PrepareResponse{Question: resolution.Question}, nil
	}
	expires := time.Now().Add(s.settings.ConfirmWithin.Duration)
	response := &toolsv1.PrepareResponse{Expires: timestamppb.New(expires)}
	// A plugin may ask for a confirmation of one call alone, as when removing from a list would clear it.
	confirm := action.needsConfirmation() || resolution.ReadBack != ""
	if confirm {
		response.ReadBack = readBack(action, resolution)
	}
	response.Id, err = s.ledger.prepare(ctx, prepared{&pluginv1.CallRequest{Action: action.Name, Resolved: resolution.Resolved}, request.Client}, confirm, expires)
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

func (s *server) Commit(ctx context.Context, request *toolsv1.CommitRequest) (*toolsv1.CommitResponse, error) {
	started := time.Now()
	call, err := s.ledger.begin(ctx, request.Id)
	if err != nil {
		return nil, err
	}
	journalled := isDurable(request.Id)
	if journalled {
		ctx = context.WithoutCancel(ctx) // stopping halfway would only make the outcome unknown
	}
	var called *pluginv1.CallResponse
	action, err := s.allowed(call.Action, call.client)
	if err == nil {
		err = action.process.use(ctx, func(ctx context.Context, plugin pluginv1.PluginServiceClient) (err error) {
			called, err = plugin.Call(ctx, call.CallRequest)
			return err
		})
		s.report(action, map[bool]string{true: "SUCCESS", false: "FAILURE"}[err == nil], started)
	}
	interrupted := errors.Is(err, errPluginDied) || status.Code(err) == codes.DeadlineExceeded
	if interrupted && action.Effect != pluginv1.Effect_EFFECT_READ {
		return nil, status.Errorf(codes.Aborted, "%s. %s", rpc.Message(err), rpc.OutcomeUnknown)
	}
	if journalled {
		if err := s.ledger.finish(ctx, request.Id, map[bool]string{true: "done", false: "failed"}[err == nil]); err != nil {
			log.Printf("the journal keeps %s as unknown: %v", call.Action, err)
		}
	}
	if err == nil && called.GetOutcome() == nil {
		err = status.Errorf(codes.Aborted, "the %s plugin gave no outcome. %s", action.process.name, rpc.OutcomeUnknown)
	}
	return &toolsv1.CommitResponse{Outcome: called.GetOutcome()}, err
}

// report leaves the error out, since that may quote the user.
func (s *server) report(action action, outcome string, started time.Time) {
	s.events.Publish(strings.ToUpper(action.process.name)+" "+outcome, action.Name, time.Since(started))
}

func (s *server) Discard(ctx context.Context, request *toolsv1.DiscardRequest) (*toolsv1.DiscardResponse, error) {
	return &toolsv1.DiscardResponse{}, s.ledger.discard(ctx, request.Id)
}

func (s *server) Journal(ctx context.Context, _ *toolsv1.JournalRequest) (*toolsv1.JournalResponse, error) {
	entries, err := s.ledger.journal(ctx)
	response := &toolsv1.JournalResponse{}
	for _, entry := range entries {
		response.Entries = append(response.Entries, &toolsv1.JournalEntry{Time: timestamppb.New(time.UnixMilli(entry.at)), Action: entry.action, State: entry.state})
	}
	return response, err
}
