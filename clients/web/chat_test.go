package web_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"pipit/clients/testbed"
)

func TestConfirmationAndHistory(t *testing.T) {
	p := testbed.New(t, "offline = true")
	phone := p.OnPhone()
	page := openPage(t, p)

	page.ask("text Sam that I am early")
	page.await(".choices", "Cancel")
	page.click(".choices .button:not(.primary)")
	page.await(".reply.done", "")

	const markup = `<img src=x onerror=alert(1)> & <b>late</b>`
	page.ask("text Sam that " + markup)
	page.await(".reply:has(.choices)", markup)
	page.do(chromedp.Reload())
	page.await(".reply:has(.choices)", markup)
	if sent := phone.Get("sent"); sent != "" {
		t.Fatalf("sent without a confirmation: %q", sent)
	}
	page.capture("confirmation")
	page.click(".choices .primary")
	page.await(".reply.done", "handed")
	if sent := phone.Get("sent"); sent != "+15550100199: "+markup+"\n" {
		t.Errorf("the phone sent %q", sent)
	}
	if requests := page.texts(".request"); !slices.Equal(requests, []string{"text Sam that I am early", "no", "text Sam that " + markup, "yes"}) {
		t.Errorf("the requests shown are %q", requests)
	}
	if left := page.texts(".turns img, .turns b, .choices"); len(left) > 0 {
		t.Errorf("markup or buttons are left: %q", left)
	}

	background := func() string { return evaluate[string](page, "getComputedStyle(document.body).backgroundColor") }
	light := background()
	if page.click("#theme"); background() == light {
		t.Error("the theme did not change")
	}

	evaluate[bool](page, "!!(window.confirm = () => true)")
	page.click("#clear")
	page.await(".turns:empty", "")
	if _, history := call(t, "GET", page.address+"api/history", "", nil); !strings.Contains(history, `"turns":[]`) {
		t.Errorf("after clearing, the history is %s", history)
	}
}

func TestAFetchedPageStaysText(t *testing.T) {
	const markup = `<a href="x">Birds</a> <script>alert(1)</script>`
	wikipedia := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"pages": [{"key": "A"}], "type": "standard", "extract": %q, "content_urls": {"desktop": {"page": "https://wiki.example/A"}}}`, markup)
	}))
	t.Cleanup(wikipedia.Close)
	page := openPage(t, testbed.New(t, fmt.Sprintf("[web]\nwikipedia_url = %q", wikipedia.URL)))
	page.ask("search the web for pipits")
	page.await(".reply.done > p", markup)
	if elements := page.texts(".turns a, .turns script"); !slices.Equal(elements, []string{"wiki.example"}) {
		t.Errorf("the links and scripts are %q", elements)
	}
	page.do(chromedp.Reload())
	page.await(".reply", "What was fetched is not kept.")
}
