package web_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"pipit/clients/testbed"
)

func TestEachTabConfirmsItsOwnReadBack(t *testing.T) {
	first, p := openPage(t)
	phone := p.phone
	first.ask("text Sam that one")
	first.await(".reply:has(.choices)", "one")

	second := openTab(t, first.address).front()
	second.await(".reply:has(.elsewhere):not(:has(.choices))", "one") // in the history, which tabs share
	second.capture("elsewhere")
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
	testbed.Eventually(t, "a second message is sent", func() bool { return strings.Count(phone.Get("sent"), "\n") > 1 })
	if sent := phone.Get("sent"); sent != "+15550100199: one\n+15550100199: two\n" {
		t.Errorf("the phone sent %q", sent)
	}
}

func TestAReloadWhileAMessageGoesOut(t *testing.T) {
	p := testbed.New(t, "offline = true\n[tools]\ntimeout = '3m'")
	phone := p.OnPhone()
	p.StandIn("termux-sms-send", `cat >"$PHONE/taken"; until [ -e "$PHONE/go" ]; do sleep 0.02; done`)
	page := openTab(t, serve(t, p).address)
	page.ask("text Sam that I am late")
	page.click(".choices .primary")
	testbed.Eventually(t, "it is going out", func() bool { return phone.Get("taken") != "" })
	page.reload()
	page.await(".reply.pending", "still under way")
	phone.Set("go", "")
	page.await(".reply:last-child:not(.pending, .failed)", "handed the message for Sam")
	if buttons := page.texts(".choices"); len(buttons) > 0 {
		t.Errorf("it offers %q again", buttons)
	}
}

func TestAChoiceIsOneTap(t *testing.T) {
	page, _ := openPage(t)
	page.ask("call Robin")
	page.await(".choices", "Ash")
	page.reload()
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
	page, _ := openPage(t)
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
		page.reload()
	}
}

func TestAGuessIsOneTap(t *testing.T) {
	testbed.Model(t, "smollm2-135m")
	page, _ := openPage(t)
	page.ask("why is the sky blue")
	page.await(".choices", "uess")
	if marked := page.texts(".model"); len(marked) > 0 {
		t.Errorf("the model spoke unasked: %q", marked)
	}
	page.click(".choices button:last-child")
	page.await(".reply.done.model", "guess")
	page.capture("guess")
}

func TestAReadBackHasButtonsExactlyWhileItIsOpen(t *testing.T) {
	h := sharedHome(t)
	before := serve(t, h.Pipit)
	old := openTab(t, before.address)
	old.ask("text Sam that one")
	old.await(".reply:has(.choices)", "one")
	before.stop()
	old.await("#away", "has lost pipit")

	page := openTab(t, serve(t, h.Pipit).address).front()
	page.await(".reply:has(.choices)", "one")
	page.ask("yes") // typed, it is still not for what this tab was never asked
	page.await(".reply.done", "nothing waiting")
	page.click(".choices .primary")
	page.await(".reply.done", "handed")

	page.ask("text Sam that two")
	page.await(".reply:has(.choices)", "two")
	other := openTab(t, page.address).front()
	other.click(".elsewhere button")
	other.click(".choices .button:not(.primary)")
	other.gone(".answers button, .pending")
	page.front().gone(".answers button")

	h.reconfigure(t, strings.Replace(sharedConfig, "[tools]", "[tools]\nconfirm_within = '2s'", 1))
	evaluate[bool](page, `new MutationObserver(() => (window.offered ||= !!document.querySelector(".choices"))).observe(document.body, {childList: true, subtree: true}) ?? true`)
	page.ask("text Sam that three")
	page.await(".reply.needs_confirmation:not(:has(.choices))", "three")
	if !evaluate[bool](page, "window.offered") {
		t.Error("a read-back had no buttons before it lapsed")
	}
	if sent := h.phone.Get("sent"); sent != "+15550100199: one\n" {
		t.Errorf("the phone sent %q", sent)
	}
}

func TestWithNoHistoryAReadBackOutlastsAReload(t *testing.T) {
	page, h := openPage(t)
	h.reconfigure(t, sharedConfig+"[agent]\nhistory_days = 0")
	page.ask("text Sam that one")
	page.await(".choices", "")
	page.reload()
	page.await(".reply:has(.choices)", "one")
	page.click(".choices .primary")
	page.await(".reply.done", "handed")
}
