// Package homedir says where one instance of pipit keeps its files and sockets.
package homedir

import (
	"crypto/sha256"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"syscall"

	"github.com/adrg/xdg"
	"google.golang.org/grpc"

	"pipit/proto/rpc"
	"pipit/services/platform/termux"
)

// A socket's path holds 107 bytes, and the longest name under Run is a plugin's.
const longestRunFolder = 107 - len("/plugins/plugin4294967295")

// Home is where one instance of pipit keeps its files.
type Home struct {
	ConfigFile string
	State      string // databases and the launcher's lock
	Logs       string
	Cache      string // what can be rebuilt
	Plugins    string // the user's own
	Run        string // sockets
}

// Find follows PIPIT_HOME, or else the XDG folders. It creates nothing.
func Find() Home {
	if root := os.Getenv("PIPIT_HOME"); root != "" {
		return At(root)
	}
	home := At(filepath.Join(xdg.StateHome, "pipit"))
	home.ConfigFile = filepath.Join(xdg.ConfigHome, "pipit", "config.toml")
	home.Cache = filepath.Join(xdg.CacheHome, "pipit", "state")
	home.Plugins = filepath.Join(xdg.DataHome, "pipit", "plugins")
	return home
}

// At is the home that PIPIT_HOME=root gives.
func At(root string) Home {
	if absolute, err := filepath.Abs(root); err == nil {
		root = absolute
	}
	run := filepath.Join(root, "run")
	if len(run) > longestRunFolder {
		sum := sha256.Sum256([]byte(root))
		run = filepath.Join(SystemTemp(), fmt.Sprintf("pipit-%d-%x", os.Getuid(), sum[:8]))
	}
	return Home{
		ConfigFile: filepath.Join(root, "config.toml"),
		State:      filepath.Join(root, "state"),
		Logs:       filepath.Join(root, "logs"),
		Cache:      filepath.Join(root, "cache"),
		Plugins:    filepath.Join(root, "plugins"),
		Run:        run,
	}
}

// SystemTemp ignores TMPDIR, so that a boot script and a shell agree on it.
func SystemTemp() string {
	if runtime.GOOS == "android" {
		return filepath.Join(termux.Prefix(), "tmp")
	}
	return "/tmp"
}

// Socket is the path that a service is dialled at.
func (h Home) Socket(service string) string { return rpc.Socket(h.Run, service) }

// Dial is [rpc.Dial] for one of this home's services.
func (h Home) Dial(service string) *grpc.ClientConn { return rpc.Dial(h.Run, service) }

// Database is the path of a service's own SQLite file.
func (h Home) Database(service string) string { return filepath.Join(h.State, service+".db") }

// PluginData is the folder where a plugin keeps its files.
func (h Home) PluginData(plugin string) string { return filepath.Join(h.State, "plugins", plugin) }

// Reserve is a file of empty space, which is given up for a moment so that deleting works on a full disk.
func (h Home) Reserve() string { return filepath.Join(h.State, "reserve") }

// RunMarker is a file that exists from the launcher's start until it is told to stop.
// With no launcher running, it means that one was killed and should come back.
func (h Home) RunMarker() string { return filepath.Join(h.State, "launcher.session") }

// Create makes the folders, for this user alone: whoever reaches a socket can send an SMS.
func (h Home) Create() error {
	for _, folder := range []string{filepath.Dir(h.State), h.State, h.Logs, h.Cache, h.Run} {
		if err := os.MkdirAll(folder, 0o700); err != nil {
			return err
		}
		if err := os.Chmod(folder, 0o700); err != nil {
			return err
		}
	}
	return h.CheckOwner()
}

// CheckOwner fails if the sockets' folder is another user's, as it could be under SystemTemp.
func (h Home) CheckOwner() error {
	info, err := os.Lstat(h.Run)
	if err != nil {
		return err
	}
	if stat, ok := info.Sys().(*syscall.Stat_t); ok && int(stat.Uid) != os.Getuid() {
		return fmt.Errorf("%s belongs to another user", h.Run)
	}
	return nil
}

// Up reports whether this home's launcher is running. It starts nothing.
func (h Home) Up() bool {
	if h.CheckOwner() != nil {
		return false
	}
	conn, err := net.Dial("unix", h.Socket(rpc.Launcher))
	if err == nil {
		_ = conn.Close()
	}
	return err == nil
}

// DeferredMarker is a file that exists while an action may be set for later.
func (h Home) DeferredMarker() string { return filepath.Join(h.State, "tools.later") }
