package thinking

import (
	"testing"

	"pgregory.net/rapid"
)

func TestBlocksAreLeftOutHoweverTheTextIsCut(t *testing.T) {
	for text, want := range map[string]string{
		"<think>\nThey want a bird.\n</think>\n\nA pipit.": "A pipit.",
		"One <think>hm</think> two <think>so</think>three": "One two three",
		"Well. <think>This never ends </thi":               "Well. ",
		"</think>\nCafé, 2 < 3, <thin> and <":              "Café, 2 < 3, <thin> and <",
	} {
		rapid.Check(t, func(t *rapid.T) {
			var got string
			filter := Filter{Emit: func(piece string) error {
				got += piece
				return nil
			}}
			for rest := []rune(text); len(rest) > 0; {
				length := rapid.IntRange(1, len(rest)).Draw(t, "length")
				_ = filter.Write(string(rest[:length]))
				rest = rest[length:]
			}
			if err := filter.Flush(); err != nil || got != want {
				t.Fatalf("%q came out as %q (%v)", text, got, err)
			}
		})
	}
}
