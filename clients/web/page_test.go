package web_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"pipit/clients/testbed"
)

func TestPushToTalk(t *testing.T) {
	testbed.Model(t, "vosk-en-us")
	page := openPage(t, testbed.New(t, "offline = true"))
	at := evaluate[[]float64](page, `(r => [r.x + 20, r.y + 20])(document.querySelector("#talk").getBoundingClientRect())`)
	button := func(kind input.DispatchMouseEventType) {
		page.do(chromedp.MouseEvent(kind, at[0], at[1], chromedp.ButtonLeft, chromedp.ClickCount(1)))
	}
	button("mousePressed")
	page.await("#talk.recording", "")
	// The fake microphone plays in real time and drops sound on a busy machine, so any words will do.
	testbed.Eventually(t, "words appear while the button is held", func() bool {
		return len(strings.Fields(evaluate[string](page, `new Promise(r => setTimeout(r, 100)).then(() => document.querySelector("#request").value)`))) >= 2
	})
	button("mouseReleased")
	page.await(".request", " ")
	page.await("#talk:not(.recording)", "")
	t.Logf("heard %q", page.texts(".request"))
}

func TestConsoleShowsServicesAndDownloads(t *testing.T) {
	refuse := make(chan struct{})
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-refuse:
			w.WriteHeader(http.StatusForbidden)
			return
		default:
		}
		w.Header().Set("Content-Length", "700000000")
		_, _ = w.Write(make([]byte, 3e6))
		<-r.Context().Done()
	}))
	t.Cleanup(hub.Close)
	p := testbed.New(t, "")
	p.Env = append(p.Env, "HF_ENDPOINT="+hub.URL, "PIPIT_MODELS="+t.TempDir())
	page := openPage(t, p)
	page.click("#tab-console")
	page.await(".service.stopped", "schedule")
	p.Must("ask", "set a timer for an hour")
	page.await("#events", "CLOCK SUCCESS")
	page.await(".service.running", "schedulerunning · ")

	const row = `[id="model-minilm-l6"]`
	page.click(row + " button")
	page.await(row+":has(progress[value])", "MB of ")
	page.capture("download")
	evaluate[bool](page, "document.querySelector(%q).click() ?? true", row+" button") // the row is redrawn as it moves
	page.await(row+" button", "Get")
	close(refuse)
	page.click(row + " button")
	page.await(row+" .bad", "")

	p.Configure("offline = true")
	page.await(row+" button:disabled", "Get")
	if code, body := call(t, "POST", page.address+"api/models/smollm2-135m/pull", "", nil); code != http.StatusConflict {
		t.Errorf("offline, a download gave %d %s", code, body)
	}

	p.Must("down")
	page.await("#link", "not running")
	page.click("#tab-chat")
	page.ask("what time is it")
	page.await(".reply.done", "It is ")
	page.await("#link", "live")
}
