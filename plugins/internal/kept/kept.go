// Package kept stores small values in a plugin's folder. Each can be had again or done without, so a failure is not reported.
package kept

import (
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// Write keeps a value under a name.
func Write(folder, name string, value any) {
	if encoded, err := json.Marshal(value); err == nil {
		_ = renameio.WriteFile(filepath.Join(folder, name+".json"), encoded, 0o600)
	}
}

// Read gives the zero value if nothing usable was kept.
func Read[T any](folder, name string) (value T) {
	if encoded, err := os.ReadFile(filepath.Join(folder, name+".json")); err != nil || json.Unmarshal(encoded, &value) != nil {
		return *new(T)
	}
	return value
}
