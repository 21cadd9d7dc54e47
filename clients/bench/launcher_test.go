package bench

import (
	"testing"

	"pipit/clients/testbed"
)

func TestRandomKillsLoseAndRepeatNothing(t *testing.T) {
	p := testbed.New(t, "offline = true")
	box, err := newSandbox(p.Session, p.Bin, p.Env)
	if err != nil {
		t.Fatal(err)
	}
	g, err := newRig(box)
	if err != nil {
		t.Fatal(err)
	}
	d, err := g.chaos(t.Context(), 1, 40, [][]string{{"ask", "what time is it"}, {"tool", "call", "set_timer", `{"seconds": 7200}`}})
	if err != nil {
		t.Fatal(err)
	}
	if d.hung.Load()+int32(d.messages.repeated+d.messages.unconfirmed+d.orphans) > 0 || d.descriptors > 0 || d.messages.sent == 0 || d.launcherKills == 0 {
		t.Errorf("got %+v", d)
	}
	for place, said := range d.messages.places {
		if said.contradicted != nil || said.claims == [3]int{} {
			t.Errorf("in %s: %+v", place, said)
		}
	}
}
