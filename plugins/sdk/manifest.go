package sdk

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/pelletier/go-toml/v2"

	"pipit/proto/params"
	pluginv1 "pipit/proto/pipit/plugin/v1"
	"pipit/proto/rpc"
)

// Plugin is a set of tools that share a process.
type Plugin struct {
	Name string
	// Uses names the services that its tools reach with Call.Dial.
	Uses []string
	// Words is optional TOML with a table for each action, which holds the parts of Action that depend on the language.
	// The replies of a table named "shared" serve every action, and so do its parts in Requests.
	Words []byte
	// Requests is optional TOML of the same shape for the ways of asking alone: patterns, examples, sample and undo.
	// They replace those in Words. A table for an action that the plugin lacks is ignored.
	Requests []byte
	Tools    []Tool
	// Described, if set, is the manifest, for tools whose parameters are not known until the plugin runs.
	Described *pluginv1.Manifest

	worded        sync.Once
	sharedReplies map[string]string
}

const sharedTable = "shared"

// must is for mistakes in a plugin's own source, which show on its first run.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// tables reads TOML that has a table for each action.
func tables[T any](plugin string, text []byte) map[string]T {
	var byAction map[string]T
	if err := toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(&byAction); err != nil {
		panic(fmt.Errorf("the words of plugin %s: %w", plugin, err))
	}
	return byAction
}

// requests is one action's table in Plugin.Requests.
type requests struct {
	// Parts are pieces that several patterns share, which they name as <part>.
	Parts    map[string]string `toml:"parts"`
	Patterns []string          `toml:"patterns"`
	Hints    []string          `toml:"hints"`
	Examples []string          `toml:"examples"`
	Sample   Sample            `toml:"sample"`
	Undo     Undo              `toml:"undo"`
}

func (p *Plugin) tools() []Tool {
	p.worded.Do(func() {
		words := tables[Action](p.Name, p.Words)
		p.sharedReplies = words[sharedTable].Replies
		for i, tool := range p.Tools {
			if worded, ok := words[tool.action.Name]; ok {
				worded.Name, worded.Effect, worded.Network = tool.action.Name, tool.action.Effect, tool.action.Network
				worded.Choices = tool.action.Choices
				p.Tools[i].action = worded
			}
		}
	})
	return p.Tools
}

// Manifest describes the plugin to the host.
func (p *Plugin) Manifest() *pluginv1.Manifest {
	if p.Described != nil {
		return p.Described
	}
	manifest := &pluginv1.Manifest{Name: p.Name, Uses: p.Uses}
	asked := tables[requests](p.Name, p.Requests) // only here, so that a plugin started for a call never reads them
	for _, tool := range p.tools() {
		action := tool.action
		if ways, ok := asked[action.Name]; ok {
			action.Examples, action.Sample, action.Undo = ways.Examples, ways.Sample, ways.Undo
			action.Patterns = writtenOut(ways.Patterns, ways.Parts, asked[sharedTable].Parts)
			action.Hints = writtenOut(ways.Hints, ways.Parts, asked[sharedTable].Parts)
		}
		described := &pluginv1.Action{
			Name: action.Name, Description: action.Description, Effect: action.Effect, Network: action.Network,
			Patterns: action.Patterns, Hints: action.Hints, Examples: action.Examples, OffersThings: tool.things != nil,
			ParamsSchema: string(must(json.Marshal(tool.schema(action)))),
		}
		if action.Sample.Text != "" {
			described.Sample = &pluginv1.Sample{Text: action.Sample.Text, Params: must(rpc.ToStruct(action.Sample.Params))}
		}
		if action.Undo.Action != "" {
			described.Undo = &pluginv1.Undo{Action: action.Undo.Action, Params: action.Undo.Params}
		}
		manifest.Actions = append(manifest.Actions, described)
	}
	return manifest
}

func writtenOut(patterns []string, ownParts, sharedParts map[string]string) []string {
	for i, pattern := range patterns {
		patterns[i] = withListedValues(withParts(withParts(pattern, ownParts), sharedParts))
	}
	return patterns
}

func withParts(pattern string, parts map[string]string) string {
	for name, part := range parts {
		pattern = strings.ReplaceAll(pattern, "<"+name+">", part)
	}
	return pattern
}

// withListedValues writes out "{pet=(cat|dog)}", which takes one of those words as the value: "(cat {pet=cat}|dog {pet=dog})".
func withListedValues(pattern string) string {
	before, rest, opens := strings.Cut(pattern, "=(")
	listed, after, closes := strings.Cut(rest, ")}")
	brace := strings.LastIndexByte(before, '{')
	if !opens || !closes || brace < 0 {
		return pattern
	}
	ways := strings.Split(listed, "|")
	for i, way := range ways {
		ways[i] = way + " " + before[brace:] + "=" + way + "}"
	}
	return before[:brace] + "(" + strings.Join(ways, "|") + ")" + withListedValues(after)
}

func schemaFor[Params any](action Action) *jsonschema.Schema {
	schema := must(jsonschema.For[Params](nil))
	for _, field := range reflect.VisibleFields(reflect.TypeFor[Params]()) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		name = cmp.Or(name, field.Name)
		property := schema.Properties[name]
		if property == nil {
			continue
		}
		property.Extra = map[string]any{}
		for key, text := range map[string]string{params.SlotKey: field.Tag.Get("slot"), params.QuestionKey: action.Questions[name]} {
			if text != "" {
				property.Extra[key] = text
			}
		}
		for _, choice := range append(strings.Fields(field.Tag.Get("choices")), action.Choices[name]...) {
			property.Enum = append(property.Enum, choice)
		}
		if bounds := field.Tag.Get("range"); bounds != "" {
			property.Minimum, property.Maximum = new(float64), new(float64)
			must(fmt.Sscan(bounds, property.Minimum, property.Maximum))
		}
	}
	return schema
}
