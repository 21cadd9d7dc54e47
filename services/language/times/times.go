// Package times reads times and dates as people type them and as Vosk writes them: "quarter to
// seven", "the Friday after next", "235pm", "Easter Monday", "every weekday after lunch".
//
// The ways of saying them are a grammar in a language's times.txt. It records facts for package
// when, which resolves them against the calendar.
package times

import (
	"io/fs"
	"slices"
	"strings"
	"sync"
	"time"

	"pipit/services/language/lexicon"
	"pipit/services/language/quantity"
	"pipit/services/platform/when"
)

// No time takes more to say; the limits keep a failing search short.
const (
	mostBytes = 200
	mostWords = 24
)

// ignored is the meaning, in spellings.txt, of an ending that changes nothing.
const ignored = "-"

// Reader reads the times of one language.
type Reader struct {
	numbers   *quantity.Reader
	grammar   func() *grammar
	spellings func() map[string]string
}

// NewReader loads times.txt and spellings.txt when they are first needed.
func NewReader(files fs.FS, numbers *quantity.Reader) *Reader {
	return &Reader{
		numbers: numbers,
		grammar: sync.OnceValue(func() *grammar { return compile(lexicon.Text(files, "times.txt")) }),
		spellings: sync.OnceValue(func() map[string]string {
			usual := map[string]string{}
			for row := range lexicon.Rows(files, "spellings.txt") {
				for _, variant := range row.Ways {
					usual[variant] = row.Meaning
				}
			}
			return usual
		}),
	}
}

func (r *Reader) matcher(words []word) matcher {
	m := matcher{numbers: r.numbers, words: words, texts: make([]string, len(words))}
	for i, w := range words {
		m.texts[i] = w.text
	}
	return m
}

func (r *Reader) matches(m *matcher, rule string) bool {
	return m.match([]item{{kind: choice, rule: r.grammar().rules[rule]}}, nil, 0)
}

func isUnknown(w word) bool { return w.bits == 0 }

// ReadTime takes all of the text or none of it.
func (r *Reader) ReadTime(text string) (when.When, bool) { return r.read(text, "time") }

// ReadEventTime is ReadTime for something that lasts, of which "10 to 11" gives the start and the end.
func (r *Reader) ReadEventTime(text string) (when.When, bool) { return r.read(text, "diary time") }

func (r *Reader) read(text, rule string) (when.When, bool) {
	if len(text) > mostBytes {
		return when.When{}, false
	}
	if strings.Count(text, ":") > 1 {
		if instant, err := time.Parse(time.RFC3339, strings.ToUpper(strings.TrimSpace(text))); err == nil {
			return when.At(instant), true
		}
	}
	words := r.split(text)
	if len(words) > mostWords || slices.ContainsFunc(words, isUnknown) {
		return when.When{}, false
	}
	m := r.matcher(words)
	ok := r.matches(&m, rule)
	return m.result, ok
}

// ReadYear reads "1984", "nineteen eighty four" and "two thousand and six".
func (r *Reader) ReadYear(text string) (int, bool) {
	words := r.split(text[:min(len(text), mostBytes)])
	m := r.matcher(words)
	ok := r.matches(&m, "year")
	return m.value, ok
}

// UnreadInTime names the word at which a text stops being a time: one that no time has, or else one that is out of place.
// It gives nothing for a time, for one that ends too soon, and for one whose parts contradict each other.
func (r *Reader) UnreadInTime(text string) string {
	if _, ok := r.ReadTime(text); ok || len(text) > mostBytes {
		return ""
	}
	words := r.split(text)
	if at := slices.IndexFunc(words, isUnknown); at >= 0 {
		return words[at].written
	}
	m := r.matcher(words[:min(len(words), mostWords)])
	if r.matches(&m, "time"); m.furthest < len(words) {
		return words[m.furthest].written
	}
	return ""
}

// CutTime takes a time off the end or the start of a text, or both: "call Sam at five" gives "call Sam" and "at five".
func (r *Reader) CutTime(text string) (rest, said string) {
	fields := strings.Fields(text)
	sure := func(parts ...[]string) bool {
		w, ok := r.ReadTime(strings.Join(slices.Concat(parts...), " "))
		return ok && !w.Bare
	}
	end := max(1, len(fields)-mostWords)
	for end < len(fields) && !sure(fields[end:]) {
		end++
	}
	if end > len(fields) {
		return text, ""
	}
	start := min(end-1, mostWords)
	for start > 0 && (!sure(fields[:start]) || !sure(fields[:start], fields[end:])) {
		start--
	}
	if start == 0 && end == len(fields) {
		return text, ""
	}
	return strings.Trim(strings.Join(fields[start:end], " "), ", "), strings.Join(slices.Concat(fields[:start], fields[end:]), " ")
}

// SaysWhen reports whether a time that ends a reminder says when it is due, given any time that was said earlier.
// If not, it is part of what the reminder is about: "buy a card for Christmas", "on Monday, ask about the match on Thursday".
func (r *Reader) SaysWhen(earlier, last string) bool {
	own, isTime := r.ReadTime(last)
	before, _ := r.ReadTime(earlier)
	if _, joins := r.ReadTime(earlier + " " + last); !joins || !isTime || own.Bare {
		return false
	}
	is := func(rule string, prefix bool) bool {
		m := r.matcher(r.split(last))
		m.prefix = prefix
		return r.matches(&m, rule)
	}
	return !is("subject", false) && (earlier == "" || !is("purpose", true)) && (!before.HasClock() || !is("routine", false))
}
