// Package language reads values from words, and puts values into words.
//
// A reader takes all that it is given or nothing, so no word is ever dropped. Those that take a
// list of words want them in lower case, without the punctuation around them.
//
// The words themselves are in a folder for each language. Each file is read when it is first
// needed, so a process pays only for what it uses.
package language

import (
	"embed"
	"io/fs"
	"sync"

	"pipit/services/language/aloud"
	"pipit/services/language/mathwords"
	"pipit/services/language/quantity"
	"pipit/services/language/spoken"
	"pipit/services/language/times"
)

//go:embed en
var folders embed.FS

// The parts of a Language, by names that differ.
type (
	numberReader = quantity.Reader
	timeReader   = times.Reader
	sumReader    = mathwords.Reader
)

// Language is one language's ways of saying values. Its methods are those of its parts.
type Language struct {
	*numberReader
	*timeReader
	*sumReader
	*spoken.Writer
	*aloud.Speaker
}

func load(code string) *Language {
	files, _ := fs.Sub(folders, code) // fails only for a malformed path
	numbers, writer := quantity.NewReader(files), spoken.NewWriter(files)
	return &Language{numbers, times.NewReader(files, numbers), mathwords.NewReader(files, numbers), writer, aloud.NewSpeaker(files, writer)}
}

var english = sync.OnceValue(func() *Language { return load("en") })

// English is the one language so far.
func English() *Language { return english() }
