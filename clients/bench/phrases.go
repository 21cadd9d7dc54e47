package bench

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"time"

	"pipit/clients/cli"
	"pipit/services/language"
	"pipit/services/language/words"
)

var grainLayouts = map[string]string{"day": "2006-01-02", "hour": "2006-01-02T15", "minute": "2006-01-02T15:04", "second": "2006-01-02T15:04:05"}

// phrase is a row of Duckling's corpus. A time's value is a string, and is right if it agrees down to its grain.
type phrase struct {
	Kind, Text, Grain string
	Value             any
}

// read gives pipit's value in the form of the row's.
func (p phrase) read(lang *language.Language) (got, want string, ok bool) {
	if p.Kind == "time" {
		return p.readTime(lang)
	}
	reader := lang.ReadDuration
	if p.Kind == "number" {
		reader = lang.ReadNumber
	}
	value, ok := reader(words.English().Split(p.Text).Texts())
	expected, _ := p.Value.(float64)
	if math.Abs(value-expected) < 1e-9 {
		value = expected
	}
	return fmt.Sprint(value), fmt.Sprint(expected), ok
}

func (p phrase) readTime(lang *language.Language) (got, want string, ok bool) {
	now := time.Date(2013, time.February, 12, 4, 30, 0, 0, time.UTC)
	said, ok := lang.ReadTime(p.Text)
	resolve := said.Resolve
	if p.Grain == "day" {
		resolve = said.Day
	}
	at, err := resolve(now)
	layout := cmp.Or(grainLayouts[p.Grain], grainLayouts["second"])
	want, _ = p.Value.(string)
	return at.Format(layout), want[:min(len(layout), len(want))], ok && err == nil
}

func phrasesSuite(_ context.Context, r *run) error {
	phrases, err := dataRows[phrase](r, "phrases.jsonl")
	if err != nil {
		return err
	}
	var right, refused, otherwise float64
	for _, p := range phrases {
		switch got, want, ok := p.read(language.English()); {
		case !ok:
			refused++
		case got == want:
			right++
		default:
			otherwise++
			cli.Note("%q is read as %s, and labelled %s", p.Text, got, want)
		}
	}
	r.report(measure{Name: fmt.Sprintf("read as labelled, of %d", len(phrases)), Value: right}.atLeast(380))
	r.report(measure{Name: "refused", Value: refused})
	r.report(measure{Name: "read otherwise", Value: otherwise})
	return nil
}
