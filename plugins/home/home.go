// Package home is the plugin that works the devices which Home Assistant exposes to voice assistants.
//
// pipit does the understanding, and calls services on named entities, so it knows what it is about
// to do and can read that back. A reply gives the state that Home Assistant reports afterwards.
package home

import (
	_ "embed"
	"encoding/json"
	"net/url"
	"strings"

	"pipit/plugins/sdk"
	pluginv1 "pipit/proto/pipit/plugin/v1"
	"pipit/proto/settings"
	"pipit/services/platform/fetch"
)

var (
	//go:embed en.toml
	words []byte
	//go:embed en.requests.toml
	requests []byte
)

// New makes the plugin. Its manifest lacks the user's names: see Describe.
func New() *sdk.Plugin {
	return withChoices(func(string) map[string][]string { return nil })
}

func withChoices(choicesOf func(action string) map[string][]string) *sdk.Plugin {
	action := func(name string, effect pluginv1.Effect) sdk.Action {
		return sdk.Action{Name: name, Effect: effect, Choices: choicesOf(name)}
	}
	return &sdk.Plugin{Name: "home", Words: words, Requests: requests, Tools: []sdk.Tool{
		sdk.DefineResolved(action("switch_device", sdk.Local), resolveSwitch, carryOut),
		sdk.DefineResolved(action("set_device", sdk.Local), resolveSetting, carryOut),
		sdk.DefineResolved(action("operate_device", sdk.Outward), resolveOperation, carryOut),
		sdk.DefineResolved(action("read_device", sdk.Read), resolveReading, tellReading),
		sdk.Define(sdk.Action{Name: "list_devices", Effect: sdk.Read}, listDevices),
	}}
}

// domainsOf gives the kinds of entity that each action takes.
var domainsOf = map[string][]string{
	"switch_device":  {"light", "switch", "input_boolean", "fan", "climate", "humidifier", "media_player", "water_heater", "siren", "scene", "script", "vacuum"},
	"set_device":     {"light", "fan", "climate", "humidifier", "media_player", "water_heater", "cover", "number", "input_number"},
	"operate_device": {"lock", "cover", "valve", "alarm_control_panel"},
	"read_device":    nil, // all
}

// Describe gives the manifest, or nil unless Home Assistant is set up. The names that were
// learnt are the choices of each action's device and area, so its patterns take nothing else.
func Describe(configured any, dataFolder string) *pluginv1.Manifest {
	var server settings.HomeAssistant
	encoded, _ := json.Marshal(configured)
	if json.Unmarshal(encoded, &server) != nil || server.URL == "" {
		return nil
	}
	h := recallHouse(dataFolder, server)
	areas := h.areaNames()
	manifest := withChoices(func(action string) map[string][]string {
		return map[string][]string{"device": h.sayable(domainsOf[action]), "area": areas}
	}).Manifest()
	address, err := url.Parse(server.Address())
	for _, action := range manifest.Actions {
		action.Network = err == nil && !fetch.IsLocal(address.Hostname())
		action.Examples = withNames(action.Examples, h.inDomains(domainsOf[action.Name]), areas)
	}
	return manifest
}

// withNames puts the user's names in turn for $device and $area, and drops the examples that it cannot fill.
func withNames(examples []string, pool []device, areas []string) (filled []string) {
	for i, example := range examples {
		if len(pool) > 0 {
			example = strings.ReplaceAll(example, "$device", pool[i%len(pool)].Name)
		}
		if len(areas) > 0 {
			example = strings.ReplaceAll(example, "$area", areas[i%len(areas)])
		}
		if !strings.Contains(example, "$") {
			filled = append(filled, example)
		}
	}
	return filled
}

// target is what a request names. Describe gives both their choices.
type target struct {
	Device string `json:"device" slot:"choice"`
	Area   string `json:"area,omitempty" slot:"choice"`
	All    bool   `json:"all,omitempty" jsonschema:"every such device in the house is meant"`
}

func (t target) String() string { return strings.TrimSpace(t.Area + " " + t.Device) }
