package ear

import (
	"slices"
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
	} {
		reading := r.guess(t.Context(), c.heard[0])
		reading.Alternatives = slices.Clone(c.heard[1:])
		if got := r.recover(t.Context(), reading, &sttv1.Hypothesis{}, nil).Text; got != c.want {
			t.Errorf("%q became %q", c.heard, got)
		}
	}
}
