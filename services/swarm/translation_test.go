package swarm_test

import (
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"pipit/clients/testbed"
)

// translator stands in for an endpoint whose model translates into Spanish from a table, and knows no English.
type translator struct {
	*httptest.Server
	model atomic.Value
	// exams counts the times that it was asked the first sentence of the check.
	exams atomic.Int32
	// houses is how many more times it will translate "The house is big."; after that it keeps the caller waiting.
	houses atomic.Int64
}

func newTranslator(t *testing.T) *translator {
	table, err := os.ReadFile("testdata/translations.tsv")
	if err != nil {
		t.Fatal(err)
	}
	spanish := map[string]string{}
	for line := range strings.Lines(string(table)) {
		english, translated, _ := strings.Cut(strings.TrimSpace(line), "\t")
		spanish[english] = translated
	}
	s := &translator{}
	s.model.Store("polyglot")
	s.houses.Store(math.MaxInt32)
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Messages []struct{ Content string } }
		if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
			return
		}
		_, sentence, _ := strings.Cut(request.Messages[len(request.Messages)-1].Content, ": ")
		if strings.HasPrefix(sentence, "My father") {
			s.exams.Add(1)
		}
		for sentence == "The house is big." && s.houses.Add(-1) < 0 {
			s.houses.Add(1)
			select {
			case <-r.Context().Done():
				return
			case <-time.After(10 * time.Millisecond):
			}
		}
		answer := spanish[sentence]
		if answer == "" || s.model.Load() != "polyglot" {
			answer = "Bla."
		}
		fmt.Fprintf(w, `data: {"model":%q,"choices":[{"delta":{"content":%q},"finish_reason":"stop"}]}`+"\n", s.model.Load(), answer)
	}))
	t.Cleanup(s.Close)
	return s
}

func startWithTranslator(t *testing.T) (*testbed.Pipit, *translator) {
	s := newTranslator(t)
	return start(t, fmt.Sprintf("endpoint = %q\n[tools]\ntimeout = '80s'", s.URL)), s
}

func TestAModelThatFailsTheCheckTranslatesNothing(t *testing.T) {
	p := start(t, "[tools]\ntimeout = '80s'")
	for _, args := range [][]string{
		{"analyze", "--only", "translation", "--to", "es", "--text", "The house is big."},
		{"tool", "call", "translate", `{"text": "La casa es grande."}`},
		{"ask", "translate good morning into Spanish"},
	} {
		result := p.Run(args...)
		said := result.Stdout + result.Stderr
		if result.Code != 1 || !strings.Contains(strings.ToLower(said), "smollm2-135m failed") || !strings.Contains(said, "pull smollm2-1.7b") || strings.Contains(said, "the rest") {
			t.Errorf("%q: %+v", args, result)
		}
	}
}

func TestTheVerdictIsKeptForEachModelAndDirection(t *testing.T) {
	p, endpoint := startWithTranslator(t)
	expect := func(text, translation, refusal string) {
		t.Helper()
		report, result := analyze(t, p, "--only", "translation", "--text", text)
		if report.Translation != translation || (result.Code == 0) != (refusal == "") || !strings.Contains(result.Stderr, refusal) {
			t.Errorf("%s: %+v", text, result)
		}
	}
	expect("The house is big.", "La casa es grande.", "")
	expect("La casa es grande.", "", "polyglot failed pipit's check of translating into English")
	endpoint.model.Store("dunce")
	expect("The house is big.", "", "dunce failed pipit's check of translating into Spanish")
	p.Must("down")
	expect("The house is big.", "", "dunce failed")
	endpoint.model.Store("polyglot")
	expect("The house is big.", "La casa es grande.", "")
	if exams := endpoint.exams.Load(); exams != 2 {
		t.Errorf("two models were checked %d times", exams)
	}
	// The local model that stands in for the endpoint does not inherit its verdict.
	endpoint.Close()
	expect("The house is big.", "", "smollm2-135m failed")
}

func TestATranslationThatChangesANumberIsHeldBack(t *testing.T) {
	p, _ := startWithTranslator(t)
	report, result := analyze(t, p, "--only", "translation", "--text", "The house is big. The library opens at nine.")
	if result.Code != 1 || report.State != "partial" || report.Translation != "La casa es grande. [The library opens at nine.]" {
		t.Errorf("got %+v", result)
	}
	result = p.Run("tool", "call", "translate", `{"text": "The library opens at nine."}`)
	if said := result.Stdout + result.Stderr; result.Code != 1 || !strings.Contains(said, `the number "nine"`) || strings.Contains(said, "ocho") || strings.Contains(said, "the rest") {
		t.Errorf("got %+v", result)
	}
	if output := p.Must("tool", "call", "translate", `{"text": "The house is big.", "to": "Spanish"}`); !strings.Contains(output, "La casa es grande.") {
		t.Errorf("got %s", output)
	}
}
