// Package slots reads typed values from words, as typed and as Vosk writes them.
package slots

import (
	"fmt"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"pipit/services/language/words"
)

// The kinds of slot, as x-slot names them.
const (
	Text       = "text"
	Name       = words.Thing
	Contact    = words.Contact
	App        = words.App
	Place      = words.Place
	Unit       = "unit"
	Number     = "number"
	Duration   = "duration"
	Switch     = "switch"
	Choice     = "choice"
	When       = "when"
	Expression = "expression"
)

// Slot is a way of saying a value.
type Slot struct {
	Kind string
	// Parse takes all of the words or none.
	Parse func(words.Sentence) (any, bool)
	// Open slots take words that they do not know, so that a value proves little.
	Open bool
	// Choices are the words for a Choice's values.
	Choices []string

	mostWords int // 0 for no limit
}

// For gives the slot that a property's x-slot names, or nil.
func For(language *words.Language, kind string, property *jsonschema.Schema) *Slot {
	switch kind {
	case Text:
		return &Slot{Kind: kind, Parse: text, Open: true}
	case Contact:
		return &Slot{Kind: kind, Parse: words.Recipient, Open: true, mostWords: 16}
	case Name, App, Place:
		return &Slot{Kind: kind, Parse: func(s words.Sentence) (any, bool) { return words.ProperName(kind, s) }, Open: true, mostWords: 9}
	case Unit:
		return &Slot{Kind: kind, Parse: words.Unit, Open: true, mostWords: 5}
	case Number:
		return &Slot{Kind: kind, Parse: number, mostWords: 10}
	case Duration:
		return &Slot{Kind: kind, Parse: duration, mostWords: 12}
	case Switch:
		return &Slot{Kind: kind, Parse: onOrOff, mostWords: 1}
	case Choice:
		return choiceAmong(language, property.Enum)
	case When:
		return &Slot{Kind: kind, Parse: words.Moment, mostWords: 14}
	case Expression:
		return &Slot{Kind: kind, Parse: words.Expression}
	}
	return nil
}

// Reach is the index at which a value that begins at a word ends at the latest.
func (s *Slot) Reach(sentence words.Sentence, from int) int {
	if s.mostWords == 0 {
		return len(sentence.Words)
	}
	return min(from+s.mostWords, len(sentence.Words))
}

// Fit favours the likeliest end for a recipient. It only settles what a pattern leaves open.
func (s *Slot) Fit(sentence words.Sentence, from, to int) int {
	if s.Kind == Contact && to == words.NameEnd(sentence, from) {
		return 3
	}
	return 0
}

// Verbatim reports whether the value is the words themselves.
func (s *Slot) Verbatim() bool { return s.Open || s.Kind == When || s.Kind == Expression }

// Say puts a value into words that the slot reads.
func (s *Slot) Say(language *words.Language, value any) string {
	if seconds, ok := value.(float64); ok && s.Kind == Duration {
		return language.Duration(time.Duration(seconds * float64(time.Second)))
	}
	for word, on := range language.Switch {
		if s.Kind == Switch && value == on {
			return word
		}
	}
	if s.Kind == Choice {
		return strings.ReplaceAll(fmt.Sprint(value), "_", " ")
	}
	return fmt.Sprint(value)
}

func text(s words.Sentence) (any, bool) {
	verbatim := s.Verbatim()
	for _, quotes := range [][2]string{{`"`, `"`}, {"“", "”"}, {"'", "'"}, {"‘", "’"}} {
		inner, opens := strings.CutPrefix(strings.TrimRight(verbatim, ".,?"), quotes[0])
		if inner, closes := strings.CutSuffix(inner, quotes[1]); opens && closes && (quotes[1] == "'" || !strings.Contains(inner, quotes[0])) {
			return inner, inner != ""
		}
	}
	return verbatim, verbatim != ""
}

func number(s words.Sentence) (any, bool) {
	return s.Language.ReadNumber(s.Texts())
}

func duration(s words.Sentence) (any, bool) {
	return s.Language.ReadDuration(s.Texts())
}

func onOrOff(s words.Sentence) (any, bool) {
	on, ok := s.Language.Switch[s.Plain()]
	return on, ok
}

func choiceAmong(language *words.Language, values []any) *Slot {
	slot, bySound := &Slot{Kind: Choice, mostWords: 1}, map[string]string{}
	for _, value := range values {
		if name, ok := value.(string); ok {
			said := language.Split(strings.ReplaceAll(name, "_", " ")).Plain()
			bySound[said], slot.Choices = name, append(slot.Choices, said)
			slot.mostWords = max(slot.mostWords, len(strings.Fields(said)))
		}
	}
	slot.Parse = func(s words.Sentence) (any, bool) {
		name, ok := bySound[s.Plain()]
		return name, ok
	}
	return slot
}
