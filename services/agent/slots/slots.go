// Package slots reads typed values from words, as typed and as Vosk writes them.
package slots

import (
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"pipit/services/agent/words"
	"pipit/services/platform/quantity"
)

// Slot is a way of saying a value.
type Slot struct {
	// Parse takes all of the words or none.
	Parse func(words.Sentence) (any, bool)
	// MostWords is 0 for free text, which takes as many words as it can. The others take as few.
	MostWords int
}

// For gives the slot that a property's x-slot names.
func For(name string, property *jsonschema.Schema) (Slot, bool) {
	switch name {
	case "text", "expression":
		return Slot{Parse: text}, true
	case "name", "contact", "app", "place", "unit", "when":
		return Slot{properName, 5}, true
	case "number":
		return Slot{func(s words.Sentence) (any, bool) { return quantity.Number(s.Texts()) }, 10}, true
	case "duration":
		return Slot{func(s words.Sentence) (any, bool) { return quantity.Duration(s.Texts()) }, 16}, true
	case "switch":
		return Slot{onOrOff, 1}, true
	case "choice":
		return Slot{func(s words.Sentence) (any, bool) { return choice(s, property.Enum) }, 4}, true
	}
	return Slot{}, false
}

func text(s words.Sentence) (any, bool) {
	verbatim := s.Verbatim()
	for _, quotes := range [][2]string{{`"`, `"`}, {"“", "”"}} {
		inner, opens := strings.CutPrefix(verbatim, quotes[0])
		if inner, closes := strings.CutSuffix(inner, quotes[1]); opens && closes && !strings.Contains(inner, quotes[1]) {
			return inner, true
		}
	}
	return verbatim, verbatim != ""
}

func properName(s words.Sentence) (any, bool) {
	if len(s.Words) > 0 && (s.Words[0].Text == "my" || s.Words[0].Text == "the") {
		s = s.Slice(1, len(s.Words))
	}
	if len(s.Words) == 0 {
		return nil, false
	}
	for _, word := range s.Words {
		if slices.Contains(words.English().NotInNames, word.Text) {
			return nil, false
		}
	}
	// A phone number is taken whole, not up to its first space.
	last := s.Words[len(s.Words)-1]
	rest := strings.TrimLeft(s.Source[last.End:], " (")
	if strings.ContainsAny(s.Source[last.End-1:last.End], "0123456789)-") && rest != "" && rest[0] >= '0' && rest[0] <= '9' {
		return nil, false
	}
	return s.Bare(), true
}

func onOrOff(s words.Sentence) (any, bool) {
	on, ok := words.English().Switch[strings.Join(s.Texts(), " ")]
	return on, ok
}

func choice(s words.Sentence, values []any) (any, bool) {
	said := strings.Join(s.Texts(), "_")
	for _, value := range values {
		if name, ok := value.(string); ok && strings.EqualFold(strings.ReplaceAll(name, " ", "_"), said) {
			return name, true
		}
	}
	return nil, false
}
