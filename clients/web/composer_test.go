package web_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pipit/clients/testbed"
	"pipit/proto/rpc"
)

func TestARefusedRequestLeavesTheDraft(t *testing.T) {
	page, _ := openPage(t)
	draft := strings.Repeat("a long draft ", 700)
	page.ask(draft)
	page.await("#chat-outcome .error", "too long")
	if kept := page.value("#request"); kept != draft || len(page.texts(".request")) > 0 {
		t.Errorf("%d bytes of the draft are left, and the turns are %.40q", len(kept), page.texts(".request"))
	}
	page.capture("refused")
}

func TestADoubleTapGoesOnAndAStoppedAnswerKeepsItsText(t *testing.T) {
	testbed.Model(t, "smollm2-135m")
	page, h := openPage(t)
	resume := h.pause(t, rpc.LLM)
	page.fill("#request", "write a long story about a dragon and a lighthouse")
	page.doubleTap("#send", func() { page.await(`#send[aria-label="Stop"]`, "") })

	h.Must("ask", "what time is it") // another client's, while this page waits
	page.click("#tab-console")
	page.await("#events", "CLOCK SUCCESS")
	page.click("#tab-chat")
	if steps := page.texts(".trace b"); slices.Contains(steps, "CLOCK SUCCESS") || slices.Contains(steps, "TASK COMPLETE") {
		t.Errorf("the steps box shows %q", steps)
	}
	if len(page.texts(".reply.pending")) != 1 {
		t.Fatalf("after a double tap the replies are %q", page.texts(".reply"))
	}

	// From inside the page, so that the story cannot end first.
	evaluate[bool](page, `new MutationObserver(() => {
		const words = document.querySelector(".pending > p")?.textContent ?? "";
		if (words.split(" ").length > 2) (window.written = words), document.querySelector("#send[aria-label=Stop]")?.click();
	}).observe(document.body, {childList: true, subtree: true}) ?? true`)
	resume()
	page.await(".trace", "TASK FAILED")
	written := strings.TrimSpace(evaluate[string](page, "window.written"))
	for _, shown := range []*tab{page, openTab(t, page.address)} {
		shown.front().await(".reply.model:not(.pending)", written)
		if reply := shown.texts(".reply > p")[0]; !strings.Contains(strings.ToLower(reply), "stopped") || strings.Contains(reply, "anceled") {
			t.Errorf("the stopped answer reads %q", reply)
		}
	}
}

func TestEarlierTurnsCanBeReached(t *testing.T) {
	h := sharedHome(t)
	var want []string
	for i := range 103 {
		want = append(want, fmt.Sprintf("what is %d plus 1", i))
		call(t, "POST", h.address+"api/ask", fmt.Sprintf(`{"text": %q}`, want[i]), nil)
	}
	page := openTab(t, h.address)
	if shown := page.texts(".request"); !slices.Equal(shown, want[3:]) {
		t.Fatalf("at first the page shows %q", shown)
	}
	page.click("#earlier")
	page.await("#earlier[hidden]", "")
	want = append(want, "what is 500 plus 1")
	call(t, "POST", h.address+"api/ask", `{"text": "what is 500 plus 1"}`, nil) // as another tab would
	page.await(".reply", "501")
	if shown := page.texts(".request"); !slices.Equal(shown, want) {
		t.Errorf("the page shows %q", shown)
	}
}
