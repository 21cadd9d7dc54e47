// Package grammar turns a JSON Schema into a GBNF grammar for compact JSON.
// An object's required properties come in their order, then the others by name.
package grammar

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

const (
	deepestNesting = 32
	mostRepeats    = 1000 // llama.cpp refuses many more
	largestNumber  = 1e15 // below which a float64 holds every integer
)

const character = `char ::= [^"\\\x00-\x1F] | "\\" ["\\nt]` + "\n"

// FromSchema refuses a keyword that it could not keep to.
func FromSchema(schema *jsonschema.Schema) (string, error) {
	var b builder
	root, err := b.value(schema, 0)
	return "root ::= " + root + "\n" + character + b.rules.String(), err
}

type builder struct {
	rules strings.Builder
	count int
}

func (b *builder) rule(body string) string {
	b.count++
	fmt.Fprintf(&b.rules, "r%d ::= %s\n", b.count, body)
	return "r" + strconv.Itoa(b.count)
}

func literal(value any) string {
	encoded, _ := json.Marshal(value) // it came from JSON
	return strconv.QuoteToASCII(string(encoded))
}

func (b *builder) value(s *jsonschema.Schema, depth int) (string, error) {
	if depth > deepestNesting {
		return "", fmt.Errorf("it nests more than %d deep", deepestNesting)
	}
	if s == nil {
		s = &jsonschema.Schema{}
	}
	if s.Ref != "" || s.Pattern != "" || s.AllOf != nil || s.Not != nil || s.If != nil || s.MultipleOf != nil || s.PrefixItems != nil || s.UniqueItems {
		return "", errors.New("$ref, pattern, allOf, not, if, multipleOf, prefixItems and uniqueItems are not supported")
	}
	var options []string
	switch {
	case s.Const != nil:
		return literal(*s.Const), nil
	case s.Enum != nil:
		for _, value := range s.Enum {
			options = append(options, literal(value))
		}
	case s.AnyOf != nil || s.OneOf != nil:
		for _, option := range slices.Concat(s.AnyOf, s.OneOf) {
			rule, err := b.value(option, depth+1)
			if err != nil {
				return "", err
			}
			options = append(options, rule)
		}
	default:
		for _, name := range typesOf(s) {
			rule, err := b.typed(name, s, depth)
			if err != nil {
				return "", err
			}
			options = append(options, rule)
		}
	}
	if len(options) == 0 {
		return "", errors.New("no value fits it")
	}
	return b.rule(strings.Join(options, " | ")), nil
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

func (b *builder) typed(name string, s *jsonschema.Schema, depth int) (string, error) {
	switch name {
	case "null":
		return `"null"`, nil
	case "boolean":
		return `"true" | "false"`, nil
	case "integer", "number":
		return number(s, name == "number")
	case "string":
		repeat, err := repeats(s.MinLength, s.MaxLength, 0)
		return `"\"" char` + repeat + ` "\""`, err
	case "array":
		return b.array(s, depth)
	case "object":
		return b.object(s, depth)
	}
	return "", fmt.Errorf("there is no type %q", name)
}

// repeats words a count's bounds, less those already written.
func repeats(least, most *int, written int) (string, error) {
	low := 0
	if least != nil {
		low = max(*least-written, 0)
	}
	if low > mostRepeats || most != nil && *most-written < low {
		return "", errors.New("a length's bounds are too large or leave no room")
	}
	if most == nil {
		return fmt.Sprintf("{%d,}", low), nil
	}
	return fmt.Sprintf("{%d,%d}", low, min(*most-written, mostRepeats)), nil
}

func (b *builder) array(s *jsonschema.Schema, depth int) (string, error) {
	if s.MaxItems != nil && *s.MaxItems == 0 {
		return `"[]"`, nil
	}
	item, err := b.value(s.Items, depth+1)
	if err != nil {
		return "", err
	}
	repeat, err := repeats(s.MinItems, s.MaxItems, 1)
	filled := fmt.Sprintf(`"[" %s ("," %[1]s)%s "]"`, item, repeat)
	if s.MinItems == nil || *s.MinItems == 0 {
		filled += ` | "[]"`
	}
	return filled, err
}

func (b *builder) object(s *jsonschema.Schema, depth int) (string, error) {
	optional := slices.DeleteFunc(slices.Sorted(maps.Keys(s.Properties)), func(name string) bool { return slices.Contains(s.Required, name) })
	names := slices.Concat(s.Required, optional)
	// Built from the end: what may follow the opening brace, and what may follow a member.
	first, later := `"}"`, `"}"`
	for i, name := range slices.Backward(names) {
		value, err := b.value(s.Properties[name], depth+1)
		if err != nil {
			return "", err
		}
		member := fmt.Sprintf(`%s ":" %s %s`, literal(name), value, later)
		if i < len(s.Required) {
			first, later = b.rule(member), b.rule(`"," `+member)
		} else {
			first, later = b.rule(member+" | "+first), b.rule(`"," `+member+" | "+later)
		}
	}
	return `"{" ` + first, nil
}

func number(s *jsonschema.Schema, fractional bool) (string, error) {
	low, high := -largestNumber+1, largestNumber-1
	if s.Minimum != nil {
		low = max(low, math.Ceil(*s.Minimum))
	}
	if s.ExclusiveMinimum != nil {
		low = max(low, math.Floor(*s.ExclusiveMinimum)+1)
	}
	if s.Maximum != nil {
		high = min(high, math.Floor(*s.Maximum))
	}
	if s.ExclusiveMaximum != nil {
		high = min(high, math.Ceil(*s.ExclusiveMaximum)-1)
	}
	if low > high {
		return "", errors.New("a number's bounds must have a whole number between them")
	}
	var options []string
	side := func(sign string, from, to int64, fractionsFrom int64) {
		for _, digits := range between(from, to) {
			options = append(options, sign+digits)
		}
		if fractional {
			for _, digits := range between(fractionsFrom, to-1) {
				options = append(options, sign+digits+` "." [0-9]{1,9}`)
			}
		}
	}
	side("", int64(max(low, 0)), int64(high), int64(max(low, 0)))
	side(`"-" `, int64(max(-high, 1)), int64(-low), int64(max(-high, 0)))
	return strings.Join(options, " | "), nil
}

// between covers the whole numbers from low to high with blocks like "12" [3-7] [0-9]{2}.
func between(low, high int64) (blocks []string) {
	for low <= high {
		size, zeros := int64(1), 0
		for low > 0 && low%(size*10) == 0 && low+size*10-1 <= high {
			size, zeros = size*10, zeros+1
		}
		head := strconv.FormatInt(low/size, 10)
		digit := low / size % 10
		count := min(10-digit, (high-low+1)/size)
		blocks = append(blocks, fmt.Sprintf(`"%s" [%d-%d]`, head[:len(head)-1], digit, digit+count-1)+strings.Repeat(" [0-9]", zeros))
		low += count * size
	}
	return blocks
}
