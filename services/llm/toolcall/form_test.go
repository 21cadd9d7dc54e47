package toolcall

import (
	"errors"
	"strings"
	"testing"

	"pgregory.net/rapid"

	llmv1 "pipit/proto/pipit/llm/v1"
)

func testForm(t *testing.T) *Form {
	form, err := New([]*llmv1.Action{
		{
			Name: "send_sms", Quoted: []string{"to", "body"},
			ParamsSchema: `{"type":"object","required":["to","body"],"properties":{"to":{"type":"string"},"body":{"type":"string"}}}`,
			Samples:      []*llmv1.Sample{{Request: "tell dad hello", ParamsJson: `{"body":"hello","to":"dad"}`}},
		},
		{Name: "sms", ParamsSchema: `{"type":"object","properties":{"note":{"type":["null","string"],"maxLength":6}}}`},
		{Name: "mixed", ParamsSchema: `{"type":"object","required":["on"],"additionalProperties":false,"properties":{"on":{"type":"boolean"},
			"level":{"type":"integer","minimum":0,"maximum":100},"mode":{"enum":["low","low power"]},"odd":{"enum":["a | b",2]},
			"tags":{"type":"array","maxItems":2,"items":{"type":"string","maxLength":3}}}}`},
		{Name: "chat"},
	})
	if err != nil {
		t.Fatal(err)
	}
	return form
}

func TestAnswersBecomeJSON(t *testing.T) {
	form := testForm(t)
	const request = "Text Zoë's boss: \"a|b, at 5?\""
	rule, _ := form.Rule(request, nil)
	for answer, want := range map[string]string{
		" chat\n":                           "chat {}",
		" sms\n":                            "sms {}",
		" sms | hi\n":                       `sms {"note":"hi"}`,
		" sms send | Zoë | a¦b, at 5\n":     `send_sms {"body":"a|b, at 5","to":"Zoë"}`,
		" sms send | Zoë's boss | at\n":     `send_sms {"body":"at","to":"Zoë's boss"}`,
		" sms send | Zoe | at\n":            "",
		" sms send | boss | at 5 o'clock\n": "",
		" mixed | true | level: 101\n":      "",
		` mixed | false | level: 7 | mode: low power | odd: "a | b" | tags: [" | "]` + "\n": `mixed {"level":7,"mode":"low power","odd":"a | b","on":false,"tags":[" | "]}`,
	} {
		got := ""
		if state := rule.Start().Walk(answer); state != nil && state.Complete {
			call, err := form.Parse(request, answer)
			if got = call.Action + " " + call.Params; err != nil {
				t.Error(err)
			}
		}
		if got != want {
			t.Errorf("%q gave %s, want %s", answer, got, want)
		}
	}
}

func TestEveryAllowedAnswerIsAValidCall(t *testing.T) {
	form := testForm(t)
	rapid.Check(t, func(t *rapid.T) {
		request := rapid.StringOfN(rapid.RuneFrom([]rune("ab é'’s|¦.,\"(\n\t")), 0, 20, -1).Draw(t, "request")
		rule, err := form.Rule(request, nil)
		if err != nil {
			t.Fatal(err)
		}
		var answer []byte
		for state := rule.Start(); !state.Complete; {
			b := rapid.Byte().Draw(t, "byte") * 37
			for state.Step(b) == nil {
				b++
			}
			answer, state = append(answer, b), state.Step(b)
		}
		if _, err := form.Parse(request, string(answer)); err != nil {
			t.Fatal(err)
		}
	})
}

func TestSamplesAreShownAsTheyWouldBeAnswered(t *testing.T) {
	if _, answered := testForm(t).Prompt(1); answered != Ask("tell dad hello")+" sms send | dad | hello\n" {
		t.Errorf("the sample is shown as %q", answered)
	}
}

func TestAShortlistNarrowsTheAnswers(t *testing.T) {
	rule, _ := testForm(t).Rule("hello", []string{"chat"})
	if forced, _ := rule.Start().Forced(100); forced != " chat\n" {
		t.Errorf("it forces %q", forced)
	}
	if _, err := testForm(t).Rule("hello", []string{"fly"}); err == nil || !strings.Contains(err.Error(), "fly") {
		t.Errorf("an unknown name gave %v", err)
	}
}

func TestTheActionsShareOneLimitOfValues(t *testing.T) {
	half := `{"type":"object","properties":{"a":{"anyOf":[{}` + strings.Repeat(",{}", 500) + "]}}}"
	if _, err := New([]*llmv1.Action{{Name: "one", ParamsSchema: half}, {Name: "two", ParamsSchema: half}}); err == nil || !strings.Contains(err.Error(), `"two"`) {
		t.Errorf("got %v", err)
	}
}

func TestAKeywordBeyondTheGrammarIsStillEnforced(t *testing.T) {
	form, err := New([]*llmv1.Action{{Name: "dial", ParamsSchema: `{"type":"object","properties":{"number":{"type":"string","pattern":"^[0-9]+$"}}}`}})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := form.Parse("", " dial | abc\n"); !errors.Is(err, ErrInvalid) {
		t.Errorf("a value against the pattern gave %v", err)
	}
}
