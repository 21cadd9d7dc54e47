// Package params reads the schema of an action's parameters, with the
// annotations that the plugin contract adds to it.
package params

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// The annotations of a property.
const (
	SlotKey     = "x-slot"
	QuestionKey = "x-question"
)

// Schema describes an action's parameters.
type Schema struct {
	*jsonschema.Schema
	resolved *jsonschema.Resolved
}

// Parse reads an action's params_schema.
func Parse(text string) (Schema, error) {
	var schema jsonschema.Schema
	if err := json.Unmarshal([]byte(text), &schema); err != nil {
		return Schema{}, fmt.Errorf("its parameters' schema is not valid: %w", err)
	}
	if schema.Type != "object" {
		return Schema{}, errors.New("its parameters' schema must be that of an object")
	}
	resolved, err := schema.Resolve(nil)
	return Schema{&schema, resolved}, err
}

// Names lists the required parameters in their order, then the others.
func (s Schema) Names() []string {
	optional := slices.DeleteFunc(slices.Sorted(maps.Keys(s.Properties)), func(name string) bool { return slices.Contains(s.Required, name) })
	return append(slices.Clone(s.Required), optional...)
}

func (s Schema) annotation(name, key string) string {
	if property := s.Properties[name]; property != nil {
		text, _ := property.Extra[key].(string)
		return text
	}
	return ""
}

// Slot names the way that a parameter is said. By default that follows from its type.
func (s Schema) Slot(name string) string {
	property := s.Properties[name]
	switch slot := s.annotation(name, SlotKey); {
	case slot != "" || property == nil:
		return slot
	case len(property.Enum) > 0:
		return "choice"
	case property.Type == "boolean" || slices.Contains(property.Types, "boolean"):
		return "switch"
	case property.Type == "integer" || property.Type == "number" || slices.Contains(property.Types, "integer") || slices.Contains(property.Types, "number"):
		return "number"
	}
	return "text"
}

// Question is what to ask when a parameter is missing.
func (s Schema) Question(name string) string {
	if question := s.annotation(name, QuestionKey); question != "" {
		return question
	}
	return fmt.Sprintf("What should the %s be?", strings.ReplaceAll(name, "_", " "))
}

// Check gives the first required parameter that is absent or blank. If there is none, it validates.
func (s Schema) Check(values map[string]any) (missing string, err error) {
	for name := range values {
		if s.Properties[name] == nil {
			return "", fmt.Errorf("it has no parameter %q; it takes: %s", name, strings.Join(s.Names(), ", "))
		}
	}
	for _, name := range s.Required {
		if text, isText := values[name].(string); values[name] == nil || isText && strings.TrimSpace(text) == "" {
			return name, nil
		}
	}
	if err := s.resolved.Validate(values); err != nil {
		return "", errors.New(strings.TrimPrefix(err.Error(), "validating root: validating /properties/"))
	}
	return "", nil
}
