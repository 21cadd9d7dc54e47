package document

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestMarkupGivesTheSameProse(t *testing.T) {
	const want = "Tides\n\nThe café floods at 2 < 3 m.\n\nTwice a day."
	for name, test := range map[string]struct {
		format  Format
		content string
	}{
		"UTF-8 with a mark": {Plain, "\ufeff" + want},
		"Markdown":          {Markdown, "---\ntitle: x\n---\n# Tides\n\nThe *café* [floods](http://x.invalid) at\n2 < 3 m.\n\n- Twice a day.\n"},
		"HTML":              {"", `<!DOCTYPE html><title>x</title><nav>Home</nav><h1>Tides</h1><script>a()</script><p>The <b>caf&eacute;</b> floods at 2 &lt; 3&nbsp;m.<p hidden>No<p style="display: none">No<li>Twice a day.`},
	} {
		if got, err := Read(strings.NewReader(test.content), test.format); got != want || err != nil {
			t.Errorf("%s: %q, %v", name, got, err)
		}
	}
	if got, err := Read(strings.NewReader("\xff\xfeH\x00i\x00"), Plain); got != "Hi" {
		t.Errorf("UTF-16: %q, %v", got, err)
	}
}

func TestWhatIsNoTextIsRefused(t *testing.T) {
	for content, want := range map[string]string{
		" \n": "empty", "\x7fELF\x00\x01": "binary", "caf\xe9": "not UTF-8", strings.Repeat("a ", LongestText): "too long",
		"<html>" + strings.Repeat("<div>", 100_000): "512",
	} {
		if _, err := Read(strings.NewReader(content), ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q: %v", content, err)
		}
	}
}

func TestAPageIsReadInItsOwnCharset(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/page" {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Type", "text/html; charset=iso-8859-1")
		_, _ = w.Write([]byte("<p>Menu</p><main>The caf\xe9 is shut.</main>"))
	}))
	defer server.Close()
	if got, err := Fetch(t.Context(), server.URL+"/page"); got != "The café is shut." {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := Fetch(t.Context(), server.URL+"/gone"); err == nil || !strings.Contains(err.Error(), "404") {
		t.Errorf("got %v", err)
	}
}

func TestMarkdownWithManyLinksOrOldLineEnds(t *testing.T) {
	if text, err := Read(strings.NewReader(strings.Repeat("[a](b) or ", 1000)), Markdown); err != nil || strings.Count(text, "a") != 1000 || strings.Contains(text, "b") {
		t.Errorf("got %.80q, %v", text, err)
	}
	const page = "# Title\n\nOne.\n\n- two\n"
	want, _ := Read(strings.NewReader(page), Markdown)
	if got, err := Read(strings.NewReader(strings.ReplaceAll(page, "\n", "\r")), Markdown); got != want {
		t.Errorf("got %q, %v", got, err)
	}
}
