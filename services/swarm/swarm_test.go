package swarm_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"pipit/clients/testbed"
	swarmv1 "pipit/proto/pipit/swarm/v1"
	"pipit/proto/rpc"
	"pipit/services/platform/analysis"
)

const orchard = "testdata/orchard.txt"

// loopbackOnly takes the place of offline = true, which would switch an endpoint off.
const loopbackOnly = `weather = { forecast_url = "http://127.0.0.1:1", geocoding_url = "http://127.0.0.1:1" }
web = { wikipedia_url = "http://127.0.0.1:1" }
feeds = { kraken_url = "http://127.0.0.1:1", coinbase_url = "http://127.0.0.1:1" }
`

func start(t *testing.T, config string) *testbed.Pipit {
	testbed.Model(t, "smollm2-135m")
	testbed.Model(t, "minilm-l6")
	// Threads wait for each other at every step, which on a busy machine makes two far slower than one.
	return testbed.New(t, loopbackOnly+"[llm]\nthreads = 1\n"+config)
}

func analyze(t *testing.T, p *testbed.Pipit, args ...string) (report analysis.Report, result testbed.Result) {
	t.Helper()
	result = p.Run(append([]string{"analyze", "--json"}, args...)...)
	if err := json.Unmarshal([]byte(result.Stdout), &report); err != nil {
		t.Fatalf("%+v", result)
	}
	return report, result
}

func TestAReportHasEveryRoleAndItsSpansAreTheSources(t *testing.T) {
	p := start(t, `
[swarm.roles.audience]
prompt = "Who is this for?"
schema = '{"type": "object", "required": ["for"], "properties": {"for": {"enum": ["farmers", "children"]}}}'`)
	source, _ := os.ReadFile(orchard)
	report, result := analyze(t, p, orchard, "-q", "Who counts the insects?", "-q", "Who won the chess championship?")
	if result.Code != 0 || report.Sentiment == nil || report.Summary == "" || !slices.Contains(report.Topics, "agriculture") || len(report.Answers) != 2 {
		t.Fatalf("got %+v", result)
	}
	if !strings.Contains(strings.Join(report.Keywords, " "), "orchard") || !strings.Contains(report.Answers[0].Text, "students") || report.Answers[1].Answered {
		t.Errorf("got %s", result.Stdout)
	}
	for _, span := range append(report.KeywordSpans, report.Answers[0].Span) {
		if span.Start == nil || string(source[*span.Start:*span.End]) != span.Text {
			t.Errorf("%q is not at its offsets", span.Text)
		}
	}
	if len(report.Findings) != 1 || !strings.HasPrefix(string(report.Findings[0].Result), `{"for":`) {
		t.Errorf("the user's own role gave %s", result.Stdout)
	}
	for text, want := range map[string]string{"I love it, it is wonderful!": "positive", "Awful. It broke at once.": "negative", "The ferry has two decks.": "neutral"} {
		if report, result := analyze(t, p, "--only", "sentiment", "--text", text); report.Sentiment == nil || report.Sentiment.Label != want {
			t.Errorf("%s: %+v", text, result)
		}
	}
}

func TestAJobOutlivesKillsAndRepeatsNothing(t *testing.T) {
	p, endpoint := startWithTranslator(t)
	endpoint.houses.Store(0)
	p.Must("up")
	swarm := swarmv1.NewSwarmServiceClient(p.Conn(rpc.Swarm))
	const sentences = 24
	submitted, err := swarm.Submit(t.Context(), &swarmv1.SubmitRequest{Text: strings.Repeat("The house is big.\n", sentences), Roles: []string{"translation"}})
	if err != nil {
		t.Fatal(err)
	}
	victims := []string{rpc.LLM, rpc.Swarm}
	finished := func() (parts []string) {
		for _, event := range p.Events() {
			if event.Kind == "WORKER DONE" {
				parts = append(parts, strings.Split(event.Detail, ":")[0])
			}
		}
		return parts
	}
	for i, victim := range victims {
		endpoint.houses.Add(8)
		testbed.Eventually(t, "some work is done", func() bool { return len(finished()) >= 2+8*i })
		p.Kill(victim)
	}
	endpoint.houses.Add(10 * sentences)
	job, err := analysis.Follow(t.Context(), swarm, submitted.Id, func(*swarmv1.Job) {})
	if err != nil || job.State != swarmv1.State_STATE_DONE || len(strings.Split(job.Report.Translation, "\n")) != sentences {
		t.Fatalf("got %v, %v", job, err)
	}
	if parts := slices.Sorted(slices.Values(finished())); len(slices.Compact(slices.Clone(parts))) != len(parts) {
		t.Errorf("a sub-task was repeated: %q", parts)
	}
}

func TestAFailedRoleLeavesANamedGap(t *testing.T) {
	p := start(t, "model = 'absent'")
	report, result := analyze(t, p, "--only", "topics,summary", "--text", "The farmers sowed wheat. The harvest was large.")
	if result.Code != 1 || report.State != "partial" || len(report.Topics) == 0 || len(report.Gaps) == 0 || report.Gaps[0].Role != "summary" || !strings.Contains(result.Stderr, "absent") {
		t.Errorf("got %+v", result)
	}
}

func TestAJobCanBeCancelledAndItsTextIsErased(t *testing.T) {
	p, endpoint := startWithTranslator(t)
	endpoint.houses.Store(3)
	id := strings.TrimSpace(p.Must("analyze", "--detach", "--only", "translation", "--text", strings.Repeat("The house is big. ", 5000)))
	p.Must("ask", "what time is it")
	p.Must("analyze", "--cancel", id)
	files, _ := filepath.Glob(p.Home.Database(rpc.Swarm) + "*")
	for _, file := range files {
		if content, _ := os.ReadFile(file); strings.Contains(string(content), "The house is big. The house is big.") {
			t.Errorf("the text is still in %s", file)
		}
	}
	p.Must("down")
	if report, result := analyze(t, p, "--job", id); report.State != "cancelled" {
		t.Errorf("got %+v", result)
	}
}

func TestWrongCallsAreRefused(t *testing.T) {
	p := testbed.New(t, "offline = true")
	for want, args := range map[string][]string{
		"empty":             {"--text", " "},
		"binary":            {p.Bin + "/pipit"},
		"no file or folder": {"absent.txt"},
		"the roles are":     {"--only", "mood", orchard},
		"need a question":   {"--only", "answers", orchard},
		"es or en":          {"--to", "fr", orchard},
		"set to be offlin":  {"http://127.0.0.1:1/page"},
		"no job 99":         {"--job", "99"},
	} {
		if result := p.Run(append([]string{"analyze"}, args...)...); result.Code == 0 || !strings.Contains(result.Stderr, want) {
			t.Errorf("%q: %+v", args, result)
		}
	}
}

func TestJobsAndQuestionsAreLimited(t *testing.T) {
	p, endpoint := startWithTranslator(t)
	endpoint.houses.Store(0)
	p.Must("up")
	swarm := swarmv1.NewSwarmServiceClient(p.Conn(rpc.Swarm))
	submit := func(questions ...string) error {
		_, err := swarm.Submit(t.Context(), &swarmv1.SubmitRequest{Text: strings.Repeat("The house is big. ", 500), Roles: []string{"translation"}, Questions: questions})
		return err
	}
	for want, questions := range map[string][]string{"64 questions": slices.Repeat([]string{"Who?"}, 65), "500 bytes": {strings.Repeat("a", 501)}} {
		if err := submit(questions...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if result := p.Pipe(strings.Repeat("A\n", 100_001), "analyze"); !strings.Contains(result.Stderr, "100001 sentences") {
		t.Errorf("got %+v", result)
	}
	var refused atomic.Int32
	var all sync.WaitGroup
	for range 24 {
		all.Go(func() {
			if status.Code(submit()) == codes.ResourceExhausted {
				refused.Add(1)
			}
		})
	}
	if all.Wait(); refused.Load() != 24-16 {
		t.Errorf("%d of 24 jobs at once were refused", refused.Load())
	}
}

func TestSentimentFromAnEndpointNeedsNoLocalModel(t *testing.T) {
	endpoint := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintln(w, `data: {"choices":[{"delta":{"content":"\"negative\""},"finish_reason":"stop"}]}`)
	}))
	defer endpoint.Close()
	p := start(t, fmt.Sprintf("endpoint = %q", endpoint.URL))
	if report, result := analyze(t, p, "--only", "sentiment", "--text", "Awful. It broke at once."); report.Sentiment == nil || report.Sentiment.Label != "negative" || p.Saw("MODEL LOAD") {
		t.Errorf("got %+v, and the local model was loaded: %v", result, p.Saw("MODEL LOAD"))
	}
}

func TestTheClipboardIsTheSessions(t *testing.T) {
	p, folder := testbed.New(t, ""), t.TempDir()
	for name, script := range map[string]string{"wl-paste": "echo no compositor >&2; exit 1", "xclip": "echo"} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte("#!/bin/sh\n"+script+"\n"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	p.Env = append(p.Env, "WAYLAND_DISPLAY=", "PATH="+folder)
	p.Hears("summarize", `{"clipboard": true}`, "!the clipboard is empty…")
}

func TestTheTextPlugin(t *testing.T) {
	p := start(t, "[tools]\ntimeout = '80s'")
	if result := p.Run("tool", "call", "translate", `{"text": "Good morning", "to": "French"}`); result.Code != 1 || !strings.Contains(result.Stderr, "English and Spanish") {
		t.Errorf("French: %+v", result)
	}
	if result := p.Run("tool", "call", "summarize"); result.Code != 3 {
		t.Errorf("nothing to summarise: %+v", result)
	}
	if output := p.Must("tool", "call", "summarize", `{"file": "`+testbed.Root(t)+`/services/swarm/`+orchard+`"}`); !strings.Contains(output, `"summary":"`) {
		t.Errorf("got %s", output)
	}
}
