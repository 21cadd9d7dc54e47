package web_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	browserpage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"pipit/clients/testbed"
)

// The tests share one Chromium, whose microphone says "what time is it".
var (
	startChromium sync.Once
	chromium      context.Context
	stopChromium  = func() {}
)

func TestMain(m *testing.M) {
	code := m.Run()
	stopChromium()
	lasting.end()
	os.Exit(code)
}

func browser(t *testing.T) context.Context {
	program := testbed.Program(t, "chromium")
	startChromium.Do(func() {
		allocator, stop := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
			chromedp.ExecPath(program), chromedp.DisableGPU, chromedp.WSURLReadTimeout(90*time.Second),
			chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
			chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.Flag("no-proxy-server", true), chromedp.Flag("force-prefers-reduced-motion", true),
			chromedp.Flag("use-fake-ui-for-media-stream", true), chromedp.Flag("use-fake-device-for-media-stream", true),
			chromedp.Flag("disable-features", "Translate,AudioServiceSandbox"), chromedp.Flag("disable-audio-output", true),
			chromedp.Flag("use-file-for-fake-audio-capture", filepath.Join(testbed.Root(t), "clients/cli/testdata/what-time-is-it.wav")+"%noloop"),
		)...)
		chromium, _ = chromedp.NewContext(allocator)
		stopChromium = stop
	})
	if err := chromedp.Do(chromium); err != nil {
		t.Fatal(err)
	}
	return chromium
}

// tab is the page in a browser the size of a phone.
type tab struct {
	context.Context
	t       *testing.T
	address string
}

// openPage opens the chat of the pipit that the tests share.
func openPage(t *testing.T) (*tab, *home) {
	t.Helper()
	h := sharedHome(t)
	return openTab(t, h.address), h
}

func openTab(t *testing.T, address string) *tab {
	t.Helper()
	page := visit(t, address)
	page.await("#view-chat.ready", "")
	return page
}

// visit fails the test if a script throws, breaks the page's policy, or asks for anything from elsewhere.
func visit(t *testing.T, address string) *tab {
	t.Helper()
	origin := address[:len("http://")+strings.Index(address[len("http://"):], "/")+1]
	ctx, closeTab := chromedp.NewContext(browser(t))
	ctx, cancel := context.WithTimeout(ctx, 3*time.Minute)
	page := &tab{ctx, t, address}
	var mu sync.Mutex
	var faults []string
	t.Cleanup(func() {
		cancel()
		closeTab()
		mu.Lock()
		defer mu.Unlock()
		for _, fault := range faults {
			t.Error(fault)
		}
	})
	if err := chromedp.Listen(ctx, func(event any) {
		mu.Lock()
		defer mu.Unlock()
		switch event := event.(type) {
		case *runtime.EventExceptionThrown:
			faults = append(faults, fmt.Sprintf("a script threw: %v", event.ExceptionDetails.Exception))
		case *log.EventEntryAdded:
			if event.Entry.Source == "security" {
				faults = append(faults, event.Entry.Text)
			}
		case *network.EventRequestWillBeSent:
			if !strings.HasPrefix(event.Request.URL, origin) {
				faults = append(faults, "the page asked for "+event.Request.URL)
			}
		}
	}); err != nil {
		t.Fatal(err)
	}
	page.use(phoneScreen)
	page.do(chromedp.Navigate(page.address))
	return page
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b, steps...); err != nil {
		b.t.Fatal(err)
	}
}

func evaluate[T any](b *tab, format string, values ...any) T {
	b.t.Helper()
	value, err := chromedp.Run(b, chromedp.Evaluate[T](fmt.Sprintf(format, values...), chromedp.EvalAwaitPromise))
	if err != nil {
		b.t.Fatal(err)
	}
	return value
}

// texts gives the text of each element that matches.
func (b *tab) texts(selector string) []string {
	b.t.Helper()
	return evaluate[[]string](b, "[...document.querySelectorAll(%q)].map(e => e.textContent)", selector)
}

// await waits for an element that matches and holds the text.
func (b *tab) await(selector, text string) {
	b.t.Helper()
	if !evaluate[bool](b, `new Promise(resolve => {
		const end = (found) => (clearInterval(polling), resolve(found));
		const check = () => [...document.querySelectorAll(%q)].some(e => e.textContent.includes(%q)) && end(true);
		const polling = setInterval(check, 50);
		setTimeout(end, 90000, false);
		check();
	})`, selector, text) {
		b.t.Fatalf("no %s came to hold %q; the page says:\n%s", selector, text, evaluate[string](b, "document.body.innerText"))
	}
}

func (b *tab) click(selector string) {
	b.t.Helper()
	b.await(selector, "")
	b.do(chromedp.Click(chromedp.CSS(selector)))
}

func (b *tab) ask(request string) {
	b.t.Helper()
	b.await(`#send[aria-label="Send"]`, "")
	b.do(chromedp.SetValue(chromedp.CSS("#request"), request))
	b.click("#send")
}

// gone waits until nothing matches.
func (b *tab) gone(selector string) {
	b.t.Helper()
	b.await("body:not(:has("+selector+"))", "")
}

// front makes this the tab that is looked at, since a browser holds back the others.
func (b *tab) front() *tab {
	b.t.Helper()
	if _, err := chromedp.Call(b, browserpage.BringToFront, cdp.Empty{}); err != nil {
		b.t.Fatal(err)
	}
	return b
}

func (b *tab) reload() {
	b.t.Helper()
	b.do(chromedp.Reload())
}

// fill sets a field as a user would.
func (b *tab) fill(selector, value string) {
	b.t.Helper()
	b.await(selector, "")
	evaluate[bool](b, `(field => (field.value = %q, ["input", "change"].every(kind => field.dispatchEvent(new Event(kind)))))(document.querySelector(%q))`, value, selector)
}

func (b *tab) value(selector string) string {
	b.t.Helper()
	return evaluate[string](b, "document.querySelector(%q).value", selector)
}

// choose gives a file field a new file.
func (b *tab) choose(selector, name, content string) {
	b.t.Helper()
	path := filepath.Join(b.t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		b.t.Fatal(err)
	}
	b.await(selector, "")
	b.do(chromedp.SetUploadFiles(chromedp.CSS(selector), []string{path}))
}

// doubleTap taps twice at the place of an element, with whatever is given in between.
func (b *tab) doubleTap(selector string, between func()) {
	b.t.Helper()
	b.await(selector, "")
	at := evaluate[[]float64](b, `(e => (e.scrollIntoView({block: "nearest"}), (r => [r.x + r.width / 2, r.y + r.height / 2])(e.getBoundingClientRect())))(document.querySelector(%q))`, selector)
	b.do(chromedp.MouseClickXY(at[0], at[1], chromedp.ClickCount(1)))
	between()
	b.do(chromedp.MouseClickXY(at[0], at[1], chromedp.ClickCount(2)))
}

// answerDialogs has the user agree to, or refuse, whatever the browser is made to ask. window.asked lists that.
func (b *tab) answerDialogs(agree bool) {
	b.t.Helper()
	evaluate[bool](b, "!!(window.asked = [], window.confirm = (text) => (asked.push(text), %t))", agree)
}
