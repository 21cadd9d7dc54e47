package web_test

import (
	"slices"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	browserpage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"pipit/clients/testbed"
)

// front makes this the tab that is looked at, since a browser holds back the others.
func (b *tab) front() *tab {
	b.t.Helper()
	if _, err := chromedp.Call(b, browserpage.BringToFront, cdp.Empty{}); err != nil {
		b.t.Fatal(err)
	}
	return b
}

func TestEachTabConfirmsItsOwnReadBack(t *testing.T) {
	p := testbed.New(t, "offline = true")
	phone := p.OnPhone()
	first := openPage(t, p)
	first.ask("text Sam that one")
	first.await(".reply:has(.choices)", "one")

	second := openTab(t, first.address).front()
	second.await(".reply", "one") // in the history, which tabs share
	second.ask("yes")
	second.await(".reply.done", "nothing waiting")
	second.ask("text Sam that two")
	second.await(".reply:has(.choices)", "two")
	p.Must("ask", "yes")
	if sent := phone.Get("sent"); sent != "" {
		t.Fatalf("another client's yes sent %q", sent)
	}

	first.front().do(chromedp.Reload())
	first.await(".reply:last-child:has(.choices)", "one")
	first.ask("yes")
	first.await(".reply.done", "handed")
	second.front().click(".choices .primary")
	second.await(".reply.done", "handed")
	if sent := phone.Get("sent"); sent != "+15550100199: one\n+15550100199: two\n" {
		t.Errorf("the phone sent %q", sent)
	}
}

func TestAReloadWhileAMessageGoesOut(t *testing.T) {
	p := testbed.New(t, "offline = true\n[tools]\ntimeout = '3m'")
	phone := p.OnPhone()
	p.StandIn("termux-sms-send", `cat >"$PHONE/taken"; until [ -e "$PHONE/go" ]; do sleep 0.02; done`)
	page := openPage(t, p)
	page.ask("text Sam that I am late")
	page.click(".choices .primary")
	testbed.Eventually(t, "it is going out", func() bool { return phone.Get("taken") != "" })
	page.do(chromedp.Reload())
	page.await(".reply.pending", "still under way")
	phone.Set("go", "")
	page.await(".reply:last-child:not(.pending, .failed)", "handed the message for Sam")
	if buttons := page.texts(".choices"); len(buttons) > 0 {
		t.Errorf("it offers %q again", buttons)
	}
}

func TestAChoiceIsOneTap(t *testing.T) {
	p := testbed.New(t, "offline = true")
	p.OnPhone().Set("contacts", `[{"name":"Robin Ash","number":"+15550100111"},{"name":"Robin <b>Vale</b> of the Allotment Society Committee","number":"+15550100122"}]`)
	page := openPage(t, p)
	page.ask("call Robin")
	page.await(".choices", "Ash")
	page.do(chromedp.Reload())
	page.await(".choices", "Ash")
	if buttons := page.texts(".choices button"); !slices.Equal(buttons, []string{"Robin Ash (+15550100111)", "Robin <b>Vale</b> of the Allotment Society Committee (+15550100122)"}) {
		t.Errorf("the buttons are %q", buttons)
	}
	page.capture("choices")
	page.click(".choices button:last-child")
	page.await(".reply.needs_confirmation", "+15550100122")
}

func TestTheModelsWordsAreMarked(t *testing.T) {
	testbed.Model(t, "smollm2-135m")
	page := openPage(t, testbed.New(t, "offline = true"))
	page.ask("what is 2 plus 2")
	page.await(".reply.done", "is 4")
	page.ask("tell me a joke")
	page.await(".reply.done.model", "")
	page.capture("model")
	for range 2 {
		page.await(".reply:last-child .source", "The model's words")
		if marks := page.texts(".source"); len(marks) != 1 {
			t.Errorf("the marks are %q", marks)
		}
		page.do(chromedp.Reload())
	}
}
