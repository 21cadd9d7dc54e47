package config

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"pipit/proto/settings"
)

// Key is a setting's place, such as llm, idle.
type Key []string

// ParseKey reads a dotted key, and fails unless config.toml can hold it.
func ParseKey(text string) (Key, error) {
	var parser unstable.Parser
	parser.Reset([]byte(text + " = 0"))
	if strings.ContainsAny(text, "\n#=") || !parser.NextExpression() || parser.Expression().Kind != unstable.KeyValue {
		return nil, fmt.Errorf("%q is not the name of a setting: write it like llm.idle", text)
	}
	key := keyOf(parser.Expression())
	_, err := key.kind()
	return key, err
}

func keyOf(expression *unstable.Node) (key Key) {
	for parts := expression.Key(); parts.Next(); {
		key = append(key, string(parts.Node().Data))
	}
	return key
}

func (k Key) String() string {
	parts := make([]string, len(k))
	for i, part := range k {
		line, _ := toml.Marshal(map[string]int{part: 0}) // which quotes it if need be
		parts[i] = strings.TrimSuffix(string(line), " = 0\n")
	}
	return strings.Join(parts, ".")
}

func (k Key) under(table Key) bool {
	return len(table) <= len(k) && slices.EqualFunc(k[:len(table)], table, strings.EqualFold)
}

// kind gives the setting's type; an interface where a plugin decides. It also gives the key its own spelling.
func (k Key) kind() (reflect.Type, error) {
	kind := reflect.TypeFor[settings.File]()
	for i, part := range k {
		switch {
		case kind.Kind() == reflect.Interface:
		case kind.Kind() == reflect.Map:
			kind = kind.Elem()
		default:
			var declared []reflect.StructField
			if isSection(kind) {
				declared = reflect.VisibleFields(kind)
			}
			at := slices.IndexFunc(declared, func(f reflect.StructField) bool { return strings.EqualFold(f.Tag.Get("toml"), part) && part != "-" })
			if at < 0 {
				return nil, fmt.Errorf("there is no setting %q%s", k.String(), neighbours(toml.Key(k[:i+1])))
			}
			k[i], kind = declared[at].Tag.Get("toml"), declared[at].Type
		}
		if kind.Kind() == reflect.Pointer {
			kind = kind.Elem()
		}
	}
	return kind, nil
}

// Setting is a key and the value in effect.
type Setting struct {
	Key   Key
	Value any
}

// List gives the settings at or under a key, defaults included, in the order of their names.
func List(file settings.File, at Key) (found []Setting, err error) {
	var tree map[string]any
	encoded, err := toml.Marshal(file)
	if err == nil {
		err = toml.Unmarshal(encoded, &tree)
	}
	var walk func(Key, any)
	walk = func(key Key, value any) {
		if table, ok := value.(map[string]any); ok {
			for _, name := range slices.Sorted(maps.Keys(table)) {
				walk(append(slices.Clone(key), name), table[name])
			}
		} else if key.under(at) {
			found = append(found, Setting{key, value})
		}
	}
	walk(nil, tree)
	return found, err
}

// Literal writes a value as TOML, on one line.
func Literal(value any) string {
	var line strings.Builder
	_ = toml.NewEncoder(&line).SetTablesInline(true).Encode(map[string]any{"v": value}) // what TOML gave, TOML can hold
	return strings.TrimSpace(strings.TrimPrefix(line.String(), "v = "))
}

// interpret reads a value as it is typed in a shell: text needs no quotes, and a list no brackets.
func interpret(kind reflect.Type, text string) any {
	if kind.Kind() == reflect.Bool {
		if on, known := map[string]bool{"true": true, "yes": true, "on": true, "false": false, "no": false, "off": false}[strings.ToLower(text)]; known {
			return on
		}
	}
	if kind.Kind() != reflect.String && kind.Kind() != reflect.Struct {
		var document map[string]any
		isList := kind.Kind() == reflect.Slice
		if toml.Unmarshal([]byte("v = "+text), &document) == nil && len(document) == 1 && (!isList || strings.HasPrefix(strings.TrimSpace(text), "[")) {
			return document["v"]
		}
		if isList {
			items := []any{}
			for item := range strings.SplitSeq(text, ",") {
				if item = strings.TrimSpace(item); item != "" {
					items = append(items, interpret(kind.Elem(), item))
				}
			}
			return items
		}
	}
	return text
}
