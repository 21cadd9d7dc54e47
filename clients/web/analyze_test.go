package web_test

import (
	"os"
	"strings"
	"testing"

	"pipit/clients/testbed"
	"pipit/proto/rpc"
)

func orchard(t *testing.T) string {
	t.Helper()
	testbed.Model(t, "minilm-l6")
	testbed.Model(t, "smollm2-135m")
	text, err := os.ReadFile(testbed.Root(t) + "/services/swarm/testdata/orchard.txt")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestAReportOutlastsAReloadButNotARefusal(t *testing.T) {
	text := orchard(t)
	page, _ := openPage(t)
	page.click("#tab-analyze")
	page.click("#analyze-start")
	page.await("#analyze-form .error", "empty")

	const question = "How many <b>hectares</b> does the orchard cover?"
	page.fill("#analyze-text", text)
	page.fill("#analyze-questions", question)
	page.click("#analyze-start")
	page.await("#analyze-state", "done")
	page.await("#report-topics", "agriculture")
	page.await("#workers", "1 done")
	if workers := page.texts(".worker"); len(workers) != 17 {
		t.Errorf("the workers are %q", workers)
	}
	page.capture("analyze-report")

	page.reload()
	page.await("#report-answers", question)
	page.await("#jobs .pick:first-child", strings.Join(strings.Fields(text)[:3], " "))
	page.await("#jobs .pick:first-child .badge", "done")
	page.capture("analyze")

	page.fill("#analyze-text", "a pasted text")
	page.choose("#analyze-form input", "picture.txt", "\x00\x01\x02\x00\xff\x00")
	page.await("#analyze-file:not([hidden])", "")
	page.click("#analyze-start")
	page.await("#analyze-form .error", "")
	page.await("#report[hidden]", "")
	page.await(".card[hidden] #analyze-state", "")
	if pasted := page.value("#analyze-text"); pasted != "a pasted text" {
		t.Errorf("after a file was chosen, the text is %q", pasted)
	}
	page.click("#jobs .pick")
	page.await("#report:not([hidden])", question)
	page.capture("analyze-jobs")
}

func TestAJobIsStartedOnceAndSaysWhenItIsCutShort(t *testing.T) {
	text := orchard(t)
	h := sharedHome(t)
	before := serve(t, h.Pipit)
	page := openTab(t, before.address)
	h.pause(t, rpc.LLM)
	page.click("#tab-analyze")
	page.choose("#analyze-form input", "held.txt", text)
	page.doubleTap("#analyze-start", func() {})
	page.await(".worker.busy", "")
	page.await("#jobs .badge", "running")
	page.capture("analyze-running")
	before.stop()
	page.await("#analyze-state", "waiting for pipit")
	page.gone(".worker.busy")

	page = openTab(t, h.address).front()
	page.click("#tab-analyze")
	page.await("#analyze-title", "held.txt")
	page.click("#analyze-running:not([hidden]) button")
	page.await("#report-partial", "cancelled, so this report is partial. Not finished:")
	page.await("#jobs .pick:first-child .badge", "cancelled")
	if jobs := strings.Join(page.texts("#jobs .pick"), "\n"); strings.Count(jobs, "held.txt") != 1 {
		t.Errorf("after a double tap the jobs are:\n%s", jobs)
	}
	page.capture("analyze-cancelled")
}
