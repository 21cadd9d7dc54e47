// Package sentence splits text where a speaker would pause.
package sentence

import (
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/sentences"
)

// Unicode's rules end a sentence after a title or an initial.
var abbreviation = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|[\s(])(?:Mr|Mrs|Ms|Dr|Prof|St|Mt|vs|[A-Z])\. +$`)
})

// Split gives the sentences of text. Joined, they are the text again.
func Split(text string) []string {
	var all []string
	start := 0
	for parts := sentences.FromString(text); parts.Next(); {
		if end := parts.End(); end == len(text) || !abbreviation().MatchString(text[max(start, end-16):end]) {
			all = append(all, text[start:end])
			start = end
		}
	}
	return all
}

// Stream splits text that arrives in pieces. The zero value is ready to use.
type Stream struct{ pending string }

// Text with no full stops, such as a transcript, is cut at a space before this many bytes.
const longestSpoken = 1000

// Add gives the sentences that are now known to be whole.
func (s *Stream) Add(piece string) (all []string) {
	for _, one := range Split(s.pending + piece) {
		for len(one) > longestSpoken {
			cut := strings.LastIndexByte(one[:longestSpoken], ' ') + 1
			if cut == 0 {
				for cut = longestSpoken; cut > longestSpoken-utf8.UTFMax && !utf8.RuneStart(one[cut]); {
					cut--
				}
			}
			all, one = append(all, one[:cut]), one[cut:]
		}
		all = append(all, one)
	}
	if len(all) == 0 {
		return nil
	}
	s.pending = all[len(all)-1]
	return all[:len(all)-1]
}

// Rest gives what is left when no more will come.
func (s *Stream) Rest() string {
	rest := strings.TrimSpace(s.pending)
	s.pending = ""
	return rest
}
