package web_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pipit/clients/testbed"
	"pipit/models"
	"pipit/proto/rpc"
)

func TestTheReferenceTask(t *testing.T) {
	// The smallest model cannot tell calculate from the other actions.
	model, err := models.Store{Folder: os.Getenv("PIPIT_LARGER_MODELS")}.Get("smollm2-360m")
	if err != nil {
		testbed.Missing(t, "the model smollm2-360m")
	}
	// One thread, since several wait for each other on a busy machine.
	p := testbed.New(t, fmt.Sprintf("offline = true\nllm = { model = %q, unload = 'task', threads = 1 }", model.Path))
	p.OnPhone()
	page := openTab(t, serve(t, p).address)
	page.ask("text Sam that I am on my way")
	page.click(".choices .primary")
	page.await(".reply.done", "handed")

	page.click("#by-model")
	defer evaluate[bool](page, `localStorage.clear() ?? true`)
	page.ask("differentiate x^2 sin(x)")
	page.await(".reply footer", "· llm")
	if len(page.texts(".maths")) != 1 {
		t.Fatalf("the replies are %q", page.texts(".reply"))
	}
	shown := ".maths"
	if code, _ := call(t, "GET", page.address+"katex/katex.min.js", "", nil); code == http.StatusOK {
		shown = ".maths .katex-html"
	} else {
		t.Log("this build has no KaTeX, so the plain form is checked")
	}
	page.await(shown, "cos")
	bare := strings.NewReplacer(" ", "", "*", "", "^", "", "(", "", ")", "", "\u200b", "").Replace(page.texts(shown)[0])
	if !strings.HasSuffix(bare, "2xsinx+x2cosx") {
		t.Errorf("the answer is %q", bare)
	}

	want := []string{"MODEL LOAD", "MATH SUCCESS", "MODEL UNLOAD", "RAM RESTORED", "TASK COMPLETE"}
	traced := func(selector string) {
		t.Helper()
		kinds := slices.DeleteFunc(page.texts(selector+" b"), func(kind string) bool { return !slices.Contains(want, kind) })
		if !slices.Equal(kinds[max(0, len(kinds)-len(want)):], want) {
			t.Errorf("%s reads %q", selector, kinds)
		}
	}
	page.await(".trace", "TASK COMPLETE")
	traced(".trace")
	page.capture("reference")
	page.click("#tab-console")
	page.await(".service.stopped", "llm")
	traced("#events")
	page.capture("console")
}

func TestMathsIsTypesetInANewTab(t *testing.T) {
	page, h := openPage(t)
	page.capture("welcome")
	page.click("#explain")
	page.await("#about-model:not([hidden])", "the chat model picks")
	page.capture("explained")
	page.ask("differentiate x^2 sin(x)")
	page.await(".reply.done footer", "calculate · template")
	page.await(".trace", "MATH SUCCESS")
	page = openTab(t, page.address).front()
	page.await(".maths", "cos")
	page.ask("text Sam that I am on my way")
	page.await(".trace", "TASK WAITING")
	page.capture("chat")

	h.Must("history", "clear")
	page.await(".turns:empty", "")
	files, _ := filepath.Glob(h.Home.Database(rpc.Agent) + "*")
	for _, file := range files {
		if stored, _ := os.ReadFile(file); strings.Contains(string(stored), `\cos`) {
			t.Errorf("%s still has the formula", file)
		}
	}
}
