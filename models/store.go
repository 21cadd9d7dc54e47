package models

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/adrg/xdg"

	"pipit/proto/settings"
)

const recordName = "model.json"

// Store is the folder of installed models, which all homes share.
type Store struct{ Folder string }

// DefaultStore follows PIPIT_MODELS, or else the XDG data folder.
func DefaultStore() Store {
	folder := cmp.Or(os.Getenv("PIPIT_MODELS"), filepath.Join(xdg.DataHome, "pipit", "models"))
	if absolute, err := filepath.Abs(folder); err == nil {
		folder = absolute
	}
	return Store{folder}
}

// Model is an installed model. Its folder in the store holds this as model.json,
// with Path relative to that folder unless the model is the user's own file.
type Model struct {
	Name string `json:"-"`
	Kind Kind   `json:"kind"`
	Path string `json:"path"`
	// Source and Revision say where it came from, and Checksums where the download's checksums did.
	Source    string `json:"source,omitempty"`
	Revision  string `json:"revision,omitempty"`
	Checksums string `json:"checksums,omitempty"`
	// SHA256 is of each file when it was installed, by its path under Path ("." for a single file).
	SHA256 map[string]string `json:"sha256,omitempty"`

	place string // what it takes up in the store
}

// Installed lists the models, best first: in the catalogue's order, then the
// user's own. A GGUF file or Vosk folder that was simply put in the store counts.
func (s Store) Installed() []Model {
	entries, _ := os.ReadDir(s.Folder) // no folder, no models
	var installed []Model
	for _, entry := range entries {
		place := filepath.Join(s.Folder, entry.Name())
		if strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		var model Model
		if record, err := os.ReadFile(filepath.Join(place, recordName)); err == nil && json.Unmarshal(record, &model) == nil {
			if model.Name = entry.Name(); !filepath.IsAbs(model.Path) {
				model.Path = filepath.Join(place, model.Path)
			}
		} else if model, err = Identify(place); err != nil {
			continue
		}
		model.place = place
		installed = append(installed, model)
	}
	slices.SortStableFunc(installed, func(a, b Model) int { return a.rank() - b.rank() })
	return installed
}

func (m Model) rank() int {
	for i, entry := range Catalogue() {
		if entry.Name == m.Name || len(entry.Files) == 1 && entry.Files[0].Name == filepath.Base(m.Path) {
			return i
		}
	}
	return len(Catalogue())
}

// Get finds an installed model by name.
func (s Store) Get(name string) (Model, error) {
	for _, model := range s.Installed() {
		if strings.EqualFold(model.Name, name) {
			return model, nil
		}
	}
	if _, known := Find(name); known {
		return Model{}, fmt.Errorf("the model %s is not installed: run `pipit models pull %[1]s`", name)
	}
	return Model{}, fmt.Errorf("no model called %q is installed: see `pipit models list`", name)
}

// Configured is the name or path that config.toml gives for this kind, or "".
func (k Kind) Configured(file settings.File) string {
	return map[Kind]string{
		Chat: file.LLM.Model, Encoder: file.Embed.Model, Speech: file.STT.Model, Dictation: file.Whisper.Model,
		Voice: file.Piper.Model, Reader: file.Reader.Model, Reranker: file.Reader.Reranker,
	}[k]
}

// Active gives the configured model, a name or an absolute path, or else the best one of its kind that is there.
func (s Store) Active(kind Kind, configured string) (model Model, err error) {
	switch {
	case filepath.IsAbs(configured):
		model, err = Identify(configured)
	case configured != "":
		if model, err = s.Get(configured); err == nil {
			err = model.present()
		}
	default:
		for _, model := range s.Installed() {
			if model.Kind == kind && model.present() == nil {
				return model, nil
			} else if model.Kind == kind && err == nil {
				err = model.present()
			}
		}
		err = cmp.Or(err, fmt.Errorf("no %s model is installed: run `pipit models pull`", kind))
	}
	if err == nil && model.Kind != kind {
		err = fmt.Errorf("%s is a model of the kind %s, not %s", model.Path, model.Kind, kind)
	}
	return model, err
}

func (m Model) present() error {
	if _, err := os.Stat(m.Path); err != nil {
		return fmt.Errorf("the model %s is missing from %s: put it back, or run `pipit models rm %[1]s`", m.Name, m.Path)
	}
	return nil
}

// Identify tells a chat model, an encoder and a Vosk folder apart, and names it after its path.
func Identify(path string) (Model, error) {
	name := strings.TrimSuffix(strings.ToLower(filepath.Base(path)), ".gguf")
	file, err := os.Open(path)
	if errors.Is(err, os.ErrNotExist) {
		return Model{}, fmt.Errorf("there is no model at %s", path)
	} else if err != nil {
		return Model{}, err
	}
	defer file.Close()
	for _, acoustic := range []string{"am/final.mdl", "final.mdl"} { // Vosk has two layouts
		if _, err := os.Stat(filepath.Join(path, acoustic)); err == nil {
			return Model{Name: name, Kind: Speech, Path: path}, nil
		}
	}
	if bare, ok := strings.CutSuffix(name, ".onnx"); ok { // the format has no mark of its own
		return Model{Name: bare, Kind: Voice, Path: path}, nil
	}
	header, _ := io.ReadAll(io.LimitReader(file, 64<<10))
	if bytes.HasPrefix(header, []byte("lmgg")) { // "ggml", as a little-endian number
		return Model{Name: strings.TrimSuffix(name, ".bin"), Kind: Dictation, Path: path}, nil
	}
	if !bytes.HasPrefix(header, []byte("GGUF")) {
		return Model{}, fmt.Errorf("%s is neither a GGUF file, a whisper.cpp file, a Piper voice nor a Vosk model's folder", path)
	}
	// pipit's converter writes these two keys.
	if bytes.Contains(header, []byte("pipit.answer_head")) {
		return Model{Name: name, Kind: Reader, Path: path}, nil
	}
	if bytes.Contains(header, []byte("pipit.second_text_offset")) {
		return Model{Name: name, Kind: Reranker, Path: path}, nil
	}
	// Only an encoder pools its tokens, and converters write that key before the vocabulary.
	if bytes.Contains(header, []byte(".pooling_type")) {
		return Model{Name: name, Kind: Encoder, Path: path}, nil
	}
	return Model{Name: name, Kind: Chat, Path: path}, nil
}

// Remove takes a model out of the store. A user's file that it only points to is left alone.
func (s Store) Remove(model Model) error {
	// Renamed first, so that a removal cut short leaves no half of a model in view.
	hidden := filepath.Join(s.Folder, ".removed")
	if err := os.RemoveAll(hidden); err != nil {
		return err
	}
	if err := os.Rename(model.place, hidden); err != nil {
		return err
	}
	return os.RemoveAll(hidden)
}
