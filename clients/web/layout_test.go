package web_test

import (
	_ "embed"
	"flag"
	"os"
	"path/filepath"

	browserpage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

var screenshots = flag.String("screenshots", "", "a folder to save screenshots in")

//go:embed testdata/layout.js
var layoutFaults string

// screen is 360 pixels wide.
type screen struct {
	name             string
	height, fontSize int64
}

var (
	phoneScreen = screen{"light", 740, 16}
	hardScreens = []screen{{"keyboard", 420, 16}, {"large", 740, 32}, {"large-keyboard", 420, 24}}
)

func (b *tab) use(s screen) {
	b.t.Helper()
	b.do(chromedp.EmulateViewport(360, s.height, chromedp.EmulateScale(2), chromedp.EmulateMobile))
	sizes := browserpage.SetFontSizesParams{FontSizes: &browserpage.FontSizes{Standard: s.fontSize, Fixed: s.fontSize}}
	if _, err := chromedp.Call(b, browserpage.SetFontSizes, sizes); err != nil {
		b.t.Fatal(err)
	}
}

// check fails the test if what is shown breaks the layout on a screen, and saves it if -screenshots is given.
func (b *tab) check(name string, s screen) {
	b.t.Helper()
	b.use(s)
	for _, fault := range evaluate[[]string](b, "%s; layoutFaults(%d)", layoutFaults, s.fontSize) {
		b.t.Errorf("%s, %s: %s", name, s.name, fault)
	}
	b.save(name + "-" + s.name)
}

func (b *tab) save(name string) {
	b.t.Helper()
	if *screenshots == "" {
		return
	}
	picture, err := chromedp.Run(b, chromedp.CaptureScreenshot())
	if err == nil {
		err = os.WriteFile(filepath.Join(*screenshots, name+".png"), picture, 0o644)
	}
	if err != nil {
		b.t.Fatal(err)
	}
}

// capture is check on every screen, and also saves the dark theme.
func (b *tab) capture(name string) {
	b.t.Helper()
	const switchTheme = `document.querySelector("#theme").click() ?? true`
	b.check(name, phoneScreen)
	evaluate[bool](b, switchTheme)
	b.save(name + "-dark")
	evaluate[bool](b, switchTheme)
	for _, s := range hardScreens {
		b.check(name, s)
	}
	b.use(phoneScreen)
	evaluate[[]string](b, "layoutFaults(%d)", phoneScreen.fontSize) // which waits until the page has settled
}
