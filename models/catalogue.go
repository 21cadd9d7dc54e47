// Package models knows which models exist and which are installed, and gets them.
//
// A model appears in the store whole or not at all. The store uses no locks or
// links of its own, so it can lie on an SD card.
package models

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
)

// Kind is what a model is for.
type Kind string

// The kinds.
const (
	Chat    Kind = "chat"
	Encoder Kind = "encoder"
	Speech  Kind = "speech"
	// Dictation is Whisper, which a slow or small device does without.
	Dictation Kind = "dictation"
	// Voice is one of Piper's, which espeak-ng stands in for.
	Voice Kind = "voice"
	// A Reader finds the words that answer a question, in the passages that a Reranker picks.
	Reader   Kind = "reader"
	Reranker Kind = "reranker"
)

// Kinds lists those that a full set-up has one of.
var Kinds = []Kind{Speech, Encoder, Reader, Reranker, Chat}

// Entry is a model that can be downloaded: Files from the hub, or the first usable of Archives.
type Entry struct {
	Name       string
	Kind       Kind
	About      string
	DownloadMB int64 `toml:"download_mb"`
	// ByNameOnly keeps it from standing in for a model that the hub refuses.
	ByNameOnly bool `toml:"by_name_only"`
	Checksums  string

	Repository string
	Revision   string
	// Files end with the model itself.
	Files []File
	// Quantize is set if the files are safetensors, to be converted.
	Quantize string

	Archives []Archive
}

// File is one file of a repository on the hub.
type File struct{ Name, SHA256 string }

// Archive is a zip that holds a model's folder.
type Archive struct{ Maven, URL, Folder, SHA256 string }

//go:embed catalogue.toml
var catalogueText []byte

// Catalogue lists the known models, best first within each kind.
var Catalogue = sync.OnceValue(func() []Entry {
	var catalogue struct{ Model []Entry }
	if err := toml.Unmarshal(catalogueText, &catalogue); err != nil {
		panic(err)
	}
	return catalogue.Model
})

// Find looks a model up in the catalogue.
func Find(name string) (Entry, bool) {
	at := slices.IndexFunc(Catalogue(), func(e Entry) bool { return strings.EqualFold(e.Name, name) })
	if at < 0 {
		return Entry{}, false
	}
	return Catalogue()[at], true
}
