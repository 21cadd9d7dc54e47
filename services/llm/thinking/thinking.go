// Package thinking keeps a reasoning model's think blocks out of its answer.
package thinking

import "strings"

// The tags around a block, and what a model that has opened one is given to leave it empty.
const (
	Open    = "<think>"
	Close   = "</think>"
	Nothing = "\n\n" + Close + "\n\n"
)

// Filter passes on a text that comes in pieces, without its think blocks and the white space after them.
// A block that is never closed takes the rest of the text.
type Filter struct {
	Emit func(string) error

	held             string // an end that may yet become a tag
	inside, trimming bool
}

// Write takes the next piece.
func (f *Filter) Write(piece string) error {
	var shown strings.Builder
	text := f.held + piece
	for f.held = ""; text != ""; {
		switch {
		case strings.HasPrefix(text, Open):
			f.inside, text = true, text[len(Open):]
		case strings.HasPrefix(text, Close):
			f.inside, f.trimming, text = false, true, text[len(Close):]
		case strings.HasPrefix(Open, text) || strings.HasPrefix(Close, text):
			f.held, text = text, ""
		case f.inside || f.trimming && strings.TrimSpace(text[:1]) == "":
			text = text[1:]
		default:
			shown.WriteByte(text[0])
			f.trimming, text = false, text[1:]
		}
	}
	if shown.Len() == 0 {
		return nil
	}
	return f.Emit(shown.String())
}

// Flush ends the text.
func (f *Filter) Flush() error {
	if f.inside || f.held == "" {
		return nil
	}
	return f.Emit(f.held)
}
