//go:build emulated

// Package arm64 compares a pipit that is built for arm64, and emulated, with this machine's. `make test-arm64` runs it.
package arm64

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pipit/clients/session"
	"pipit/clients/testbed"
	embedv1 "pipit/proto/pipit/embed/v1"
	llmv1 "pipit/proto/pipit/llm/v1"
	piperv1 "pipit/proto/pipit/piper/v1"
	"pipit/proto/rpc"
	"pipit/services/llm/shape"
	"pipit/services/platform/audio"
)

// Emulation is about a hundred times slower, so inputs are short, and nothing may idle out or be given up on. qemu's own memory counts too.
const config = `offline = true
launcher.idle = "1h"
launcher.hang_after = "10m"
launcher.limits_mb = { agent = 900, embed = 900, stt = 900, whisper = 900, tts = 900, piper = 900, tools = 900, plugin = 900 }
tools.timeout = "10m"
llm.threads = 1
llm.context = 512
llm.unload = "never"
`

// result has words, which must be the same on every CPU, and numbers, which must be close.
type result struct {
	words   string
	numbers []float32
}

type scenario struct {
	name, config string
	tolerance    float64
	run          func(context.Context, *testing.T, *testbed.Pipit) result
}

func TestARMAgreesWithThisMachine(t *testing.T) {
	builds := os.Getenv("PIPIT_ARM64")
	if builds == "" {
		t.Fatal("run `make test-arm64`")
	}
	trained := "llm.model = 'smollm2-135m'\n"
	for _, s := range []scenario{
		{"Vosk to espeak-ng", "whisper.model = 'none'\ntts.engine = 'espeak'\n", 0, speechToSpeech},
		{"encoder", "", 0.01, encoding},
		{"chat", trained, 0, chat},
		{"tool call", trained, 0.15, toolCall},
		{"hybrid with K types", fmt.Sprintf("llm.model = %q\n", narrowQwen(t)), 0.03, choosing},
		{"Whisper", "", 0, dictation},
		{"Piper", "tts.engine = 'piper'\n", 0, naturalVoice},
	} {
		t.Run(s.name, func(t *testing.T) {
			want := s.runOn(t, "", "")
			for _, cpu := range []string{"cortex-a76", "cortex-a53"} {
				t.Run(cpu, func(t *testing.T) {
					t.Parallel()
					got := s.runOn(t, cpu, filepath.Join(builds, cpu))
					var largest float64
					for i := range min(len(got.numbers), len(want.numbers)) {
						largest = max(largest, math.Abs(float64(got.numbers[i]-want.numbers[i])))
					}
					if got.words != want.words || len(got.numbers) != len(want.numbers) || !(largest <= s.tolerance) {
						t.Errorf("it gave %v, and this machine %v", got, want)
					}
					t.Logf("%q; %d numbers differ by %.4f at the most", got.words, len(got.numbers), largest)
				})
			}
		})
	}
}

// runOn takes this machine's build if it is given no CPU.
func (s scenario) runOn(t *testing.T, cpu, bin string) result {
	p := testbed.New(t, config+s.config)
	if cpu != "" {
		p.Bin, p.Env = bin, append(p.Env, "QEMU_CPU="+cpu)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Minute)
	defer cancel()
	output(t, p, "up")
	return s.run(ctx, t, p)
}

// output runs a command for as long as it takes.
func output(t *testing.T, p *testbed.Pipit, args ...string) []byte {
	command := p.Command(args...)
	command.Stderr = t.Output()
	written, err := command.Output()
	if err != nil {
		t.Fatalf("pipit %q: %v: %s", args, err, written)
	}
	return written
}

func sample(t *testing.T) string {
	return filepath.Join(testbed.Root(t), "clients/cli/testdata/what-time-is-it.wav")
}

func mustHoldSpeech(ctx context.Context, t *testing.T, path string) {
	wav, err := audio.Open(ctx, path)
	if err != nil {
		t.Fatal(err)
	}
	defer wav.Close()
	if wav.Length < 200*time.Millisecond {
		t.Errorf("the speech lasts %v", wav.Length)
	}
}

func speechToSpeech(ctx context.Context, t *testing.T, p *testbed.Pipit) result {
	var report session.Report
	reply := filepath.Join(p.Root, "reply.wav")
	if err := json.Unmarshal(output(t, p, "ask", "--json", "--audio", sample(t), "--speak-to", reply), &report); err != nil || len(report.Steps) != 1 {
		t.Fatalf("it gave %+v, %v", report, err)
	}
	mustHoldSpeech(ctx, t, reply)
	return result{words: fmt.Sprint(report.Heard, ": ", report.Steps[0].Action, ", ", report.Status)}
}

func dictation(_ context.Context, t *testing.T, p *testbed.Pipit) result {
	return result{words: string(output(t, p, "transcribe", sample(t)))}
}

// Piper draws noise for each sentence, so its speech is compared by what Whisper on this machine hears in it.
func naturalVoice(ctx context.Context, t *testing.T, p *testbed.Pipit) result {
	// Emulated, the voice takes so long to load that espeak-ng would stand in for it.
	loading, err := piperv1.NewPiperServiceClient(p.Conn(rpc.Piper)).WatchVoice(ctx, &piperv1.WatchVoiceRequest{})
	if err == nil {
		_, err = loading.Recv()
	}
	if err != nil {
		t.Fatal(err)
	}
	speech := filepath.Join(p.Root, "speech.wav")
	output(t, p, "say", "--speak-to", speech, "Good morning.")
	mustHoldSpeech(ctx, t, speech)
	heard := string(output(t, testbed.New(t, "offline = true"), "transcribe", speech))
	return result{words: strings.ToLower(strings.Trim(heard, ".!\n"))}
}

func encoding(ctx context.Context, t *testing.T, p *testbed.Pipit) result {
	embedded, err := embedv1.NewEmbedServiceClient(p.Conn(rpc.Embed)).Embed(ctx, &embedv1.EmbedRequest{Texts: []string{"Will it rain in Oslo?"}})
	if err != nil {
		t.Fatal(err)
	}
	return result{numbers: embedded.Vectors[0].Values}
}

// loadedModel checks that the build uses dot-product instructions, and repacks, on just the CPU that has them.
func loadedModel(ctx context.Context, t *testing.T, p *testbed.Pipit) llmv1.LlmServiceClient {
	llm := llmv1.NewLlmServiceClient(p.Conn(rpc.LLM))
	model, err := llm.Describe(ctx, &llmv1.DescribeRequest{})
	if err != nil {
		t.Fatal(err)
	}
	if want := filepath.Base(p.Bin) == "cortex-a76"; slices.Contains(model.CpuFeatures, "DOTPROD") != want || model.Repacked != want {
		t.Errorf("the model is %v", model)
	}
	return llm
}

func chat(ctx context.Context, t *testing.T, p *testbed.Pipit) (r result) {
	request := &llmv1.GenerateRequest{
		Messages: []*llmv1.Message{{Role: "system", Content: "Go."}, {Role: "user", Content: "Count."}}, AnswerPrefix: "one, two, three,", MaxTokens: 3, TrimHistory: true,
	}
	for part, err := range rpc.Receive(loadedModel(ctx, t, p).Generate(ctx, request)) {
		if err != nil {
			t.Fatal(err)
		}
		r.words += part.Text
	}
	return r
}

func toolCall(ctx context.Context, t *testing.T, p *testbed.Pipit) result {
	picked, err := loadedModel(ctx, t, p).PickAction(ctx, &llmv1.PickActionRequest{Request: "ring Ana", Actions: []*llmv1.Action{
		{Name: "get_time", Description: "time"},
		{
			Name: "make_call", Description: "phone", Quoted: []string{"to"}, ParamsSchema: `{"type":"object","required":["to"],"properties":{"to":{"type":"string"}}}`,
			Samples: []*llmv1.Sample{{Request: "ring Kim", ParamsJson: `{"to":"Kim"}`}},
		},
	}})
	if err != nil {
		t.Fatal(err)
	}
	return result{picked.Action + " " + picked.ParamsJson, []float32{picked.Probability}}
}

// narrowQwen is the default model's architecture and quantisation, as narrow as the K types allow.
func narrowQwen(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "narrow.gguf")
	narrow := shape.Qwen{Layers: 4, Width: 256, FeedForward: 512, Heads: 2, KVHeads: 1, HeadSize: 256, StateSize: 128, StateHeads: 4}
	model, err := shape.RandomQwen(os.Getenv("PIPIT_LLAMA_SOURCE"), narrow)
	if err = errors.Join(err, model.WriteQuantized(path, "Q4_K_M")); err != nil {
		t.Fatal(err)
	}
	return path
}

func choosing(ctx context.Context, t *testing.T, p *testbed.Pipit) result {
	chosen, err := loadedModel(ctx, t, p).Choose(ctx, &llmv1.ChooseRequest{
		Messages: []*llmv1.Message{{Role: "user", Content: "Which animal is it?"}}, Labels: []string{"red fox", "red deer", "seal", "heron", "owl"},
	})
	if err != nil {
		t.Fatal(err)
	}
	return result{numbers: chosen.Probabilities}
}
