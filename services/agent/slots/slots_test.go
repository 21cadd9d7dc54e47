package slots

import (
	"math"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"pipit/services/language/words"
)

func FuzzSlots(f *testing.F) {
	for _, seed := range []string{
		"two hundred and five", "an hour and a half", "1 minute 30", "quarter to seven every weekday", "235pm", "next Friday", "2027-03-12", "1e999", "-1/0 hours",
		"my brother-in-law", "Al, Bo and Cy", "Sam's mum", "jo at example dot org", "+1 (555) 010-0199", "Stoke on Trent", "°F", "2x^2 + 3!", `"don't"`, "the", "'s",
		"ask Jo if she's home. I am not", "- ( …",
	} {
		f.Add(seed)
	}
	var all []*Slot
	for _, kind := range []string{Text, Name, Contact, App, Place, Unit, Number, Duration, Switch, Choice, When, Expression} {
		all = append(all, For(words.English(), kind, &jsonschema.Schema{Enum: []any{"up", "very_low"}}))
	}
	f.Fuzz(func(t *testing.T, text string) {
		sentence := words.English().Split(text)
		for _, slot := range all {
			value, ok := slot.Parse(sentence.Slice(0, slot.Reach(sentence, 0)))
			if said, _ := value.(string); ok && slot.Verbatim() && (said == "" || !strings.Contains(text, said)) {
				t.Errorf("as a %s it gives %q, which was not said", slot.Kind, said)
			}
			if number, _ := value.(float64); ok && (math.IsNaN(number) || math.IsInf(number, 0)) {
				t.Errorf("as a %s it gives %v", slot.Kind, number)
			}
		}
		for from := range min(len(sentence.Words), 8) {
			if end := words.NameEnd(sentence, from); end <= from || end > len(sentence.Words) {
				t.Errorf("a name from word %d of %d ends at %d", from, len(sentence.Words), end)
			}
			if direct, ok := words.Direct(sentence, from, len(sentence.Words)); ok && !strings.Contains(direct, "?") {
				t.Errorf("%q is no question", direct)
			}
		}
		if old, said, ok := strings.Cut(text, ","); ok {
			words.English().ReviseTime(old, said)
		}
	})
}
