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
	page, _ := openPage(t)
	page.fill("#request", "draft")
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

	// The next recording is of silence.
	evaluate[bool](page, `!!(navigator.mediaDevices.getUserMedia = async () => new AudioContext().createMediaStreamDestination().stream)`)
	page.click("#talk:enabled")
	page.await("#talk.recording", "")
	page.click("#talk")
	page.await("#chat-outcome", "I heard nothing")
	if draft := page.value("#request"); draft != "draft" {
		t.Errorf("after two recordings the draft is %q", draft)
	}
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
		w.Header().Set("Content-Length", "70000000")
		_, _ = w.Write(make([]byte, 3e6))
		<-r.Context().Done()
	}))
	t.Cleanup(hub.Close)
	p := testbed.New(t, onlineAt(hub.URL))
	p.Env = append(p.Env, "HF_ENDPOINT="+hub.URL, "PIPIT_MODELS="+t.TempDir())
	page := openTab(t, serve(t, p).address)
	page.click("#tab-console")
	page.await(".service.stopped", "schedule")
	p.Must("ask", "set a timer for an hour")
	page.await("#events .event", "CLOCK SUCCESStoolsset_timer")
	page.await(".service.running", "schedulerunning · ")
	page.capture("events")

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
}

func TestThePageFollowsPipitDownAndUp(t *testing.T) {
	page, h := openPage(t)
	page.ask("what is 2 plus 2")
	page.await(".reply.done", "is 4")
	h.Must("down")
	page.await("#away", "not running")
	page.capture("down")
	for _, view := range []string{"today", "analyze", "feeds", "console", "chat"} {
		page.click("#tab-" + view)
		page.await("#view-"+view+" .scroll", "")
	}
	if h.Home.Up() {
		t.Fatal("looking at the views started pipit")
	}
	h.Must("up")
	page.await("#link", "live")
	page.gone("#away *, .error")

	h.Must("down")
	page.click("#away button")
	page.await("#link", "live")

	h.Must("down")
	page.await("#link", "not running")
	page.ask("what time is it")
	page.await(".reply.done", "It is ")

	h.Must("down")
	page.reload()
	page.await(".reply", "is 4")
	page.await("#link", "live")
	page.gone("#away *, .error")
}

func TestAnOldAddressGetsAReadablePage(t *testing.T) {
	address := sharedHome(t).address
	page := visit(t, strings.TrimSuffix(address, "/")+"OLD/")
	page.await("h1", "does not open pipit")
	page.check("old-address", phoneScreen)
}

func TestTheBrowsersBarFollowsTheTheme(t *testing.T) {
	page, _ := openPage(t)
	var seen []string
	for range 2 {
		page.click("#theme")
		colours := evaluate[[]string](page, `[...document.querySelectorAll("meta[name=theme-color]")].map(meta => Object.assign(new Option().style, {color: meta.content}).color)`)
		if background := evaluate[string](page, "getComputedStyle(document.body).backgroundColor"); len(colours) != 1 || colours[0] != background {
			t.Fatalf("the bar is %q over %s", colours, background)
		}
		seen = append(seen, colours[0])
	}
	if seen[0] == seen[1] {
		t.Error("the theme did not change")
	}
}
