package grammar

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

const (
	mostSchemaBytes = 256 << 10
	deepestNesting  = 32
	// MostValues bounds the values that a schema describes, counting a $ref's each time: the memory for following a text grows with them.
	MostValues = 1000
)

var errTooDeep = fmt.Errorf("it refers to itself, or nests more than %d deep", deepestNesting)

// Parse reads a schema.
func Parse(text string) (*jsonschema.Schema, error) {
	if len(text) > mostSchemaBytes {
		return nil, fmt.Errorf("it has %d bytes, and may have %d", len(text), mostSchemaBytes)
	}
	// The library's time grows with the square of the depth. A schema's level is two of JSON's.
	for tokens, depth := json.NewDecoder(strings.NewReader(text)), 0; ; {
		token, err := tokens.Token()
		if err != nil {
			break
		}
		switch token {
		case json.Delim('{'), json.Delim('['):
			if depth++; depth > 3*deepestNesting {
				return nil, errTooDeep
			}
		case json.Delim('}'), json.Delim(']'):
			depth--
		}
	}
	schema := &jsonschema.Schema{}
	return schema, json.Unmarshal([]byte(text), schema)
}

// Options adjusts what a schema's rule allows.
type Options struct {
	// Root is where a $ref is looked up. By default it is the schema itself.
	Root *jsonschema.Schema
	// Longest, if above 0, bounds the strings that the schema leaves unbounded, and MostItems the arrays.
	Longest, MostItems int
	// Lenient passes over the keywords that a rule cannot keep to. The caller must then validate the text.
	Lenient bool
}

// JSON is compact JSON that is valid under the schema, with an object's properties in the order of PropertyNames.
func JSON(schema *jsonschema.Schema, options Options) (*Rule, error) {
	if options.Root == nil {
		options.Root = schema
	}
	escape := Seq(Text(`\`), Any(Text(`"`), Text(`\`), Text("n"), Text("t")))
	b := builder{Options: options, character: Any(Character(`"\`), escape), built: map[*jsonschema.Schema]*Rule{}}
	return b.value(schema, 0)
}

// PropertyNames lists the required properties in their order, then the others by name.
func PropertyNames(s *jsonschema.Schema) (names []string) {
	listed := map[string]bool{}
	for _, name := range slices.Concat(s.Required, slices.Sorted(maps.Keys(s.Properties))) {
		if !listed[name] {
			names, listed[name] = append(names, name), true
		}
	}
	return names
}

// Encode writes a value that came from JSON as a model would: compactly, and with <, > and & as they are.
func Encode(value any) string {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return strings.TrimSuffix(out.String(), "\n")
}

type builder struct {
	Options
	character *Rule
	built     map[*jsonschema.Schema]*Rule
	values    int // so far
}

func (b *builder) value(s *jsonschema.Schema, depth int) (rule *Rule, err error) {
	if depth > deepestNesting {
		return nil, errTooDeep
	}
	if s == nil {
		s = &jsonschema.Schema{}
	}
	before := b.values
	if rule = b.built[s]; rule != nil {
		b.values += rule.Values
	} else {
		b.values++
	}
	if b.values > MostValues {
		return nil, fmt.Errorf("it describes more than %d values", MostValues)
	} else if rule != nil {
		return rule, nil
	}
	if keyword := unsupported(s); keyword != "" && !b.Lenient {
		return nil, fmt.Errorf("%s is not supported", keyword)
	}
	options, err := b.options(s, depth)
	if err != nil {
		return nil, err
	}
	if len(options) == 0 {
		return nil, errors.New("no value fits it")
	}
	rule = Any(options...)
	b.built[s], rule.Values = rule, b.values-before
	return rule, nil
}

func unsupported(s *jsonschema.Schema) string {
	for keyword, used := range map[string]bool{
		"pattern": s.Pattern != "", "allOf": s.AllOf != nil, "not": s.Not != nil, "if": s.If != nil, "multipleOf": s.MultipleOf != nil,
		"prefixItems": s.PrefixItems != nil || s.ItemsArray != nil, "uniqueItems": s.UniqueItems, "contains": s.Contains != nil,
		"minProperties": s.MinProperties != nil, "maxProperties": s.MaxProperties != nil, "patternProperties": s.PatternProperties != nil,
		"propertyNames": s.PropertyNames != nil, "dependentRequired": s.DependentRequired != nil, "dependentSchemas": s.DependentSchemas != nil,
	} {
		if used {
			return keyword
		}
	}
	return ""
}

func (b *builder) options(s *jsonschema.Schema, depth int) (options []*Rule, err error) {
	branches := slices.Concat(s.AnyOf, s.OneOf)
	switch {
	case s.Const != nil:
		return []*Rule{Text(Encode(*s.Const))}, nil
	case s.Enum != nil:
		for _, value := range s.Enum {
			options = append(options, Text(Encode(value)))
		}
		return options, nil
	case s.Ref != "":
		target := b.Root.Defs[strings.TrimPrefix(s.Ref, "#/$defs/")]
		if target == nil {
			target = b.Root.Definitions[strings.TrimPrefix(s.Ref, "#/definitions/")]
		}
		if target == nil {
			return nil, fmt.Errorf("%q is not one of its $defs", s.Ref)
		}
		branches = []*jsonschema.Schema{target}
	case branches == nil:
		for _, name := range typesOf(s) {
			rule, err := b.typed(name, s, depth)
			if err != nil {
				return nil, err
			}
			options = append(options, rule)
		}
	}
	for _, branch := range branches {
		rule, err := b.value(branch, depth+1)
		if err != nil {
			return nil, err
		}
		options = append(options, rule)
	}
	return options, nil
}

func typesOf(s *jsonschema.Schema) []string {
	switch {
	case s.Type != "":
		return []string{s.Type}
	case s.Types != nil:
		return s.Types
	case s.Properties != nil:
		return []string{"object"}
	}
	return []string{"string", "number", "boolean", "null"}
}

func (b *builder) typed(name string, s *jsonschema.Schema, depth int) (*Rule, error) {
	switch name {
	case "null":
		return Text("null"), nil
	case "boolean":
		return Any(Text("true"), Text("false")), nil
	case "integer", "number":
		return number(s, name == "number")
	case "string":
		least, most, err := Bounds(s.MinLength, s.MaxLength, b.Longest)
		return Seq(Text(`"`), Repeat(b.character, least, most), Text(`"`)), err
	case "array":
		return b.array(s, depth)
	case "object":
		return b.object(s, depth)
	}
	return nil, fmt.Errorf("there is no type %q", name)
}

// Bounds reads a schema's limits on a length. Where it has no upper one, usual stands in if it is above 0.
func Bounds(minimum, maximum *int, usual int) (least, most int, err error) {
	if minimum != nil {
		least = max(*minimum, 0)
	}
	switch {
	case maximum != nil && *maximum < least:
		return 0, 0, errors.New("a length's bounds leave no room")
	case maximum != nil:
		return least, *maximum, nil
	case usual > 0:
		return least, max(usual, least), nil
	}
	return least, Unbounded, nil
}

func (b *builder) array(s *jsonschema.Schema, depth int) (*Rule, error) {
	least, most, err := Bounds(s.MinItems, s.MaxItems, b.MostItems)
	if most == 0 {
		return Text("[]"), err
	}
	item, err := b.value(s.Items, depth+1)
	items := Seq(item, Repeat(Seq(Text(","), item), max(least-1, 0), max(most-1, Unbounded)))
	if least == 0 {
		items = Optional(items)
	}
	return Seq(Text("["), items, Text("]")), err
}

// forbidden reports whether a schema is `false`.
func forbidden(s *jsonschema.Schema) bool {
	return s != nil && s.Not != nil && reflect.ValueOf(*s.Not).IsZero()
}

func (b *builder) object(s *jsonschema.Schema, depth int) (*Rule, error) {
	// Built from the end: what may follow the opening brace, and what may follow a member.
	first, later := Text("}"), Text("}")
	for _, name := range slices.Backward(PropertyNames(s)) {
		property, declared := s.Properties[name]
		if !declared {
			property = s.AdditionalProperties
		}
		required := slices.Contains(s.Required, name)
		if forbidden(property) && !required {
			continue
		}
		value, err := b.value(property, depth+1)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		member := Seq(Text(Encode(name)+":"), value, later)
		if required {
			first, later = member, Seq(Text(","), member)
		} else {
			first, later = Any(member, first), Any(Seq(Text(","), member), later)
		}
	}
	return Seq(Text("{"), first), nil
}
