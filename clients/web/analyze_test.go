package web_test

import (
	"os"
	"testing"

	"pipit/clients/testbed"
)

func TestTheAnalyzeViewShowsWorkersAndTheirReport(t *testing.T) {
	testbed.Model(t, "minilm-l6")
	text, err := os.ReadFile(testbed.Root(t) + "/services/swarm/testdata/orchard.txt")
	if err != nil {
		t.Fatal(err)
	}
	page := openPage(t, testbed.New(t, "[llm]\nthreads = 1"))
	page.click(`nav a[href="#analyze"]`)
	page.await("#analyze-start", "")
	page.click("#analyze-start")
	page.await("#analyze-form .error", "empty")

	const question = "How many <b>hectares</b> does the orchard cover?"
	evaluate[string](page, `document.getElementById("analyze-text").value = %q; document.getElementById("analyze-questions").value = %q`, text, question)
	page.click("#analyze-start")
	page.await("#analyze-state", "done")
	page.await("#report-answers", question)
	page.await("#report-topics", "agriculture")
	page.await("#workers", "1 done")
	if workers := page.texts(".worker"); len(workers) != 17 {
		t.Errorf("the workers are %q", workers)
	}
	page.capture("analyze")
}
