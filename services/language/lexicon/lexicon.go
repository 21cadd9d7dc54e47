// Package lexicon reads a language's tables of words. A file has sections, and each line of a
// section is a meaning, a colon, and the ways of saying it, parted by commas:
//
//	[cardinals]
//	40: forty, fourty
package lexicon

import (
	"io/fs"
	"iter"
	"strings"
)

// Row is one line of a table.
type Row struct {
	Section, Meaning string
	Ways             []string
}

// Text gives one of a language's files. They are embedded, so a missing one is a fault of the build.
func Text(files fs.FS, name string) string {
	text, err := fs.ReadFile(files, name)
	if err != nil {
		panic(err)
	}
	return string(text)
}

// Rows gives the lines of a file in order.
func Rows(files fs.FS, name string) iter.Seq[Row] {
	return func(yield func(Row) bool) {
		section := ""
		for line := range strings.Lines(Text(files, name)) {
			line = strings.TrimSpace(line)
			meaning, ways, isRow := strings.Cut(line, ": ")
			switch {
			case strings.HasPrefix(line, "#"):
			case strings.HasPrefix(line, "["):
				section = strings.Trim(line, "[]")
			case isRow && !yield(Row{section, meaning, strings.Split(ways, ", ")}):
				return
			}
		}
	}
}
