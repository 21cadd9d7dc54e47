package ear

import (
	"strings"
	"testing"

	"pipit/clients/testbed"
	sttv1 "pipit/proto/pipit/stt/v1"
)

func TestSmallWordsAreMendedOnlyWhereTheRestVouchesForACommand(t *testing.T) {
	p := testbed.New(t, "")
	p.Must("up")
	r := reader{session: p.Session, names: []string{"sam"}}
	for _, c := range []struct {
		heard []string // the likeliest first
		want  string
	}{
		{[]string{"and apples to my shopping list"}, "add apples to my shopping list"},
		{[]string{"council timer"}, "cancel timer"},
		{[]string{"all sam"}, "call sam"},
		{[]string{"all right"}, "all right"},
		{[]string{"paul mccartney"}, "paul mccartney"},
		{[]string{"set a timer for five minutes and"}, "set a timer for five minutes and"},
		{[]string{"text some that i am late", "text sam that i am late"}, "text sam that i am late"},
		{[]string{"text sam that the two are red", "text sam that the to are read"}, "text sam that the two are red"},
		{[]string{"remind me to cook the rice that five", "remind me to cook the rice at five"}, "remind me to cook the rice at five"},
		{[]string{"cause the timer"}, "pause the timer"},
		{[]string{"cause"}, "cause"},
		{[]string{"what is to to the power of eight"}, "what is two to the power of eight"},
		{[]string{"what is for over to"}, "what is four over two"},
		{[]string{"what is three point one four times too"}, "what is three point one four times two"},
		{[]string{"convert ten ounces two grams"}, "convert ten ounces to grams"},
		{[]string{"convert to pints two cups"}, "convert two pints to cups"},
		{[]string{"convert three pints to leaders"}, "convert three pints to liters"},
		{[]string{"how many feet are and eight meters"}, "how many feet are in eight meters"},
		{[]string{"convert for miles to feet"}, "convert four miles to feet"},
		{[]string{"set an alarm for for thirty pm"}, "set an alarm for four thirty pm"},
		{[]string{"set an alarm for"}, "set an alarm for"},
		{[]string{"what is twenty to"}, "what is twenty to"},
		{[]string{"text sam that i am there at to"}, "text sam that i am there at two"},
		{[]string{"text sam that the leaders are in too"}, "text sam that the leaders are in too"},
		{[]string{"text sam that it is for two people"}, "text sam that it is for two people"},
		{[]string{"remind me what to look for tomorrow"}, "remind me what to look for tomorrow"},
		{[]string{"remind me to book a table for two"}, "remind me to book a table for two"},
		{[]string{"add two eggs to my shopping list"}, "add two eggs to my shopping list"},
		{[]string{"set an alarm for ten to seven"}, "set an alarm for ten to seven"},
		{[]string{"call five five five oh one for to"}, "call 5550142"},
		{[]string{"send a text to double five five o one to three for dinner"}, "send a text to 5550123 for dinner"},
		{[]string{"what is three point one four one five nine two times two"}, "what is three point one four one five nine two times two"},
		{[]string{"wake me at six oh five"}, "wake me at six oh five"},
		{[]string{"remind me to come over too", "remind me to come over two"}, "remind me to come over too"},
		{[]string{"remind me tomorrow to plug it in too", "remind me tomorrow to plug it in two"}, "remind me tomorrow to plug it in too"},
		{[]string{"called five five five oh one four two"}, "call 5550142"},
		{[]string{"wake me up to thirty"}, "wake me up two thirty"},
		{[]string{"what is the derivative of to axe", "what is the derivative of two x"}, "what is the derivative of two x"},
		{[]string{"i ate too much"}, "i ate too much"},
	} {
		free := hypotheses(c.heard...)
		if got := r.recover(t.Context(), r.read(t.Context(), free), free[0], nil).Text; got != c.want {
			t.Errorf("%q became %q", c.heard, got)
		}
	}
}

func TestTheGrammarLosesNoNumber(t *testing.T) {
	p := testbed.New(t, "")
	p.Must("up")
	r, grammar := reader{session: p.Session}, hypotheses("what is ten plus ten")
	for heard, want := range map[string]string{"whatever ten blast ten": textOf(grammar[0]), "whatever nineteen blast ten": "whatever nineteen blast ten"} {
		free := hypotheses(heard)
		if got := r.recover(t.Context(), r.read(t.Context(), free), free[0], grammar).Text; got != want {
			t.Errorf("%q became %q", heard, got)
		}
	}
}

// hypotheses gives texts as heard, each in a second, and all with the same score.
func hypotheses(texts ...string) (all []*sttv1.Hypothesis) {
	for _, text := range texts {
		words, hypothesis := strings.Fields(text), &sttv1.Hypothesis{}
		for i, word := range words {
			hypothesis.Words = append(hypothesis.Words, &sttv1.Word{Text: word, Start: float64(i) / float64(len(words)), End: float64(i+1) / float64(len(words))})
		}
		all = append(all, hypothesis)
	}
	return all
}
