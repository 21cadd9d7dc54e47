package tools

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/google/renameio/v2"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"pipit/proto/params"
	pluginv1 "pipit/proto/pipit/plugin/v1"
	"pipit/proto/rpc"
	"pipit/proto/settings"
)

const pinSuffix = ".sha256"

// Folder is where the user's plugins lie, each beside the checksum that it is pinned to.
type Folder string

// stamp changes whenever a plugin's file or its pin does. It is empty for any other file.
func stamp(path string) string {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || strings.HasPrefix(filepath.Base(path), ".") || info.Mode()&0o100 == 0 && !isDeclared(path) {
		return ""
	}
	pin, _ := os.ReadFile(path + pinSuffix)
	// The time of the last change, which unlike that of the last write cannot be set back.
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(pin, path, info.Size(), info.Sys().(*syscall.Stat_t).Ctim)))[:24]
}

func isDeclared(path string) bool { return strings.EqualFold(filepath.Ext(path), commandSuffix) }

// pluginName gives my_tools for "My Tools.TOML", since that has no manifest to name it.
func pluginName(path string) string {
	name := filepath.Base(path)
	if !isDeclared(name) {
		return name
	}
	return strings.NewReplacer("-", "_", " ", "_").Replace(strings.TrimSuffix(strings.ToLower(name), commandSuffix))
}

// pinLine is in the format of sha256sum.
func pinLine(content io.Reader, path string) ([]byte, error) {
	hash := sha256.New()
	_, err := io.Copy(hash, content)
	return fmt.Appendf(nil, "%x  %s\n", hash.Sum(nil), filepath.Base(path)), err
}

// verify pins a plugin that was put in the folder by hand, and refuses one that has changed since it was pinned.
func verify(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	actual, err := pinLine(file, path)
	if err != nil {
		return err
	}
	pinned, err := os.ReadFile(path + pinSuffix)
	if errors.Is(err, fs.ErrNotExist) {
		return renameio.WriteFile(path+pinSuffix, actual, 0o600)
	}
	if err == nil && string(pinned) != string(actual) {
		err = fmt.Errorf("it has changed since it was added: if you changed it, run `pipit plugin add %s`", path)
	}
	return err
}

// Install copies a plugin in under its name, replacing one of that name, and gives its checksum.
func (f Folder) Install(source, name string) (checksum string, err error) {
	content, err := os.ReadFile(source)
	if err != nil {
		return "", err
	}
	path, mode := filepath.Join(string(f), name), fs.FileMode(0o700)
	if isDeclared(source) {
		path, mode = path+commandSuffix, 0o600
	}
	pin, _ := pinLine(bytes.NewReader(content), path)
	if err := os.MkdirAll(string(f), 0o700); err != nil {
		return "", err
	}
	if err := renameio.WriteFile(path+pinSuffix, pin, 0o600); err != nil {
		return "", err
	}
	if err := renameio.WriteFile(path, content, mode); err != nil {
		return "", err
	}
	for _, other := range f.paths() {
		if other != path && pluginName(other) == name {
			_, _ = os.Remove(other), os.Remove(other+pinSuffix)
		}
	}
	return string(pin[:2*sha256.Size]), os.Chmod(path, mode)
}

// Checksums gives what each plugin is pinned to, by its name; "" for one that is not pinned yet.
func (f Folder) Checksums() map[string]string {
	all := map[string]string{}
	for _, path := range f.paths() {
		pin, _ := os.ReadFile(path + pinSuffix)
		all[pluginName(path)], _, _ = strings.Cut(string(pin), " ")
	}
	return all
}

func (f Folder) paths() (paths []string) {
	entries, _ := os.ReadDir(string(f)) // most users have no such folder
	for _, entry := range entries {
		if path := filepath.Join(string(f), entry.Name()); !strings.HasSuffix(path, pinSuffix) && stamp(path) != "" {
			paths = append(paths, path)
		}
	}
	return paths
}

// Remove takes a plugin out, and leaves its data.
func (f Folder) Remove(name string) error {
	for _, path := range f.paths() {
		if pluginName(path) == name {
			defer os.Remove(path + pinSuffix)
			return os.Remove(path)
		}
	}
	return fmt.Errorf("you have added no plugin called %q: `pipit plugin list` shows them", name)
}

// Inspect runs the contract's tests against a plugin that is not installed, with no settings and a folder that is thrown away.
// It calls none of its actions. The names of the others, which are the plugins that it would join, must stay theirs.
func (Folder) Inspect(ctx context.Context, path string, others []*pluginv1.Manifest) (manifest *pluginv1.Manifest, problems []string, err error) {
	scratch, err := os.MkdirTemp(rpc.SystemTemp(), "pipit-check-")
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
	r, err := newRegistry(rpc.Home{Run: scratch, State: scratch}, settings.Default().Tools, nil)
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
	for _, other := range others {
		if other.Name != manifest.GetName() {
			c.add(other, &process{name: other.Name})
		}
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
			expect(false, "%s: %s", what, rpc.Message(err))
		}
		return err != nil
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

// A manifest takes no work, and everything waits for it.
const describeTimeout = 5 * time.Second

func (p *process) describe(ctx context.Context) (manifest *pluginv1.Manifest, err error) {
	err = p.useWithin(ctx, describeTimeout, func(ctx context.Context, client pluginv1.PluginServiceClient) error {
		described, err := client.Describe(ctx, &pluginv1.DescribeRequest{})
		manifest = described.GetManifest()
		return err
	})
	return manifest, err
}
