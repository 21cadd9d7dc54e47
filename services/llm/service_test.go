package llm

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"pipit/clients/testbed"
	launcherv1 "pipit/proto/pipit/launcher/v1"
	llmv1 "pipit/proto/pipit/llm/v1"
	"pipit/proto/rpc"
)

func start(t *testing.T, config string) (*testbed.Pipit, llmv1.LlmServiceClient) {
	p := testbed.New(t, fmt.Sprintf("[llm]\nmodel = %q\nthreads = 1\n%s", testbed.Model(t, "smollm2-135m"), config))
	p.Must("up")
	return p, llmv1.NewLlmServiceClient(p.Conn(rpc.LLM))
}

func ask(text string) []*llmv1.Message { return []*llmv1.Message{{Role: "user", Content: text}} }

func generate(ctx context.Context, client llmv1.LlmServiceClient, request *llmv1.GenerateRequest) (text string, err error) {
	for part, err := range rpc.Receive(client.Generate(ctx, request)) {
		if err != nil {
			return text, err
		}
		text += part.Text
	}
	return text, nil
}

var torch = &llmv1.PickActionRequest{Request: "torch off", Shortlist: []string{"set_torch"}, Actions: []*llmv1.Action{
	{Name: "chat", Description: "anything else"},
	{
		Name: "set_torch", Description: "switch the torch", Samples: []*llmv1.Sample{{Request: "light on", ParamsJson: `{"on":true}`}},
		ParamsSchema: `{"type":"object","required":["on"],"properties":{"on":{"type":"boolean"}},"additionalProperties":false}`,
	},
}}

func TestThePrefixOutlivesAnUnload(t *testing.T) {
	p, client := start(t, "")
	first, err := client.PickAction(t.Context(), torch)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := p.Launcher().Stop(t.Context(), &launcherv1.StopRequest{Service: rpc.LLM}); err != nil {
		t.Fatal(err)
	}
	second, err := client.PickAction(t.Context(), torch)
	if err != nil || first.Usage.ReusedTokens != 0 || second.Usage.ReusedTokens < second.Usage.PromptTokens-10 || second.ParamsJson != first.ParamsJson {
		t.Errorf("first %v, then %v (%v)", first, second, err)
	}
	if _, err := generate(t.Context(), client, &llmv1.GenerateRequest{Messages: ask("Hi"), JsonSchema: "{"}); status.Code(err) != codes.InvalidArgument {
		t.Errorf("a bad schema gave %v", err)
	}
}

func TestTheQueueIsBoundedAndCancellingEmptiesIt(t *testing.T) {
	_, client := start(t, "")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	long := &llmv1.GenerateRequest{Messages: ask("Go on."), MaxTokens: 2000, IgnoreEnd: true, Priority: llmv1.Priority_PRIORITY_BATCH}
	ended := make(chan error, mostCalls+1)
	for range mostCalls + 1 {
		go func() {
			_, err := generate(ctx, client, long)
			ended <- err
		}()
	}
	if err := <-ended; status.Code(err) != codes.ResourceExhausted {
		t.Fatalf("one call too many gave %v", err)
	}
	short := &llmv1.GenerateRequest{Messages: ask("Hello."), MaxTokens: 2}
	if text, err := generate(t.Context(), client, short); err != nil || text == "" || len(ended) > 0 {
		t.Errorf("a spoken call behind a full queue gave %q, %v, after %d others had ended", text, err, len(ended))
	}
	cancel()
	short.Priority = llmv1.Priority_PRIORITY_BATCH
	testbed.Eventually(t, "batch work is taken again", func() bool {
		_, err := generate(t.Context(), client, short)
		return err == nil
	})
}

// llamaServer starts a real one. It is not among what `make test` installs, since compiling it takes minutes.
func llamaServer(t *testing.T) (address string, stop func()) {
	program := filepath.Join(testbed.Root(t), "bin", "peers", "llama-server")
	if _, err := os.Stat(program); err != nil {
		if program, err = exec.LookPath("llama-server"); err != nil {
			testbed.Missing(t, "llama-server (`make peers` builds it)")
		}
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	port := fmt.Sprint(listener.Addr().(*net.TCPAddr).Port)
	_ = listener.Close()
	cmd := exec.Command(program, "-m", testbed.Model(t, "smollm2-135m"), "--host", "127.0.0.1", "--port", port, "-t", "1", "-c", "512", "-np", "1", "--api-key", "sesame")
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	stop = func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}
	t.Cleanup(stop)
	address = "http://127.0.0.1:" + port
	testbed.Eventually(t, "llama-server is ready", func() bool {
		response, err := http.Get(address + "/health")
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	})
	return address, stop
}

func loadedLocally(p *testbed.Pipit) bool {
	log, _ := os.ReadFile(filepath.Join(p.Home.Logs, "pipit.log"))
	return strings.Contains(string(log), "MODEL LOAD")
}

func TestAnEndpointAnswersUntilItIsGone(t *testing.T) {
	address, stop := llamaServer(t)
	key := filepath.Join(t.TempDir(), "key")
	if err := os.WriteFile(key, []byte("sesame\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	p, client := start(t, fmt.Sprintf("endpoint = %q\nendpoint_key_file = %q\n", address+"/", key))
	count := &llmv1.GenerateRequest{Messages: ask("Count to ten."), AnswerPrefix: "one, two, three,", Stop: []string{", six"}}
	if text, err := generate(t.Context(), client, count); err != nil || text != " four, five" {
		t.Errorf("counting gave %q, %v", text, err)
	}
	if picked, err := client.PickAction(t.Context(), torch); err != nil || picked.Action != "set_torch" || !strings.Contains(picked.Answer, `"params"`) {
		t.Errorf("picking gave %v, %v", picked, err)
	}
	if chosen, err := client.Choose(t.Context(), &llmv1.ChooseRequest{Messages: ask("The capital of France is"), Labels: []string{"Oslo", "Paris"}}); err != nil || chosen.Best != 1 {
		t.Errorf("choosing gave %v, %v", chosen, err)
	}
	long := append(ask(strings.Repeat("bird ", 600)), &llmv1.Message{Role: "assistant", Content: "Yes."}, ask("Hello.")[0])
	if _, err := generate(t.Context(), client, &llmv1.GenerateRequest{Messages: long}); status.Code(err) != codes.InvalidArgument {
		t.Errorf("too long a prompt gave %v", err)
	}
	if _, err := generate(t.Context(), client, &llmv1.GenerateRequest{Messages: long, TrimHistory: true, MaxTokens: 1}); err != nil {
		t.Errorf("too long a history gave %v", err)
	}
	_, keyless := start(t, fmt.Sprintf("endpoint = %q\n", address+"/v1"))
	if _, err := generate(t.Context(), keyless, count); err == nil || !strings.Contains(err.Error(), "endpoint_key_file") {
		t.Errorf("a missing key gave %v", err)
	}
	if loadedLocally(p) {
		t.Error("the local model was loaded while the endpoint answered")
	}
	stop()
	if text, err := generate(t.Context(), client, count); err != nil || text != " four, five" {
		t.Errorf("with the endpoint gone, counting gave %q, %v", text, err)
	}
	testbed.Eventually(t, "the local model's load is logged", func() bool { return loadedLocally(p) })
}

func TestAnAnswerThatBreaksOffIsNotBegunAgain(t *testing.T) {
	endpoint := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `data: {"choices":[{"delta":{"content":"Once upon"}}]}`+"\n\n")
	}))
	defer endpoint.Close()
	_, client := start(t, fmt.Sprintf("endpoint = %q\n", endpoint.URL))
	if text, err := generate(t.Context(), client, &llmv1.GenerateRequest{Messages: ask("Tell a story.")}); err == nil || text != "Once upon" {
		t.Errorf("it gave %q, %v", text, err)
	}
}

func TestAnEndpointsThinkingIsNotPassedOn(t *testing.T) {
	endpoint := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		for _, piece := range []string{"<thi", "nk>They want a bird.</", "think>\n\nA pipit."} {
			fmt.Fprintf(w, `data: {"choices":[{"delta":{"content":%q}}]}`+"\n\n", piece)
		}
		fmt.Fprint(w, `data: {"choices":[{"finish_reason":"stop"}]}`+"\n\n")
	}))
	defer endpoint.Close()
	_, client := start(t, fmt.Sprintf("endpoint = %q\n", endpoint.URL))
	if text, err := generate(t.Context(), client, &llmv1.GenerateRequest{Messages: ask("Name a bird.")}); err != nil || text != "A pipit." {
		t.Errorf("it gave %q, %v", text, err)
	}
}

func TestOfflineKeepsPromptsFromTheEndpoint(t *testing.T) {
	endpoint := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the endpoint was called") }))
	defer endpoint.Close()
	p, client := start(t, fmt.Sprintf("endpoint = %q\n", endpoint.URL))
	p.Must("config", "set", "offline", "true")
	if _, err := generate(t.Context(), client, &llmv1.GenerateRequest{Messages: ask("Hello"), MaxTokens: 1}); err != nil {
		t.Error(err)
	}
}
