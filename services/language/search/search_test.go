package search

import (
	"slices"
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"
)

func TestFormsOfAWordMeet(t *testing.T) {
	for a, b := range map[string]string{"Who wrote the Café’s signs?": "written cafe sign", "Wi-Fi": "wifi", "three children": "3 child"} {
		if !slices.Equal(Terms(a), Terms(b)) || len(Terms(a)) == 0 {
			t.Errorf("%q is %q, and %q is %q", a, Terms(a), b, Terms(b))
		}
	}
}

func TestPassagesCoverTheTextAndTermsAreNeverOperators(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"Word ", "it ends. ", "\n", "\n\n", "- item: 1\n", `"*(é) `, strings.Repeat("long ", 120), "İ'ß"})
	rapid.Check(t, func(t *rapid.T) {
		text, covered := strings.Join(rapid.SliceOf(pieces).Draw(t, "text"), ""), 0
		for _, sentences := range Cut(text) {
			start, end := sentences[0].Start, sentences[len(sentences)-1].End
			if end <= covered || end-start > LongestPassage || strings.TrimSpace(text[min(covered, start):start]) != "" {
				t.Fatalf("a passage runs from %d to %d, after %d", start, end, covered)
			}
			covered = end
		}
		if strings.TrimSpace(text[covered:]) != "" {
			t.Fatalf("%q is left over", text[covered:])
		}
		if strings.ContainsFunc(strings.Join(Terms(text), ""), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
			t.Fatalf("the terms are %q", Terms(text))
		}
	})
}

func TestAPronounRefersBackOnlyWithoutItsNoun(t *testing.T) {
	for question, want := range map[string]string{
		"when was he born": "he", "who designed it?": "it", "what year did she die": "she", "how many people live there": "there", "how tall is it": "it",
		"when did Peru get its name": "", "how many moons are there": "", "who wrote Emma": "",
	} {
		if got := Parse(question).Pronoun(); got != want {
			t.Errorf("%s: got %q", question, got)
		}
	}
}

func TestASummaryMayOnlyShortenItsText(t *testing.T) {
	const mine, council, bridge = "The mine will pay the town 25% more from next spring.", "The council did not agree at first.", "The bridge may close if the river rises."
	for written, want := range map[string]string{
		"The mine will pay the town 25% more.":                              "",
		"Jo says that the mine pays more, but the council did not agree.":   "",
		"The town will pay the mine 25% more.":                              mine,
		"The mine will pay the town 25% less.":                              mine,
		"The council agreed at first.":                                      council,
		"The bridge will close.":                                            bridge,
		"The bridge may close.":                                             bridge,
		"The mine will pay more. The council will close the mine at first.": "The mine will pay more. " + council,
	} {
		if want == "" {
			want = written
		}
		if got, _ := Supported(written, mine+" "+council+" "+bridge, "Jo Bell"); got != want {
			t.Errorf("%s\n got %s\nwant %s", written, got, want)
		}
	}
}

func TestAFigureToActOnIsToldFromOneThatIsNot(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"how many can I take", "8"}: true, {"how much ibuprofen is in one", "200mg"}: true, {"what is a normal pulse", "60 to 100"}: true,
		{"how many died of the plague", "25 million"}: false, {"how many bones are in a foot", "26"}: false, {"what should I take", "aspirin"}: false,
	} {
		if Parse(pair[0]).GetsAdvice(pair[1]) != want {
			t.Errorf("%q: want %v", pair, want)
		}
	}
}
