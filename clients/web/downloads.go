package web

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"pipit/models"
	"pipit/services/language"
	"pipit/services/platform/explain"
)

// downloads installs models. One goes on when the page is closed, and resumes after a cancellation.
type downloads struct {
	*page
	mu     sync.Mutex
	byName map[string]*download // those that are running or have failed
}

type download struct {
	Step  string `json:"step"`
	Done  int64  `json:"done"`
	Total int64  `json:"total"`
	Error string `json:"failure,omitempty"`

	stop context.CancelFunc
}

type listedModel struct {
	Name  string      `json:"name"`
	Kind  models.Kind `json:"kind"`
	About string      `json:"about"`
	Bytes int64       `json:"bytes"`
	// State is "active", "installed", "available" or "downloading".
	State    string    `json:"state"`
	Download *download `json:"download,omitempty"`
}

func (d *downloads) list(*http.Request) (any, error) {
	file, err := d.config()
	if err != nil {
		return nil, err
	}
	store, all := models.DefaultStore(), []listedModel{}
	for _, model := range store.Installed() {
		entry, _ := models.Find(model.Name)
		listed := listedModel{Name: model.Name, Kind: model.Kind, About: entry.About, Bytes: models.Size(model.Path), State: "installed"}
		if active, err := store.Active(model.Kind, model.Kind.Configured(file)); err == nil && active.Path == model.Path {
			listed.State = "active"
		}
		all = append(all, listed)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, entry := range models.Catalogue() {
		if slices.ContainsFunc(all, func(m listedModel) bool { return m.Name == entry.Name }) {
			continue
		}
		listed := listedModel{Name: entry.Name, Kind: entry.Kind, About: entry.About, Bytes: entry.DownloadMB * 1e6, State: "available"}
		if current := d.byName[entry.Name]; current != nil {
			if listed.Download = new(*current); current.Error == "" {
				listed.State = "downloading"
			}
		}
		all = append(all, listed)
	}
	return map[string]any{"models": all, "offline": file.Offline}, nil
}

func (d *downloads) pull(r *http.Request) (any, error) {
	entry, known := models.Find(r.PathValue("name"))
	if !known {
		return nil, status.Error(codes.NotFound, "the catalogue has no such model")
	}
	file, err := d.config()
	if err != nil {
		return nil, err
	}
	if file.Offline {
		return nil, status.Error(codes.FailedPrecondition, "that needs the internet, and pipit is set to be offline")
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	_, missing := models.DefaultStore().Get(entry.Name)
	if current := d.byName[entry.Name]; missing != nil && (current == nil || current.Error != "") {
		ctx, stop := context.WithCancel(d.life)
		d.byName[entry.Name] = &download{stop: stop}
		go d.run(ctx, entry, d.byName[entry.Name])
	}
	return struct{}{}, nil
}

func (d *downloads) run(ctx context.Context, entry models.Entry, state *download) {
	defer state.stop()
	update := func(change func()) {
		d.mu.Lock()
		defer d.mu.Unlock()
		change()
	}
	_, err := models.Installer{
		Store: models.DefaultStore(),
		Say: func(format string, values ...any) {
			update(func() { state.Step, state.Done, state.Total = fmt.Sprintf(format, values...), 0, 0 })
		},
		Progress: func(_ string, total int64) (func(int64), func()) {
			return func(done int64) { update(func() { state.Done, state.Total = done, total }) }, func() {}
		},
	}.Pull(ctx, entry)
	if err == nil && d.Home.Up() {
		_ = d.Reload(ctx) // its only failure is a fault in config.toml, which the list reports
	}
	update(func() {
		if err == nil || ctx.Err() != nil {
			delete(d.byName, entry.Name)
		} else {
			state.Error = language.English().Sentence(explain.Error(err))
		}
	})
}

func (d *downloads) cancel(r *http.Request) (any, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if current := d.byName[r.PathValue("name")]; current != nil {
		current.stop()
	}
	return struct{}{}, nil
}
