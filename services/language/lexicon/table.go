package lexicon

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"
)

// Table looks up the rows of one file, which it reads when it is first needed. Meanings are unique within the file.
type Table struct{ ways func() map[string][]string }

// NewTable is for a package that keeps a few words of its own.
func NewTable(files fs.FS, name string) Table {
	return Table{sync.OnceValue(func() map[string][]string {
		ways := map[string][]string{}
		for row := range Rows(files, name) {
			ways[row.Meaning] = append(ways[row.Meaning], row.Ways...)
		}
		return ways
	})}
}

// Ways gives the ways of saying a meaning, which may take several lines.
func (t Table) Ways(meaning string) []string { return t.ways()[meaning] }

// Means reports whether some words, joined by spaces, are a way of saying a meaning.
func (t Table) Means(meaning string, words ...string) bool {
	return slices.Contains(t.Ways(meaning), strings.Join(words, " "))
}

// Say fills in a row that is a format, as fmt.Sprintf does.
func (t Table) Say(meaning string, values ...any) string {
	return fmt.Sprintf(strings.Join(t.Ways(meaning), ", "), values...)
}
