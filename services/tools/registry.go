package tools

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/renameio/v2"
	"github.com/hashicorp/go-plugin"
	"google.golang.org/protobuf/proto"

	"pipit/proto/params"
	pluginv1 "pipit/proto/pipit/plugin/v1"
	"pipit/proto/rpc"
	"pipit/proto/settings"
	"pipit/services/platform/child"
	"pipit/services/platform/disk"
	"pipit/services/platform/explain"
	"pipit/services/platform/homedir"
	"pipit/services/platform/installed"
)

// Builtin is a plugin that is linked into this executable, so its manifest is known without running it.
type Builtin struct {
	Command  []string
	Manifest *pluginv1.Manifest
	// Describe is for a plugin whose actions depend on its settings and on the file in its data folder that Follows names.
	// It gives nil while there are none. Manifest then holds only the plugin's name.
	Describe func(settings any, dataFolder string) *pluginv1.Manifest
	Follows  string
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
	home     homedir.Home
	settings settings.Tools
	builtins []Builtin

	mu        sync.Mutex
	current   *catalogue
	processes map[string]*process // by the stamp of the executable, or a built-in's name
}

func newRegistry(home homedir.Home, settings settings.Tools, builtins []Builtin) (*registry, error) {
	slices.SortFunc(builtins, func(a, b Builtin) int { return strings.Compare(a.Manifest.Name, b.Manifest.Name) })
	r := &registry{home: home, settings: settings, builtins: builtins, processes: map[string]*process{}}
	r.clearSockets() // those of plugins that died with an earlier host
	return r, makeFolder(r.sockets())
}

// clearSockets leaves the folder, which a full disk might not give back.
func (r *registry) clearSockets() {
	left, _ := os.ReadDir(r.sockets())
	for _, socket := range left {
		_ = os.RemoveAll(filepath.Join(r.sockets(), socket.Name()))
	}
}

func makeFolder(path string) error {
	return disk.WithReserve(func() error { return os.MkdirAll(path, 0o700) })
}

func (r *registry) sockets() string { return filepath.Join(r.home.Run, "plugins") }

// catalogue looks at the folder each time, so a new plugin needs no restart.
func (r *registry) catalogue() *catalogue {
	r.mu.Lock()
	defer r.mu.Unlock()
	paths := Folder(r.home.Plugins).paths()
	version := r.version(paths)
	if r.current != nil && r.current.version == version {
		return r.current
	}
	r.current = &catalogue{version: version, actions: map[string]action{}}
	own := r.loadOwn(paths)
	// Of two patterns that fit equally, the router takes the earlier.
	for _, builtin := range r.builtins {
		if isReserved(reservedPlugins, builtin.Manifest.Name) {
			r.addBuiltin(builtin, own)
		}
	}
	for _, plugin := range own {
		r.current.add(plugin.manifest, plugin.process)
		if plugin.manifest != nil {
			plugin.manifest.Name = plugin.process.name // which its settings, its data and its pin go by, if it was put there by hand
		}
	}
	for _, builtin := range r.builtins {
		if !isReserved(reservedPlugins, builtin.Manifest.Name) {
			r.addBuiltin(builtin, own)
		}
	}
	return r.current
}

// loaded is a plugin of the user's.
type loaded struct {
	manifest *pluginv1.Manifest
	process  *process
}

func (r *registry) loadOwn(paths []string) (own []loaded) {
	for _, path := range paths {
		name := pluginName(path)
		if isReserved(reservedPlugins, name) || slices.Contains(r.current.plugins, name) { // it would get the other's settings and data
			r.current.refuse(name, "another plugin has its name")
			continue
		}
		r.current.plugins = append(r.current.plugins, name)
		if manifest, process, err := r.load(path); err != nil {
			r.current.refuse(name, "%s", explain.Error(err))
		} else {
			own = append(own, loaded{manifest, process})
		}
	}
	return own
}

func (r *registry) addBuiltin(builtin Builtin, own []loaded) {
	name, manifest := builtin.Manifest.Name, builtin.Manifest
	if slices.Contains(r.current.plugins, name) {
		return // a plugin of the user's has its name
	}
	r.current.plugins = append(r.current.plugins, name)
	if builtin.Describe != nil {
		manifest = builtin.Describe(r.settings.Plugins[name], r.home.PluginData(name))
	}
	for _, plugin := range own {
		manifest = givingWay(manifest, plugin.manifest)
	}
	if manifest == nil {
		return
	}
	if r.processes[name] == nil {
		r.processes[name] = r.newProcess(name, builtin.Command, os.Environ)
	}
	r.current.add(manifest, r.processes[name])
}

func (r *registry) version(paths []string) string {
	stamps := []string{stamp(installed.Path("pipitd"))}
	for _, path := range paths {
		stamps = append(stamps, stamp(path))
	}
	for _, builtin := range r.builtins {
		if name := builtin.Manifest.Name; builtin.Describe != nil && r.settings.Plugins[name] != nil {
			var changed time.Time
			if info, err := os.Stat(filepath.Join(r.home.PluginData(name), builtin.Follows)); err == nil {
				changed = info.ModTime()
			}
			stamps = append(stamps, fmt.Sprintf("%.12x", sha256.Sum256(fmt.Append(nil, r.settings.Plugins[name], changed.UnixNano()))))
		}
	}
	return strings.Join(stamps, "")
}

func (r *registry) newProcess(name string, command []string, inherited func() []string) *process {
	return &process{name: name, command: command, timeout: r.settings.Timeout.Duration, env: func() ([]string, error) {
		own, err := json.Marshal(r.settings.Plugins[name])
		if err != nil {
			return nil, err
		}
		data := r.home.PluginData(name)
		return append(inherited(),
			plugin.EnvUnixSocketDir+"="+r.sockets(),
			rpc.PluginSocketsVariable+"="+r.home.Run,
			rpc.PluginSettingsVariable+"="+string(own),
			rpc.PluginDataVariable+"="+data,
		), makeFolder(data)
	}}
}

func (r *registry) userProcess(key, path string) (_ *process, err error) {
	if r.processes[key] == nil {
		command := []string{path}
		if isServer(path) {
			command = []string{installed.Path("pipitd"), "plugin", "mcp", path}
		}
		p := r.newProcess(pluginName(path), command, child.CleanEnvironment)
		if p.memoryMB = r.settings.PluginMemoryMB; isDeclared(path) {
			if p.declared, err = readCommands(path, p); err != nil {
				return nil, err
			}
		}
		r.processes[key] = p
	}
	return r.processes[key], nil
}

// A plugin that would not describe itself is not waited for again until this has passed.
const failureLasts = 10 * time.Minute

// load reads and runs a plugin only if this version of it has not been seen: a cached manifest is that of a verified file.
func (r *registry) load(path string) (*pluginv1.Manifest, *process, error) {
	manifest := &pluginv1.Manifest{}
	cache := func(kind string) string { return filepath.Join(r.home.Cache, kind+"-"+stamp(path)) }
	cached, err := os.ReadFile(cache("manifest"))
	known := err == nil && proto.Unmarshal(cached, manifest) == nil
	if !known {
		if err := verify(path); err != nil {
			return nil, nil, err
		}
	}
	process, err := r.userProcess(stamp(path), path)
	if err != nil || known {
		return manifest, process, err
	}
	if failed, err := os.Stat(cache("failure")); err == nil && time.Since(failed.ModTime()) < failureLasts {
		reason, _ := os.ReadFile(cache("failure"))
		return nil, nil, errors.New(string(reason))
	}
	// Without either file, the plugin is only asked again.
	if manifest, err = process.describe(context.Background()); err != nil {
		_ = renameio.WriteFile(cache("failure"), []byte(explain.Error(err)), 0o600)
	} else if encoded, err := proto.Marshal(manifest); err == nil {
		_ = renameio.WriteFile(cache("manifest"), encoded, 0o600)
	}
	return manifest, process, err
}

func (c *catalogue) refuse(plugin, format string, values ...any) {
	c.problems = append(c.problems, fmt.Sprintf("the %s plugin is left out: ", plugin)+fmt.Sprintf(format, values...))
}

var identifier = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-z][a-z0-9_]{0,63}$`) })

// add takes a plugin whole or not at all.
func (c *catalogue) add(manifest *pluginv1.Manifest, process *process) {
	if !identifier().MatchString(manifest.GetName()) {
		c.refuse(process.name, "its name must be of lower-case letters, digits and underscores, and begin with a letter")
		return
	}
	var actions []action
	for _, described := range manifest.Actions {
		schema, err := params.Parse(described.ParamsSchema)
		if err != nil {
			c.refuse(process.name, "%s: %v", described.Name, err)
			return
		}
		twice := slices.ContainsFunc(actions, func(a action) bool { return a.Name == described.Name })
		if _, taken := c.actions[described.Name]; taken || twice || described.Name == "chat" || !identifier().MatchString(described.Name) {
			c.refuse(process.name, "the action name %q is taken or not valid", described.Name)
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
	r.clearSockets()
}
