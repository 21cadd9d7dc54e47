package config

import (
	"encoding"
	"fmt"
	"iter"
	"reflect"
	"slices"
	"strings"

	"pipit/proto/settings"
)

// field is one setting, with the tags that limit it.
type field struct {
	value reflect.Value
	tag   reflect.StructTag
}

var durationType = reflect.TypeFor[settings.Duration]()

// isSection tells a table from a struct that is written as text.
func isSection(kind reflect.Type) bool {
	return kind.Kind() == reflect.Struct && !reflect.PointerTo(kind).Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}

// fields ranges over every setting under a section, by its dotted key.
func fields(section reflect.Value, prefix string) iter.Seq2[string, field] {
	return func(yield func(string, field) bool) {
		for declared, value := range section.Fields() {
			name := declared.Tag.Get("toml")
			switch {
			case name == "-":
			case isSection(value.Type()):
				for key, inner := range fields(value, prefix+name+".") {
					if !yield(key, inner) {
						return
					}
				}
			case !yield(prefix+name, field{value, declared.Tag}):
				return
			}
		}
	}
}

// check also gives a choice its own spelling, since a phone's keyboard begins with a capital.
func (f field) check() error {
	if choices := strings.Fields(f.tag.Get("choices")); len(choices) > 0 {
		at := slices.IndexFunc(choices, func(choice string) bool { return strings.EqualFold(choice, f.value.String()) })
		if at < 0 {
			return fmt.Errorf("must be one of %s, not %q", strings.Join(choices, ", "), f.value)
		}
		f.value.SetString(choices[at])
	}
	var low, high float64
	if _, err := fmt.Sscan(f.tag.Get("range"), &low, &high); err == nil {
		if number := f.value.Convert(reflect.TypeFor[float64]()).Float(); !(number >= low && number <= high) {
			return fmt.Errorf("must be from %.10g to %.10g, not %v", low, high, f.value)
		}
	}
	return nil
}

func (f field) expected() string {
	switch {
	case f.value.Type() == durationType:
		return `a length of time in quotes, like "90s" or "5m"`
	case f.value.Kind() == reflect.Bool:
		return "true or false, without quotes"
	case f.value.CanInt():
		return "a whole number, without quotes"
	case f.value.CanFloat():
		return "a number, without quotes"
	case f.value.Kind() == reflect.Slice:
		return "a list in square brackets"
	case f.value.Kind() == reflect.Map:
		return "a table"
	default:
		return "text in quotes"
	}
}
