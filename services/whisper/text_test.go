package whisper

import (
	"math"
	"slices"
	"strings"
	"testing"
)

func TestOnlyALoopIsCut(t *testing.T) {
	for said, want := range map[string]int{
		"no no no no":                0,
		"5 5 5 5 5 5 5":              0,
		"call me . call me .":        0,
		"a b c d a b c d":            0,
		"x abcd abcd abcd abcd":      0,
		"x a b c d a b c d a b c d":  8,
		"so a a a a a a a a a a a a": 11,
		"so a b a b a b a b a b a b": 10,

		"x a b c d a b c d a b c d a b c d a b": 14,
		"x a b c d a b c d a b c d and more":    0,
	} {
		var tokens []int32
		words := strings.Fields(said)
		for _, word := range words {
			tokens = append(tokens, int32(slices.Index(words, word)))
		}
		if got := loopedTokens(tokens); got != want {
			t.Errorf("%d tokens of %q are cut", got, said)
		}
	}
}

func TestWhatSubtitlesAddIsLeftOut(t *testing.T) {
	for written, want := range map[string]string{
		" [|BL|ANK|_|AUDIO|]":                    "",
		" (|water| running|)| Hello|,| Sam|.":    "Hello, Sam.",
		" -| It|'s| late|.| *|s|igh|s|*":         "It's late.",
		" >>| \"|Stop|\"| he| said":              "Stop he said",
		" ♪| la| la| ♪":                          "",
		" .":                                     "",
		" Call| (|555|)| 010|-|4|200":            "Call (555) 010-4200",
		" What| is| 2| *| 3| -| 1|?":             "What is 2 * 3 - 1?",
		" Ask| Zo|\xc3|\xab| (|the| door| bangs": "Ask Zoë",
	} {
		var pieces []word
		for piece := range strings.SplitSeq(written, "|") {
			pieces = append(pieces, word{piece, 1})
		}
		var texts []string
		for _, w := range wordsOf(pieces) {
			texts = append(texts, w.text)
		}
		if got := strings.Join(texts, " "); got != want {
			t.Errorf("%q became %q", written, got)
		}
	}
}

func TestAWindowAlwaysStandsForThirtySeconds(t *testing.T) {
	for frames := 1; frames <= windowFrames; frames++ {
		places, weights := window(frames)
		total := 0.0
		for _, weight := range weights {
			total += float64(weight)
		}
		inOrder := slices.IsSorted(places) && len(slices.Compact(slices.Clone(places))) == len(places)
		if math.Abs(total-windowFrames) > 0.01 || !inOrder || places[frames-1] != int32(frames-1) || places[len(places)-1] != windowFrames-1 {
			t.Fatalf("%d frames weigh %v, at %v", frames, total, places)
		}
	}
}
