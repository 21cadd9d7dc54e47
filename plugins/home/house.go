package home

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/renameio/v2"

	"pipit/plugins/sdk"
	"pipit/proto/settings"
	"pipit/services/platform/plaintext"
)

const (
	// HouseFile, in the plugin's folder, is what Describe reads. It is written only when it differs, since the router then learns again.
	HouseFile = "house.json"
	// The time of this file is when the names were last learnt.
	learntFile = "learnt"
	// What is exposed is checked on every request, and names and areas this often.
	freshFor = 5 * time.Minute

	mostDevices, longestName = 2000, 80
)

// house is what Home Assistant exposes.
type house struct {
	URL     string   `json:"url"`
	Exposed []string `json:"exposed"` // with those that have no state, and so are no device
	Devices []device `json:"devices"`
	Areas   []area   `json:"areas"`
}

// device is what Home Assistant calls an entity.
type device struct {
	ID      string   `json:"id"`
	Name    string   `json:"name"`
	Aliases []string `json:"aliases,omitempty"`
	Class   string   `json:"class,omitempty"`
	Area    string   `json:"area,omitempty"`
	Modes   []string `json:"modes,omitempty"` // a thermostat's
}

func domainOf(id string) string {
	domain, _, _ := strings.Cut(id, ".")
	return domain
}

func (d device) domain() string  { return domainOf(d.ID) }
func (d device) names() []string { return append([]string{d.Name}, d.Aliases...) }

// area is a room, or a floor with the IDs of all its rooms. Rooms come first.
type area struct {
	Names []string `json:"names"`
	IDs   []string `json:"ids"`
}

func idsOf(devices []device) (ids []string) {
	for _, d := range devices {
		ids = append(ids, d.ID)
	}
	return ids
}

// recallHouse gives an empty house if none was learnt from this server.
func recallHouse(folder string, server settings.HomeAssistant) *house {
	var h house
	if content, err := os.ReadFile(filepath.Join(folder, HouseFile)); err != nil || json.Unmarshal(content, &h) != nil || h.URL != server.URL {
		return &house{}
	}
	return &h
}

// house gives the devices that are exposed now.
func (c *connection) house(ctx context.Context, folder string, afresh bool) (*house, error) {
	var listed struct {
		Entities map[string]struct{ Conversation bool } `json:"exposed_entities"`
	}
	if err := c.ask(ctx, "homeassistant/expose_entity/list", nil, &listed); err != nil {
		return nil, err
	}
	var exposed []string
	for id, to := range listed.Entities {
		if to.Conversation {
			exposed = append(exposed, id)
		}
	}
	if slices.Sort(exposed); len(exposed) > mostDevices {
		return nil, fmt.Errorf("there are %d exposed entities, and I take %d: expose fewer", len(exposed), mostDevices)
	}
	kept := recallHouse(folder, c.server)
	learnt, err := os.Stat(filepath.Join(folder, learntFile))
	if !afresh && err == nil && time.Since(learnt.ModTime()).Abs() < freshFor && slices.Equal(kept.Exposed, exposed) {
		return kept, nil
	}
	h, err := c.learn(ctx, exposed)
	if err != nil {
		return nil, err
	}
	return h, h.keep(folder)
}

func (h *house) keep(folder string) error {
	var names []string
	for _, d := range h.Devices {
		names = append(names, d.names()...)
	}
	sdk.KeepNames(folder, "device", names)
	sdk.KeepNames(folder, "area", h.areaNames())
	content, _ := json.Marshal(h) // only text
	path := filepath.Join(folder, HouseFile)
	if old, _ := os.ReadFile(path); !slices.Equal(old, content) {
		if err := renameio.WriteFile(path, content, 0o600); err != nil {
			return fmt.Errorf("the names of your devices cannot be saved: %w", err)
		}
	}
	_ = os.WriteFile(filepath.Join(folder, learntFile), []byte("\n"), 0o600) // without it, they are only learnt again
	return nil
}

// registered is an entry in any of the registries of entities, hardware, areas and floors.
type registered struct {
	ID      string   `json:"id"`
	Name    string   `json:"name"`
	Aliases []string `json:"aliases"`
	Area    string   `json:"area_id"`
	Floor   string   `json:"floor_id"`
	Device  string   `json:"device_id"`
	Parent  string   `json:"parent_device_id"`
}

func (c *connection) learn(ctx context.Context, exposed []string) (*house, error) {
	h := &house{URL: c.server.URL, Exposed: exposed}
	if len(exposed) == 0 {
		return h, nil
	}
	var entities map[string]registered
	var hardware, rooms, floors []registered
	for _, question := range []struct {
		kind   string
		fields map[string]any
		into   any
	}{
		{"config/entity_registry/get_entries", map[string]any{"entity_ids": exposed}, &entities},
		{"config/device_registry/list", nil, &hardware},
		{"config/area_registry/list", nil, &rooms},
		{"config/floor_registry/list", nil, &floors},
	} {
		if err := c.ask(ctx, question.kind, question.fields, question.into); err != nil {
			return nil, err
		}
	}
	if err := c.watch(ctx, exposed); err != nil {
		return nil, err
	}
	byID := map[string]registered{}
	for _, piece := range hardware {
		byID[piece.ID] = piece
	}
	for _, id := range exposed {
		now, entry := c.states[id], entities[id]
		names := cleanNames(cmp.Or(now.text("friendly_name"), strings.ReplaceAll(id, "_", " ")[len(domainOf(id))+1:]), entry.Aliases)
		if now.Value == "" || names == nil {
			continue
		}
		// An entity without an area has its hardware's, and that its parent's.
		piece := byID[entry.Device]
		h.Devices = append(h.Devices, device{
			ID: id, Name: names[0], Aliases: names[1:], Class: now.text("device_class"), Modes: now.list("hvac_modes"),
			Area: cmp.Or(entry.Area, piece.Area, byID[piece.Parent].Area),
		})
	}
	h.addAreas(rooms, floors)
	return h, nil
}

func (h *house) addAreas(rooms, floors []registered) {
	onFloor := map[string][]string{}
	for _, room := range rooms {
		onFloor[room.Floor] = append(onFloor[room.Floor], room.Area)
		h.Areas = append(h.Areas, area{cleanNames(room.Name, room.Aliases), []string{room.Area}})
	}
	for _, floor := range floors {
		h.Areas = append(h.Areas, area{cleanNames(floor.Name, floor.Aliases), onFloor[floor.Floor]})
	}
	h.Areas = slices.DeleteFunc(h.Areas, func(a area) bool { return a.Names == nil })
}

// cleanNames drops what would read as a mark in an example, and names with no word in them.
func cleanNames(name string, aliases []string) (names []string) {
	for _, name := range append([]string{name}, aliases...) {
		name = plaintext.Line(strings.NewReplacer("{", " ", "}", " ", "$", " ").Replace(fmt.Sprintf("%.*s", longestName, name)))
		if key(name) != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func (h *house) areaNames() (names []string) {
	for _, a := range h.Areas {
		names = append(names, a.Names...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// inDomains gives all for nil.
func (h *house) inDomains(domains []string) []device {
	return those(h.Devices, func(d device) bool { return domains == nil || slices.Contains(domains, d.domain()) })
}

func those(devices []device, wanted func(device) bool) (kept []device) {
	for _, d := range devices {
		if wanted(d) {
			kept = append(kept, d)
		}
	}
	return kept
}

// withRoom gives "Kitchen Ceiling" for the Ceiling that is in the Kitchen.
func (h *house) withRoom(d device) string {
	for _, a := range h.Areas {
		if slices.Contains(a.IDs, d.Area) {
			return a.Names[0] + " " + d.Name
		}
	}
	return d.Name
}

// label tells a device from others of its name.
func (h *house) label(d device) string {
	if slices.ContainsFunc(h.Devices, func(other device) bool { return other.Area != d.Area && strings.EqualFold(other.Name, d.Name) }) {
		return h.withRoom(d)
	}
	return d.Name
}
