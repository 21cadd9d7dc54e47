package tools

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/google/renameio/v2"
	"github.com/hashicorp/go-plugin"
	"google.golang.org/protobuf/proto"

	"pipit/proto/params"
	pluginv1 "pipit/proto/pipit/plugin/v1"
	"pipit/proto/rpc"
	"pipit/proto/settings"
)

// Builtin is a plugin that is linked into this executable, so its manifest is known without running it.
type Builtin struct {
	Command  []string
	Manifest *pluginv1.Manifest
}

// action is one action, with the process that runs it.
type action struct {
	*pluginv1.Action
	schema  params.Schema
	process *process
}

func (a action) needsConfirmation() bool {
	return a.Effect != pluginv1.Effect_EFFECT_READ && a.Effect != pluginv1.Effect_EFFECT_LOCAL
}

// catalogue is the plugins as they were at one moment.
type catalogue struct {
	version   string
	manifests []*pluginv1.Manifest
	actions   map[string]action
	plugins   []string // those left out too
	problems  []string
}

// registry follows the built-in plugins and the executables in the user's plugin folder.
type registry struct {
	home     rpc.Home
	settings settings.Tools
	builtins []Builtin

	mu        sync.Mutex
	current   *catalogue
	processes map[string]*process // by the stamp of the executable, or a built-in's name
}

func newRegistry(home rpc.Home, settings settings.Tools, builtins []Builtin) (*registry, error) {
	slices.SortFunc(builtins, func(a, b Builtin) int { return strings.Compare(a.Manifest.Name, b.Manifest.Name) })
	r := &registry{home: home, settings: settings, builtins: builtins, processes: map[string]*process{}}
	_ = os.RemoveAll(r.sockets()) // those of plugins that died with an earlier host
	return r, os.Mkdir(r.sockets(), 0o700)
}

func (r *registry) sockets() string { return filepath.Join(r.home.Run, "plugins") }

// stamp changes whenever the file does. It is empty for anything but an executable.
func stamp(path string) string {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Mode()&0o100 == 0 {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, path, info.Size(), info.ModTime().UnixNano())))[:24]
}

// catalogue looks at the folder each time, so a new plugin needs no restart.
func (r *registry) catalogue() *catalogue {
	r.mu.Lock()
	defer r.mu.Unlock()
	entries, _ := os.ReadDir(r.home.Plugins) // most users have no such folder
	stamps := []string{stamp(rpc.Sibling("pipitd"))}
	for _, entry := range entries {
		stamps = append(stamps, stamp(filepath.Join(r.home.Plugins, entry.Name())))
	}
	version := strings.Join(stamps, "")
	if r.current != nil && r.current.version == version {
		return r.current
	}
	r.current = &catalogue{version: version, actions: map[string]action{}}
	for _, builtin := range r.builtins {
		r.current.plugins = append(r.current.plugins, builtin.Manifest.Name)
		r.current.add(builtin.Manifest, r.process(builtin.Manifest.Name, builtin.Manifest.Name, builtin.Command))
	}
	for _, entry := range entries {
		path := filepath.Join(r.home.Plugins, entry.Name())
		if key := stamp(path); key != "" {
			r.current.plugins = append(r.current.plugins, entry.Name())
			process := r.process(key, entry.Name(), []string{path})
			if manifest, err := r.describe(key, process); err != nil {
				r.current.problems = append(r.current.problems, rpc.Message(err))
			} else {
				r.current.add(manifest, process)
			}
		}
	}
	return r.current
}

func (r *registry) process(key, name string, command []string) *process {
	if r.processes[key] == nil {
		r.processes[key] = &process{name: name, command: command, timeout: r.settings.Timeout.Duration, env: func() ([]string, error) { return r.environment(name) }}
	}
	return r.processes[key]
}

func (r *registry) environment(name string) ([]string, error) {
	own, err := json.Marshal(r.settings.Plugins[name])
	if err != nil {
		return nil, err
	}
	data := filepath.Join(r.home.State, "plugins", name)
	return append(os.Environ(),
		plugin.EnvUnixSocketDir+"="+r.sockets(),
		rpc.PluginSocketsVariable+"="+r.home.Run,
		rpc.PluginSettingsVariable+"="+string(own),
		rpc.PluginDataVariable+"="+data,
	), os.MkdirAll(data, 0o700)
}

// describe runs a plugin only if this version of it has not been seen.
func (r *registry) describe(key string, process *process) (*pluginv1.Manifest, error) {
	manifest := &pluginv1.Manifest{}
	cache := filepath.Join(r.home.Cache, "manifest-"+key)
	if cached, err := os.ReadFile(cache); err == nil && proto.Unmarshal(cached, manifest) == nil {
		return manifest, nil
	}
	err := process.use(context.Background(), func(ctx context.Context, client pluginv1.PluginServiceClient) error {
		described, err := client.Describe(ctx, &pluginv1.DescribeRequest{})
		manifest = described.GetManifest()
		return err
	})
	if err != nil {
		return nil, err
	}
	if encoded, err := proto.Marshal(manifest); err == nil {
		_ = renameio.WriteFile(cache, encoded, 0o600) // without it, the plugin is only asked again
	}
	return manifest, nil
}

var identifier = regexp.MustCompile(`^[a-z][a-z0-9_]*$`)

// add takes a plugin whole or not at all.
func (c *catalogue) add(manifest *pluginv1.Manifest, process *process) {
	refuse := func(format string, values ...any) {
		c.problems = append(c.problems, fmt.Sprintf("the %s plugin is left out: ", process.name)+fmt.Sprintf(format, values...))
	}
	if !identifier.MatchString(manifest.GetName()) {
		refuse("its manifest needs a name of lower-case letters, digits and underscores")
		return
	}
	var actions []action
	for _, described := range manifest.Actions {
		schema, err := params.Parse(described.ParamsSchema)
		if err != nil {
			refuse("%s: %v", described.Name, err)
			return
		}
		if _, taken := c.actions[described.Name]; taken || described.Name == "chat" || !identifier.MatchString(described.Name) {
			refuse("the action name %q is taken or not valid", described.Name)
			return
		}
		actions = append(actions, action{described, schema, process})
	}
	for _, action := range actions {
		c.actions[action.Name] = action
	}
	c.manifests = append(c.manifests, manifest)
}

func (r *registry) close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, process := range r.processes {
		process.stopIfIdle()
	}
	_ = os.RemoveAll(r.sockets())
}
