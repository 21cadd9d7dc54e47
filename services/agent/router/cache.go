package router

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2"

	embedv1 "pipit/proto/pipit/embed/v1"
	"pipit/services/agent/classify"
)

// cacheFile holds one value under a key. Whatever is wrong with it only costs making the value again.
type cacheFile struct{ folder, name, key string }

func (c cacheFile) path() string { return filepath.Join(c.folder, "router-"+c.name+".gob") }

func (c cacheFile) read(into any) bool {
	file, err := os.Open(c.path())
	if err != nil {
		return false
	}
	defer file.Close()
	var key string
	decoder := gob.NewDecoder(bufio.NewReader(file))
	return decoder.Decode(&key) == nil && key == c.key && decoder.Decode(into) == nil
}

func (c cacheFile) write(value any) {
	file, err := renameio.NewPendingFile(c.path(), renameio.WithTempDir(c.folder), renameio.WithPermissions(0o600))
	if err == nil {
		defer func() { _ = file.Cleanup() }()
		encoder := gob.NewEncoder(file)
		if err = errors.Join(encoder.Encode(c.key), encoder.Encode(value)); err == nil {
			err = file.CloseAtomicallyReplace()
		}
	}
	if err != nil {
		log.Printf("what the router learnt is not kept: %v", err)
	}
}

// Fingerprint changes with the actions, and with the program that reads them.
func (r *Router) Fingerprint() string {
	hash := sha256.New()
	if self, err := os.Executable(); err == nil {
		if info, err := os.Stat(self); err == nil {
			fmt.Fprintln(hash, info.Size(), info.ModTime().UnixNano())
		}
	}
	for _, action := range r.actions {
		fmt.Fprintln(hash, action.Name, action.Description, action.ParamsSchema, action.Sample.GetText(), action.Patterns, action.Examples)
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

func embed(ctx context.Context, client embedv1.EmbedServiceClient, texts []string) (encoder string, vectors [][]float32, err error) {
	response, err := client.Embed(ctx, &embedv1.EmbedRequest{Texts: texts})
	if err != nil {
		return "", nil, err
	}
	for _, vector := range response.Vectors {
		vectors = append(vectors, vector.Values)
	}
	return response.Model, vectors, nil
}

const (
	embedBatch = 64 // small, so that a request is not kept waiting behind one
	// Stored vectors have a byte for each value, and a unit vector of hundreds has none near this bound.
	largestValue = 0.5
)

// vectorsOf encodes only the examples that it has not before, so a new plugin costs its own alone.
func (l *learner) vectorsOf(ctx context.Context, encoder string, examples []classify.Example) ([][]float32, error) {
	file := cacheFile{l.router.services.Cache, "vectors", encoder}
	var stored map[string][]byte
	file.read(&stored)
	current := map[string][]byte{}
	var missing []string
	for _, example := range examples {
		text := encoderText(example.Sentence)
		if _, seen := current[text]; !seen && len(stored[text]) == 0 {
			missing = append(missing, text)
		}
		current[text] = stored[text]
	}
	if len(missing) > 0 {
		defer file.write(current) // also what was done before a failure
	}
	for batch := range slices.Chunk(missing, embedBatch) {
		used, vectors, err := embed(ctx, l.router.services.Embed, batch)
		if err != nil {
			return nil, err
		}
		if used != encoder {
			return nil, errors.New("the encoder changed")
		}
		for i, vector := range vectors {
			packed := make([]byte, len(vector))
			for at, value := range vector {
				packed[at] = byte(int8(math.Round(math.MaxInt8 * float64(max(-1, min(value/largestValue, 1))))))
			}
			current[batch[i]] = packed
		}
	}
	all := make([][]float32, len(examples))
	for i, example := range examples {
		packed := current[encoderText(example.Sentence)]
		all[i] = make([]float32, len(packed))
		for at, value := range packed {
			all[i][at] = float32(int8(value)) * largestValue / math.MaxInt8
		}
	}
	return all, nil
}
