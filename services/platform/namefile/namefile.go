// Package namefile writes the NOUN.names.txt files from which the router and the recogniser learn the user's own names.
package namefile

import (
	"log"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"pipit/proto/rpc"
)

// Writers of one file share its temporary file.
var writing sync.Mutex

// Keep makes the folder's file for a noun list just these names. It replaces the file whole, only if it differs, and
// without waiting for the disk. The names can be had again, so a failure is only logged; it removes the old file,
// which may hold a name that the user has erased.
func Keep(folder, noun string, names []string) {
	var text strings.Builder
	for _, name := range names {
		if words := strings.Fields(name); len(words) > 0 {
			text.WriteString(strings.Join(words, " ") + "\n")
		}
	}
	path := filepath.Join(folder, noun+rpc.PluginNamesSuffix)
	// The name is fixed, so that what a killed writer left goes with the next write.
	temporary := path + ".new"

	writing.Lock()
	defer writing.Unlock()
	defer func() { _ = os.Remove(temporary) }()
	if old, err := os.ReadFile(path); err == nil && string(old) == text.String() {
		return
	}
	err := os.MkdirAll(folder, 0o700)
	if err == nil {
		err = os.WriteFile(temporary, []byte(text.String()), 0o600)
	}
	if err == nil {
		err = os.Rename(temporary, path)
	}
	if err != nil {
		log.Printf("the %s names are not kept: %v", noun, err)
		_ = os.Remove(path)
	}
}
