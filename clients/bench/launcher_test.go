package bench

import (
	"testing"

	"pipit/clients/testbed"
)

func TestRandomKillsLoseAndRepeatNothing(t *testing.T) {
	p := testbed.New(t, "")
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
	if d.hung.Load()+int32(d.lost+d.repeated+d.orphans) > 0 || d.descriptors > 0 || d.acknowledged == 0 || d.launcherKills == 0 {
		t.Errorf("got %+v", d)
	}
}
