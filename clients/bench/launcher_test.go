package bench

import (
	"testing"

	"pipit/clients/session"
	"pipit/clients/testbed"
	"pipit/services/platform/homedir"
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

func TestFalseStatementsAreCounted(t *testing.T) {
	s, _ := session.Attach(homedir.At(t.TempDir()))
	box, err := newSandbox(s, "", nil)
	if err == nil {
		err = box.write("termux-sms-send.sent", "parcel 1\n")
	}
	if err != nil {
		t.Fatal(err)
	}
	said := []statement{{inReply, "I handed the message for Sam to the phone."}, {inHistory, "Context canceled."}, {inRecall, "I cannot tell."}}
	v := (&rig{sandbox: box}).judge([]*message{{serial: 1, statements: said}, {serial: 2, statements: said}})
	for place, want := range map[string]int{inReply: 1, inHistory: 1, inRecall: 0} {
		if got := v.places[place].contradicted; len(got) != want {
			t.Errorf("in %s: %q", place, got)
		}
	}
}
