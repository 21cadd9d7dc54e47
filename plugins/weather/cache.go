package weather

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/google/renameio/v2"
)

const cacheKeeps = 60 * 24 * time.Hour

// remembered is a value that may have come from the cache.
type remembered[T any] struct {
	value   T
	cached  bool
	age     time.Duration
	failure error // why a value that is past its freshness was not replaced
}

// remember gives the cached value while it is fresh, and after that only if get fails.
func remember[T any](folder, key string, fresh time.Duration, get func() (T, error)) (remembered[T], error) {
	path := filepath.Join(folder, fmt.Sprintf("%x.cache", sha256.Sum256([]byte(key))))
	var old remembered[T]
	if info, err := os.Stat(path); err == nil {
		stored, _ := os.ReadFile(path)
		old.age = time.Since(info.ModTime())
		old.cached = old.age > -time.Minute && json.Unmarshal(stored, &old.value) == nil // a clock that was set back leaves no age to state
		old.age = max(old.age, 0)
	}
	if old.cached && old.age < fresh {
		return old, nil
	}
	value, err := get()
	if err != nil && old.cached {
		old.failure = err
		return old, nil
	}
	if err != nil {
		return remembered[T]{}, err
	}
	if encoded, err := json.Marshal(value); err == nil {
		prune(folder)
		_ = renameio.WriteFile(path, encoded, 0o600) // a full disk costs the cache, not the answer
	}
	return remembered[T]{value: value}, nil
}

func prune(folder string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && filepath.Ext(entry.Name()) == ".cache" && time.Since(info.ModTime()) > cacheKeeps {
			_ = os.Remove(filepath.Join(folder, entry.Name()))
		}
	}
}
