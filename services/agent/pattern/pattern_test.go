package pattern

import (
	"strings"
	"testing"

	"pipit/services/agent/slots"
	"pipit/services/language/words"
)

// slotNamed gives a parameter the kind of slot that it is named after.
func slotNamed(param string) *slots.Slot {
	if param == slots.Choice {
		return nil
	}
	return slots.For(words.English(), param, nil)
}

func FuzzPattern(f *testing.F) {
	for _, seed := range [][2]string{
		{"(set|start) [a] timer [for {duration}]", "set a timer for an hour and a half"},
		{"text {contact} [that] {text}", `text Dr. O'Neil-Smith "I'm late"`},
		{"what is {expression} {switch=true}", "what's 2x^2 + 3?"},
		{"[[a|]|b] ({when}|{place}) {number}", "a next Friday 235"},
		{"({text}", "("}, {"{}", ""}, {"a}b{", "a b"}, {"{unit=}", "5km"},
	} {
		f.Add(seed[0], seed[1])
	}
	f.Fuzz(func(t *testing.T, template, request string) {
		p, err := Compile(words.English(), template, slotNamed)
		if err != nil || len(request) > 200 {
			return
		}
		sentence := words.English().Split(request)
		match, ok := p.Match(sentence)
		read := 0
		for _, value := range match.Values {
			if !ok || value.From < read || value.To < value.From || value.To > len(sentence.Words) {
				t.Fatalf("the values %+v are not in order among %d words", match.Values, len(sentence.Words))
			}
			read = value.To
		}
		// A recogniser's grammar must hold whatever a pattern can begin with.
		phrases := " " + strings.Join(p.Phrases(func(*slots.Slot) []string { return nil }), " ") + " "
		for _, first := range p.FirstWords() {
			if !strings.Contains(phrases, " "+first+" ") {
				t.Fatalf("%q is in no phrase", first)
			}
		}
	})
}

func TestAFigureMayBeSaidInWords(t *testing.T) {
	p := MustCompile(words.English(), "open bay 21 now")
	for request, fits := range map[string]bool{"open bay 21 now": true, "open bay twenty-one now": true, "open bay twenty now": false, "open bay one now": false} {
		if p.Covers(words.English().Split(request)) != fits {
			t.Errorf("%q should fit: %v", request, fits)
		}
	}
}

func TestLimits(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("(", depth) + "a" + strings.Repeat(")", depth) }
	for template, fits := range map[string]bool{
		nested(deepestNesting): true, nested(deepestNesting + 1): false,
		strings.Repeat("a", longestPattern): true, strings.Repeat("a", longestPattern+1): false,
	} {
		if _, err := Compile(words.English(), template, nil); (err == nil) != fits {
			t.Errorf("%.40s, of %d bytes: %v", template, len(template), err)
		}
	}
}

func TestTwoTextsInTheLongestRequest(t *testing.T) {
	p, err := Compile(words.English(), "mail about {text} [saying] {text}", slotNamed)
	if err != nil {
		t.Fatal(err)
	}
	body := strings.Repeat("la ", 2700) + "bye"
	if match, ok := p.Match(words.English().Split("mail about the trip saying " + body)); !ok || match.Values[0].Value != "the trip" || match.Values[1].Value != body {
		t.Errorf("it gives %.200v", match.Values)
	}
}

// Each of these has more ways to match than could ever be tried one by one.
func TestAmbiguityDoesNotExplode(t *testing.T) {
	for _, template := range []string{strings.Repeat("[a|]", 500) + "b", strings.Repeat("([]|[])", 500) + "b", strings.Repeat("{text} ", 20) + "b"} {
		p, err := Compile(words.English(), template, slotNamed)
		if err != nil {
			t.Fatal(err)
		}
		if p.Covers(words.English().Split(strings.Repeat("a ", 100))) || !p.Covers(words.English().Split(strings.Repeat("a ", strings.Count(template, "{"))+"b")) {
			t.Errorf("%.40s matches wrongly", template)
		}
		p.FirstWords()
	}
}
