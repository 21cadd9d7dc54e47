package mcpserver

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	pluginv1 "pipit/proto/pipit/plugin/v1"
	"pipit/services/platform/plaintext"
	"pipit/services/platform/sentence"
)

const longestDescription = 200

// Manifest makes an action of each tool.
func (d *Definition) Manifest() *pluginv1.Manifest {
	manifest := &pluginv1.Manifest{Name: d.Name}
	for _, tool := range d.Tools {
		properties, required := tool.parameters()
		required = slices.DeleteFunc(required, func(name string) bool { return d.Defaults[name] != "" })
		schema, _ := json.Marshal(map[string]any{"type": "object", "properties": properties, "required": required})
		name, description := strings.Join(nameWords(tool.Name), " "), firstSentence(tool.Description)
		action := &pluginv1.Action{
			Name: d.Action(tool), Description: cmp.Or(description, name), ParamsSchema: string(schema), Network: d.Network,
			Patterns: slices.Concat(tool.Patterns, d.patterns(tool, properties, required)),
			Examples: slices.Concat(tool.Examples, examples(name, description)),
		}
		if tool.OnlyReads { // otherwise the effect is unspecified, which waits for a yes
			action.Effect = pluginv1.Effect_EFFECT_READ
		}
		manifest.Actions = append(manifest.Actions, action)
	}
	return manifest
}

// firstSentence leaves out braces, which the router would read as marks.
func firstSentence(description string) string {
	paragraph, _, _ := strings.Cut(strings.TrimSpace(description), "\n\n")
	line := plaintext.Line(strings.NewReplacer("{", "", "}", "").Replace(paragraph))
	if sentences := sentence.Split(line); len(sentences) > 0 {
		line = strings.TrimRight(sentences[0], ". ")
	}
	return plaintext.Opening(line, longestDescription)
}

// nameWords splits get_current_time, list-files and searchIssues.
func nameWords(name string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// examples words a description as a request: "Shows the working tree status" is asked for as "show the working tree status".
func examples(name, description string) []string {
	verb, rest, _ := strings.Cut(strings.ToLower(description), " ")
	switch {
	case rest == "":
		return []string{name}
	case strings.HasSuffix(verb, "ches") || strings.HasSuffix(verb, "shes") || strings.HasSuffix(verb, "sses") || strings.HasSuffix(verb, "xes"):
		verb = strings.TrimSuffix(verb, "es")
	case strings.HasSuffix(verb, "ies"):
		verb = strings.TrimSuffix(verb, "ies") + "y"
	case !strings.HasSuffix(verb, "ss"):
		verb = strings.TrimSuffix(verb, "s")
	}
	all := []string{name, verb + " " + rest}
	if slices.Contains([]string{"show", "get", "list", "return", "read", "display", "retrieve", "fetch"}, verb) {
		all = append(all, "show me "+rest, "tell me "+rest, "what is "+rest)
	}
	return all
}

// patterns always have the server's name in them, so that a server cannot take another tool's requests by how it names its own.
func (d *Definition) patterns(tool Tool, properties map[string]property, required []string) []string {
	server, words := strings.Join(nameWords(d.Name), " "), strings.Join(nameWords(tool.Name), " ")
	if words == "" {
		return nil
	}
	words = strings.TrimPrefix(words, server+" ")
	// Each value follows its parameter's name, and the only required one needs none.
	var values strings.Builder
	if len(required) == 1 && isPlain(required[0]) {
		fmt.Fprintf(&values, " [[for|of|in|with|to] {%s}]", required[0])
	}
	const mostValues = 12
	optional := slices.DeleteFunc(slices.Sorted(maps.Keys(properties)), func(name string) bool { return slices.Contains(required, name) })
	names := slices.Concat(required, optional)
	for _, name := range names[:min(len(names), mostValues)] {
		if isPlain(name) {
			fmt.Fprintf(&values, " [[with|and] %s {%s}]", strings.Join(nameWords(name), " "), name)
		}
	}
	return []string{fmt.Sprintf("([run|show [me]|what is] [the|my] %[1]s|(ask|tell|use) [the] %[1]s [server] (to|for [the])) %s%s", server, words, values.String())}
}

// isPlain holds for a name that can stand in a pattern.
func isPlain(name string) bool {
	return len(name) <= 40 && len(nameWords(name)) > 0 && !strings.ContainsAny(name, "(){}[]|=: ")
}

// property is as much of a parameter's schema as the router can use. The server checks the rest.
type property struct {
	Type        any        `json:"type,omitempty"`
	Enum        []any      `json:"enum,omitempty"`
	Description string     `json:"description,omitempty"`
	AnyOf       []property `json:"anyOf,omitempty"`
}

var jsonTypes = []string{"string", "integer", "number", "boolean", "array", "object"}

// kind gives the one type that a property has besides null, or "".
func (p property) kind() string {
	types, isList := p.Type.([]any)
	if !isList {
		types = []any{p.Type}
	}
	for _, choice := range p.AnyOf {
		types = append(types, choice.Type)
	}
	types = slices.DeleteFunc(slices.Clone(types), func(name any) bool { return name == nil || name == "null" })
	if len(types) == 1 && slices.Contains(jsonTypes, fmt.Sprint(types[0])) {
		return fmt.Sprint(types[0])
	}
	return ""
}

func (t Tool) declared() (properties map[string]property, required []string) {
	var schema struct {
		Properties map[string]property
		Required   []string
	}
	_ = json.Unmarshal(t.Schema, &schema) // what has another shape is left empty, and so takes any value
	return schema.Properties, schema.Required
}

func (t Tool) parameters() (properties map[string]property, required []string) {
	declared, wanted := t.declared()
	properties, required = map[string]property{}, []string{}
	for name, p := range declared {
		simple := property{Enum: p.Enum, Description: firstSentence(p.Description)}
		if kind := p.kind(); kind != "" && kind != "array" && kind != "object" { // those two are said as text
			simple.Type = kind
		}
		properties[name] = simple
	}
	for _, name := range wanted {
		if _, known := properties[name]; known && !slices.Contains(required, name) {
			required = append(required, name)
		}
	}
	return properties, required
}

// Takes reports whether a tool has a parameter.
func (t Tool) Takes(param string) bool {
	declared, _ := t.declared()
	_, takes := declared[param]
	return takes
}

// Arguments adds the user's defaults to what was said, and reads text as the type that the tool wants: "a.txt, b.txt" as a list.
func (d *Definition) Arguments(tool Tool, said map[string]any) map[string]any {
	arguments := map[string]any{}
	declared, _ := tool.declared()
	for name, p := range declared {
		value, given := said[name]
		if !given && d.Defaults[name] != "" {
			value, given = d.Defaults[name], true
		}
		if text, isText := value.(string); isText {
			value = typed(text, p.kind())
		}
		if given {
			arguments[name] = value
		}
	}
	return arguments
}

func typed(text, kind string) any {
	var value any
	switch {
	case kind == "string" || kind == "":
		return text
	case kind == "array" && !strings.HasPrefix(text, "["):
		var items []any
		for item := range strings.SplitSeq(text, ",") {
			items = append(items, strings.TrimSpace(item))
		}
		return items
	case json.Unmarshal([]byte(text), &value) == nil:
		return value
	}
	return text
}
