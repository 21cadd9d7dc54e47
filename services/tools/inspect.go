package tools

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"pipit/proto/params"
	pluginv1 "pipit/proto/pipit/plugin/v1"
	"pipit/proto/settings"
	"pipit/services/platform/explain"
	"pipit/services/platform/homedir"
)

// Inspect runs the contract's tests against a plugin that is not installed, with no settings and a folder that is thrown away.
// It calls none of its actions. The names of the others, which are the plugins that it would join, must stay theirs.
func (f Folder) Inspect(ctx context.Context, path string, others []*pluginv1.Manifest) (manifest *pluginv1.Manifest, problems []string, err error) {
	scratch, err := os.MkdirTemp(homedir.SystemTemp(), "pipit-check-")
	if err != nil {
		return nil, nil, err
	}
	defer os.RemoveAll(scratch)
	if path, err = filepath.Abs(path); err != nil {
		return nil, nil, err
	}
	if _, err := os.Stat(path); err != nil {
		return nil, nil, err
	} else if stamp(path) == "" {
		return nil, nil, fmt.Errorf("%s is neither an executable (see chmod +x) nor a .toml file", path)
	}
	r, err := newRegistry(homedir.Home{Run: scratch, State: scratch}, settings.Default().Tools, nil)
	if err != nil {
		return nil, nil, err
	}
	defer r.close()
	p, err := r.userProcess(path, path)
	if err == nil {
		manifest, err = p.describe(ctx)
	}
	if err != nil {
		return nil, nil, err
	}
	c := &catalogue{actions: map[string]action{}}
	others, _ = f.Beside(manifest, others)
	for _, other := range others {
		c.add(other, &process{name: other.Name})
	}
	if c.add(manifest, p); c.problems != nil {
		return manifest, c.problems, nil
	}
	return manifest, p.breaches(ctx, manifest), nil
}

func (p *process) breaches(ctx context.Context, manifest *pluginv1.Manifest) (problems []string) {
	expect := func(holds bool, format string, values ...any) {
		if !holds {
			problems = append(problems, fmt.Sprintf(format, values...))
		}
	}
	// A refusal in words is an answer; dying, hanging or lacking the method is not.
	try := func(what string, call func(context.Context, pluginv1.PluginServiceClient) error) (refused bool) {
		err := p.use(ctx, call)
		if code := status.Code(err); errors.Is(err, errPluginDied) || code == codes.DeadlineExceeded || code == codes.Unimplemented {
			expect(false, "%s: %s", what, explain.Error(err))
		}
		return err != nil
	}
	if p.declared != nil {
		problems = p.declared.doubts()
	}
	p.stopIfIdle()
	again, err := p.describe(ctx)
	expect(err == nil && proto.Equal(manifest, again), "its manifest differs from one run to the next")
	expect(len(manifest.Actions) > 0, "it has no actions")
	const unknown = "no_such_action"
	expect(try("Resolve", func(ctx context.Context, plugin pluginv1.PluginServiceClient) error {
		_, err := plugin.Resolve(ctx, &pluginv1.ResolveRequest{Action: unknown})
		return err
	}), "Resolve takes an action that it does not have")
	for _, described := range manifest.Actions {
		expect(described.Description != "", "%s has no description", described.Name)
		if described.Sample == nil {
			continue
		}
		schema, _ := params.Parse(described.ParamsSchema) // the catalogue has taken it
		missing, err := schema.Check(described.Sample.Params.AsMap())
		expect(missing == "" && err == nil, "the sample of %s does not fit its schema", described.Name)
		try("resolving the sample of "+described.Name, func(ctx context.Context, plugin pluginv1.PluginServiceClient) error {
			_, err := plugin.Resolve(ctx, &pluginv1.ResolveRequest{Action: described.Name, Params: described.Sample.Params})
			return err
		})
	}
	return problems
}
