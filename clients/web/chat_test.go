package web_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"pipit/clients/testbed"
	agentv1 "pipit/proto/pipit/agent/v1"
	"pipit/proto/rpc"
)

func TestConfirmationAndHistory(t *testing.T) {
	page, h := openPage(t)
	phone := h.phone

	page.ask("text Sam that I am early")
	page.await(".choices", "Cancel")
	page.click(".choices .button:not(.primary)")
	page.await(".reply.done", "")

	const markup = `<img src=x onerror=alert(1)> & <b>late</b>`
	page.ask("text Sam that " + markup)
	page.await(".reply:has(.choices)", markup)
	page.reload()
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

	page.answerDialogs(true)
	page.click("#clear")
	page.await(".turns:empty", "")
	if _, history := call(t, "GET", page.address+"api/history", "", nil); !strings.Contains(history, `"turns":[]`) {
		t.Errorf("after clearing, the history is %s", history)
	}
}

func TestALookUpIsOneTapAndItsPageStaysText(t *testing.T) {
	const markup = `<a href="x">Birds</a> <script>alert(1)</script>`
	var asked atomic.Bool
	wikipedia := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		asked.Store(true)
		fmt.Fprintf(w, `{"pages": [{"key": "A"}], "type": "standard", "extract": %q, "content_urls": {"desktop": {"page": "https://wiki.example/A"}}}`, markup)
	}))
	t.Cleanup(wikipedia.Close)
	page, h := openPage(t)
	h.reconfigure(t, onlineAt(wikipedia.URL))
	page.ask("why is the sky blue")
	page.await(".choices", "Look it up")
	if asked.Load() {
		t.Error("the question left the device before the tap")
	}
	page.click(".choices button:first-child")
	page.await(".reply.done > p", markup)
	if elements := page.texts(".turns a, .turns script"); !slices.Equal(elements, []string{"wiki.example"}) {
		t.Errorf("the links and scripts are %q", elements)
	}
	page.reload()
	page.await(".reply.done > p", markup)
	if files := h.FilesWith("alert(1)"); files != nil {
		t.Errorf("what was fetched is in %q", files)
	}
}

func TestSpeakReplies(t *testing.T) {
	page, h := openPage(t)
	phone := h.phone // with no sound server, the phone's own voice speaks
	phone.Set("spoken", "")
	defer page.click("#aloud") // the browser remembers it
	page.ask("what is 2 plus 2")
	page.await(".reply.done", "is 4")
	page.click("#aloud")
	page.ask("what is 3 plus 5")
	testbed.Eventually(t, "the reply is spoken", func() bool { return phone.Get("spoken") != "" })
	if spoken := phone.Get("spoken"); strings.Count(spoken, "plus") != 1 || !strings.Contains(spoken, "8") && !strings.Contains(spoken, "eight") {
		t.Errorf("it said %q", spoken)
	}
}

func TestWithoutKaTeXMathsIsPlain(t *testing.T) {
	bare := t.TempDir()
	if err := os.Symlink(testbed.Program(t, "dirname"), filepath.Join(bare, "dirname")); err != nil {
		t.Fatal(err)
	}
	build := exec.Command(filepath.Join(testbed.Root(t), "clients/web/katex.sh"), filepath.Join(bare, "katex"))
	build.Env = []string{"PATH=" + bare, "PIPIT_CACHE=" + bare}
	if output, err := build.CombinedOutput(); err != nil {
		t.Errorf("without npm, the build fails: %v: %s", err, output)
	}

	page, _ := openPage(t)
	if _, err := chromedp.Call(page, network.SetBlockedURLs, network.SetBlockedURLsParams{URLPatterns: []*network.BlockPattern{{URLPattern: page.address + "katex/*", Block: true}}}); err != nil {
		t.Fatal(err)
	}
	page.ask("differentiate x^3 + x")
	page.await(".reply.done", "")
	evaluate[bool](page, `import("./katex/katex.min.js").then(() => false, () => new Promise(r => setTimeout(r, 50, true)))`)
	if shown := page.texts(".maths"); !slices.Equal(shown, []string{"3*x^2 + 1"}) {
		t.Errorf("it shows %q", shown)
	}
}

func TestACitationOpensItsPassage(t *testing.T) {
	testbed.Model(t, "distilbert-squad")
	const sentence, after = "The spare key is with Imogen at number 14.", "Her bell is the <b>lower</b> one."
	note := filepath.Join(t.TempDir(), "House.txt")
	if err := os.WriteFile(note, []byte("The stopcock is under the sink. "+sentence+" "+after), 0o600); err != nil {
		t.Fatal(err)
	}
	page, h := openPage(t)
	h.Must("library", "add", note)
	defer h.Must("library", "rm", note)
	page.ask("who has the spare key")
	page.await(".reply.done:not(.model) .citation:not([open]) summary", "House")
	page.click(".citation summary")
	page.await(".citation[open] blockquote", after)
	page.await(".citation[open] small", note)
	if quoted := page.texts(".citation mark"); !slices.Equal(quoted, []string{sentence}) {
		t.Errorf("the marked words are %q", quoted)
	}
	page.capture("citation")

	page.reload()
	page.await(".reply.done > p", sentence)
	page.click(".citation summary")
	page.await(".citation[open] blockquote", after)

	// This run of the page does not see the answer, as if an earlier one had asked.
	stream, err := agentv1.NewAgentServiceClient(h.Home.Dial(rpc.Agent)).Ask(t.Context(), &agentv1.AskRequest{Text: "who has the spare key", Conversation: "web"})
	for err == nil {
		_, err = stream.Recv()
	}
	page.reload()
	page.await(".reply.unkept", "What was fetched is not kept.")
}
