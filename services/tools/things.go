package tools

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pluginv1 "pipit/proto/pipit/plugin/v1"
	toolsv1 "pipit/proto/pipit/tools/v1"
	"pipit/services/platform/explain"
)

// More than anyone scrolls through on a phone.
const (
	mostGroups = 50
	mostThings = 200
)

func (s *server) Things(ctx context.Context, request *toolsv1.ThingsRequest) (*toolsv1.ThingsResponse, error) {
	var parts []*toolsv1.ThingsResponse
	var listing sync.WaitGroup
	catalogue := s.registry.catalogue()
	for _, manifest := range catalogue.manifests {
		for _, described := range manifest.Actions {
			// Things are read from the device, so being offline hides none.
			if offering := catalogue.actions[described.Name]; offering.OffersThings && s.switches.check(offering, request.Client) == nil {
				part := &toolsv1.ThingsResponse{}
				parts = append(parts, part)
				listing.Go(func() { part.Groups, part.Problems = s.offered(ctx, offering, request.Client) })
			}
		}
	}
	listing.Wait()
	response := &toolsv1.ThingsResponse{}
	for _, part := range parts {
		response.Groups, response.Problems = append(response.Groups, part.Groups...), append(response.Problems, part.Problems...)
	}
	response.Problems = slices.Compact(response.Problems) // a plugin that does not start fails each of its actions
	return response, nil
}

func (a action) things(ctx context.Context) (groups []*pluginv1.Group, err error) {
	list := func(ctx context.Context, plugin pluginv1.PluginServiceClient) error {
		offering, ok := plugin.(pluginv1.ThingsServiceClient)
		if !ok {
			return errors.ErrUnsupported
		}
		listed, err := offering.Things(ctx, &pluginv1.ThingsRequest{Action: a.Name})
		groups = listed.GetGroups()
		return err
	}
	if err = a.process.use(ctx, list); errors.Is(err, errPluginDied) {
		err = a.process.use(ctx, list) // listing changes nothing
	}
	return slices.DeleteFunc(groups, func(group *pluginv1.Group) bool { return len(group.Things) == 0 }), err
}

// offered gives one action's things, within the limits, and with only the removals that the client may run.
func (s *server) offered(ctx context.Context, offering action, client string) (shown []*toolsv1.OfferedGroup, problems []string) {
	groups, err := offering.things(ctx)
	if err != nil {
		return nil, []string{fmt.Sprintf("what the %s plugin holds is not shown: %s", offering.process.name, explain.Error(err))}
	}
	if len(groups) > mostGroups {
		problems = append(problems, fmt.Sprintf("the %s plugin has %d more headings than are shown", offering.process.name, len(groups)-mostGroups))
		groups = groups[:mostGroups]
	}
	mayRun := map[string]bool{}
	for _, group := range groups {
		if len(group.Things) > mostThings {
			problems = append(problems, fmt.Sprintf("%s has %d more than are shown", group.Title, len(group.Things)-mostThings))
			group.Things = group.Things[:mostThings]
		}
		for _, thing := range group.Things {
			name := thing.Removal.GetAction()
			if _, known := mayRun[name]; !known {
				_, err := s.remover(offering, name, client)
				mayRun[name] = err == nil
			}
			if !mayRun[name] {
				thing.Removal = nil
			}
		}
		shown = append(shown, &toolsv1.OfferedGroup{Action: offering.Name, Group: group})
	}
	return shown, problems
}

// remover refuses another plugin's action, which would be handed values that it has not resolved.
func (s *server) remover(offering action, name, client string) (action, error) {
	removing, err := s.allowed(name, client)
	if err == nil && removing.process != offering.process {
		err = status.Errorf(codes.FailedPrecondition, "%s is not an action of the %s plugin", name, offering.process.name)
	}
	return removing, err
}

func (s *server) PrepareRemoval(ctx context.Context, request *toolsv1.PrepareRemovalRequest) (*toolsv1.PrepareRemovalResponse, error) {
	offering, known := s.registry.catalogue().actions[request.Action]
	if !known || !offering.OffersThings {
		return nil, status.Errorf(codes.NotFound, "there is no action %q that offers things", request.Action)
	}
	if err := s.switches.check(offering, request.Client); err != nil {
		return nil, err
	}
	groups, err := offering.things(ctx)
	if err != nil {
		return nil, err
	}
	removal := removalOf(groups, request.Thing)
	if removal == nil {
		return nil, status.Error(codes.NotFound, "that is gone already")
	}
	removing, err := s.remover(offering, removal.Action, request.Client)
	if err != nil {
		return nil, err
	}
	resolution := &pluginv1.ResolveResponse{Resolved: removal.Resolved, ReadBack: removal.ReadBack}
	prepared, err := s.hold(ctx, removing, resolution, &toolsv1.PrepareRequest{Client: request.Client})
	return &toolsv1.PrepareRemovalResponse{Prepared: prepared}, err
}

func removalOf(groups []*pluginv1.Group, id string) *pluginv1.Removal {
	for _, group := range groups {
		for _, thing := range group.Things {
			if thing.Id == id {
				return thing.Removal
			}
		}
	}
	return nil
}
