package web_test

import (
	"testing"

	"github.com/chromedp/chromedp"

	"pipit/clients/testbed"
)

func TestTheReferenceTaskSurvivesAReload(t *testing.T) {
	p := testbed.New(t, "offline = true")
	p.OnPhone()
	page := openPage(t, p)
	page.capture("welcome")
	page.ask("differentiate x^2 sin(x)")
	page.await(".reply.done footer", "calculate · template")
	page.await(".trace", "MATH SUCCESS")
	page.do(chromedp.Reload())
	page.await(".maths", "cos")
	page.ask("text Sam that I am on my way")
	page.await(".trace", "TASK WAITING")
	page.capture("chat")
}
