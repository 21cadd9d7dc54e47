// Package spoken words values as a person would say them.
package spoken

import (
	"fmt"
	"io/fs"
	"strings"
	"sync"

	"pipit/services/language/lexicon"
)

// Writer words values in one language.
type Writer struct {
	tables func() tables
}

type tables struct {
	formats map[string]string
	plurals []lexicon.Row
}

// NewWriter loads wording.txt when it is first needed.
func NewWriter(files fs.FS) *Writer {
	return &Writer{sync.OnceValue(func() tables {
		t := tables{formats: map[string]string{}}
		for row := range lexicon.Rows(files, "wording.txt") {
			if row.Section == "plurals" {
				t.plurals = append(t.plurals, row)
			} else {
				t.formats[row.Meaning] = strings.Join(row.Ways, ", ")
			}
		}
		return t
	})}
}

func (w *Writer) format(key string) string { return w.tables().formats[key] }

// Plural gives "timers" or "entries".
func (w *Writer) Plural(noun string) string {
	for _, row := range w.tables().plurals {
		if stem, fits := strings.CutSuffix(noun, row.Meaning); fits || row.Meaning == "-" {
			return stem + row.Ways[0]
		}
	}
	return noun
}

// Count gives "1 timer" or "2 timers".
func (w *Writer) Count(n int, noun string) string {
	if n != 1 {
		noun = w.Plural(noun)
	}
	return fmt.Sprintf(w.format("count"), n, noun)
}

// List gives "a, b or c".
func (*Writer) List(items []string, conjunction string) string {
	last := len(items) - 1
	if last < 1 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:last], ", ") + " " + conjunction + " " + items[last]
}

// Sentence makes an error's text fit to be a reply.
func (*Writer) Sentence(text string) string {
	first, _, _ := strings.Cut(text, " ")
	// A command's or a file's name keeps its spelling.
	if first != "" && first[0] >= 'a' && first[0] <= 'z' && !strings.ContainsAny(first, "-_./") {
		text = strings.ToUpper(text[:1]) + text[1:]
	}
	if strings.TrimRight(text, ".?!") == text {
		text += "."
	}
	return text
}
