package web_test

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"pipit/clients/testbed"
)

var screenshots = flag.String("screenshots", "", "a folder to save screenshots in")

// serve runs `pipit web` until the test ends, and gives the address that it prints.
func serve(t *testing.T, p *testbed.Pipit) string {
	t.Helper()
	cmd := p.Command("web", "--port", "0")
	cmd.Stderr = os.Stderr
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		_ = cmd.Wait()
	})
	address, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		t.Fatalf("pipit web printed no address: %v", err)
	}
	return strings.TrimSpace(address)
}

// The tests share one Chromium, whose microphone says "what time is it".
var (
	startChromium sync.Once
	chromium      context.Context
	stopChromium  = func() {}
)

func TestMain(m *testing.M) {
	code := m.Run()
	stopChromium()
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

// openPage fails the test if a script throws, breaks the page's policy, or asks for anything from elsewhere.
func openPage(t *testing.T, p *testbed.Pipit) *tab {
	t.Helper()
	return openTab(t, serve(t, p))
}

func openTab(t *testing.T, address string) *tab {
	t.Helper()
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
			if !strings.HasPrefix(event.Request.URL, page.address) {
				faults = append(faults, "the page asked for "+event.Request.URL)
			}
		}
	}); err != nil {
		t.Fatal(err)
	}
	page.do(chromedp.EmulateViewport(360, 740, chromedp.EmulateScale(2), chromedp.EmulateMobile), chromedp.Navigate(page.address))
	page.await("#view-chat.ready", "")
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
		const check = () => [...document.querySelectorAll(%q)].some(e => e.textContent.includes(%q)) && resolve(true);
		setTimeout(resolve, 90000, false);
		setInterval(check, 100);
		check();
	})`, selector, text) {
		b.t.Fatalf("no %s came to hold %q; the page says:\n%s", selector, text, b.texts("main"))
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

// capture checks that the page fits the screen, and saves it in light and dark if -screenshots is given.
func (b *tab) capture(name string) {
	b.t.Helper()
	if !evaluate[bool](b, `[document.documentElement, ...document.querySelectorAll(".scroll")].every(e => e.scrollWidth <= e.clientWidth) && innerWidth == 360`) {
		b.t.Errorf("%s is wider than the phone", name)
	}
	if *screenshots == "" {
		return
	}
	for range 2 {
		theme := evaluate[string](b, "document.fonts.ready.then(() => document.documentElement.dataset.theme)")
		picture, err := chromedp.Run(b, chromedp.CaptureScreenshot())
		if err == nil {
			err = os.WriteFile(filepath.Join(*screenshots, name+"-"+theme+".png"), picture, 0o644)
		}
		if err != nil {
			b.t.Fatal(err)
		}
		b.click("#theme")
	}
}
