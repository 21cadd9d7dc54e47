package tools

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/google/renameio/v2"

	"pipit/proto/rpc"
)

const pinSuffix = ".sha256"

// Folder is where the user's plugins lie, each beside the checksum that it is pinned to.
type Folder string

// stamp changes whenever a plugin's file or its pin does. It is empty for any other file.
func stamp(path string) string {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || strings.HasPrefix(filepath.Base(path), ".") || info.Mode()&0o100 == 0 && !isDeclared(path) && !isServer(path) {
		return ""
	}
	pin, _ := os.ReadFile(path + pinSuffix)
	// The time of the last change, which unlike that of the last write cannot be set back.
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(pin, path, info.Size(), info.Sys().(*syscall.Stat_t).Ctim)))[:24]
}

func isDeclared(path string) bool { return strings.EqualFold(filepath.Ext(path), commandSuffix) }

func isServer(path string) bool { return filepath.Ext(path) == rpc.PluginServerSuffix }

// pluginName gives my_tools for "My Tools.TOML", since that has no manifest to name it.
func pluginName(path string) string {
	name := filepath.Base(path)
	if !isDeclared(name) {
		return strings.TrimSuffix(name, rpc.PluginServerSuffix)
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
	} else if isServer(source) {
		path, mode = path+rpc.PluginServerSuffix, 0o600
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

// Servers gives the file of each MCP server, by its name.
func (f Folder) Servers() map[string]string {
	all := map[string]string{}
	for _, path := range f.paths() {
		if isServer(path) {
			all[pluginName(path)] = path
		}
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
