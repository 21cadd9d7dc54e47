package passage

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func texts(text string) (all []string) {
	for _, s := range Sentences(text) {
		all = append(all, s.Text)
	}
	return all
}

func TestSentencesAsPeopleSaveThem(t *testing.T) {
	want := []string{"Notes", "Dr. Reyes measured the tide at 2.5 m on the first morning of the trip to Cape Town.", "It was cold!"}
	for name, text := range map[string]string{
		"plain":        "Notes\n\nDr. Reyes measured the tide at 2.5 m on the first morning of the trip to Cape Town. It was cold!",
		"Windows":      "Notes\r\n\r\nDr. Reyes measured the tide at 2.5 m on the first morning of the trip to Cape Town.\r\nIt was cold!\r\n",
		"hard-wrapped": "Notes\nDr. Reyes measured the tide at 2.5 m on the first morning of the trip to\nCape Town.  It was\ncold!\n",
	} {
		if got := texts(text); !slices.Equal(got, want) {
			t.Errorf("%s: %q", name, got)
		}
	}
}

func TestNothingIsLostOrTooLong(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"word", "Ünï", "日本語", " ", " ", " ", ". ", "\n", "\r\n\r\n", ", ", "Mr. ", "- ", strings.Repeat("é", 300), "\u00a0"}
	bare := func(text string) string { return strings.Join(strings.Fields(text), "") }
	for range 300 {
		var text, covered strings.Builder
		for range random.IntN(200) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		sentences := Sentences(text.String())
		for _, s := range sentences {
			if covered.WriteString(s.Text); bare(text.String()[s.Start:s.End]) != bare(s.Text) || s.Size() > longestSentence {
				t.Fatalf("%+v is not its span of %q, or is too long", s, text.String())
			}
		}
		if bare(covered.String()) != bare(text.String()) {
			t.Fatalf("the sentences of %q lose something", text.String())
		}
		count := 1 + random.IntN(9)
		for _, passages := range [][]Passage{Divide(sentences, count), Pack(sentences, 500)} {
			next := 0
			for _, p := range passages {
				if p.From != next || p.To <= p.From {
					t.Fatalf("%v do not follow on", passages)
				}
				next = p.To
			}
			if next != len(sentences) || len(Divide(sentences, count)) > count {
				t.Fatalf("%v do not cover %d sentences in %d", passages, len(sentences), count)
			}
		}
	}
}
