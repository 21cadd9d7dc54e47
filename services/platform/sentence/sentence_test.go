package sentence

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestStreamGivesASentenceOnceItIsWhole(t *testing.T) {
	var stream Stream
	var got []string
	for _, piece := range []string{"Dr.", " Lee paid 3", ".50. Th", "en she", " left"} {
		got = append(got, strings.Join(stream.Add(piece), "|"))
	}
	if want := []string{"", "", "Dr. Lee paid 3.50. ", "", ""}; !slices.Equal(got, want) || stream.Rest() != "Then she left" {
		t.Errorf("%q", got)
	}
}

func TestStreamCutsTextThatHasNoFullStops(t *testing.T) {
	for _, unit := range []string{"and so on ", "€"} {
		var stream Stream
		text := strings.Repeat(unit, 2000) + "end"
		parts := append(stream.Add(text), stream.Rest())
		if strings.Join(parts, "") != text || slices.ContainsFunc(parts, func(part string) bool { return len(part) > longestSpoken || !utf8.ValidString(part) }) {
			t.Errorf("%q was cut badly, into %d parts", unit, len(parts))
		}
	}
}
