package writer

import (
	"strings"
	"unicode/utf8"
)

// Output is a text being written, and how the writing went.
type Output struct {
	// Limit is the most tokens to write.
	Limit int
	// Emit, unless nil, is handed the text as it is written, in whole characters. It must not block.
	Emit func(string)

	Tokens    int
	Truncated bool

	text    strings.Builder
	emitted int
}

// Text is what has been written.
func (o *Output) Text() string { return o.text.String() }

// release emits the text up to a length, short of a character that is cut in two.
func (o *Output) release(length int) {
	whole := wholeCharacters(o.Text()[o.emitted:length])
	if o.emitted += len(whole); whole != "" && o.Emit != nil {
		o.Emit(strings.ToValidUTF8(whole, "\ufffd"))
	}
}

func wholeCharacters(text string) string {
	for i := len(text) - 1; i >= max(len(text)-utf8.UTFMax, 0); i-- {
		if utf8.RuneStart(text[i]) {
			if !utf8.FullRuneInString(text[i:]) {
				return text[:i]
			}
			break
		}
	}
	return text
}
