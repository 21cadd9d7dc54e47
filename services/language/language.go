// Package language reads values from words, and puts values into words.
//
// A reader takes all that it is given or nothing, so no word is ever dropped. Those that take a
// list of words want them in lower case, without the punctuation around them.
package language

import (
	"errors"
	"time"

	"pipit/services/language/aloud"
	"pipit/services/language/mathwords"
	"pipit/services/language/quantity"
	"pipit/services/language/spoken"
	"pipit/services/language/times"
	"pipit/services/platform/when"
)

// Language is one language's ways of saying values.
type Language struct{}

// English is the one language so far.
func English() *Language { return &Language{} }

func (*Language) ReadNumber(said []string) (float64, bool)   { return quantity.Number(said) }
func (*Language) ReadOrdinal(said []string) (int, bool)      { return quantity.Ordinal(said) }
func (*Language) ReadDuration(said []string) (float64, bool) { return quantity.Duration(said) }

func (*Language) ReadTime(text string) (when.When, bool)  { return times.Parse(text) }
func (*Language) CutTime(text string) (rest, said string) { return when.Cut(text) }
func (*Language) SaysWhen(earlier, last string) bool      { return times.SaysWhen(earlier, last) }

func (*Language) TokenizeSum(text string) ([]mathwords.Token, error) { return mathwords.Tokenize(text) }
func (*Language) IsExpression(text string) bool                      { return mathwords.IsExpression(text) }
func (*Language) IsCalculation(text string) bool                     { return mathwords.IsCalculation(text) }

// UnreadInSum names the first word that is not mathematics, if there is one.
func (*Language) UnreadInSum(text string) string {
	_, err := mathwords.Tokenize(text)
	if unknown, ok := errors.AsType[*mathwords.UnknownError](err); ok {
		return unknown.Text
	}
	return ""
}

func (*Language) Duration(d time.Duration) string         { return spoken.Duration(d) }
func (*Language) Roughly(d time.Duration) string          { return spoken.Roughly(d) }
func (*Language) Length(d time.Duration) string           { return spoken.Length(d) }
func (*Language) Count(n int, noun string) string         { return spoken.Count(n, noun) }
func (*Language) List(items []string, link string) string { return spoken.List(items, link) }
func (*Language) Sentence(text string) string             { return spoken.Sentence(text) }
func (*Language) Clock(t time.Time) string                { return spoken.Clock(t) }
func (*Language) Day(t, now time.Time) string             { return spoken.Day(t, now) }
func (*Language) Moment(t, now time.Time) string          { return spoken.Moment(t, now) }
func (*Language) Repeat(r when.Repeat) string             { return spoken.Repeat(r) }

func (*Language) Aloud(text string) string { return aloud.Say(text) }
func (*Language) PrepareAloud()            { aloud.Prepare() }
