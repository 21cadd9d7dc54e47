package tts

import (
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestDividingATextLosesOnlySpaces(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.SampledFrom([]rune("ab ,ˈɪ猫"))).Draw(t, "text")
		longest := rapid.IntRange(8, 40).Draw(t, "longest")
		pieces := divide(text, longest)
		for _, piece := range pieces {
			if len(piece) > longest || !utf8.ValidString(piece) {
				t.Fatalf("a piece is %q", piece)
			}
		}
		if got, want := strings.ReplaceAll(strings.Join(pieces, ""), " ", ""), strings.ReplaceAll(text, " ", ""); got != want {
			t.Fatalf("got %q", pieces)
		}
	})
}

func TestPhonemesGetTheirPunctuationBack(t *testing.T) {
	for _, c := range []struct{ written, words, want string }{
		{"jˈɛs\n", "Yes", "jˈɛs."},
		{"nˈoʊ\n wˈaɪ\n", `No, "why?"`, "nˈoʊ, wˈaɪ?"},
		{"(ko)sʌul(en-us)\n", "서울!", "sʌul!"},
		{"\n", "…", ""},
	} {
		if got := punctuate(c.written, c.words); got != c.want {
			t.Errorf("%s: got %q", c.words, got)
		}
	}
}
