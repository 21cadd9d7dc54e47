package convert

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pipit/clients/testbed"
	"pipit/services/llm/llama"
)

// The tests' model was made by this package when it was installed. Leaving out the
// permutation or the tokenizer's name still gives fluent text, so only a reference shows it.
func TestAConvertedModelAgreesWithTheReference(t *testing.T) {
	var reference struct {
		Text      string
		Tokens    []llama.Token
		Likeliest []struct {
			Token   llama.Token
			Logprob float64
		}
	}
	if err := readJSON("testdata", "reference.json", &reference); err != nil || len(reference.Likeliest) == 0 {
		t.Fatal("no reference:", err)
	}
	model, err := llama.LoadModel(testbed.Model(t, "smollm2-135m"), llama.ModelOptions{})
	if err != nil {
		t.Fatal(err)
	}
	defer model.Close()
	tokens := model.Tokenize(reference.Text)
	if !slices.Equal(tokens, reference.Tokens) {
		t.Fatalf("the tokens are %v, want %v", tokens, reference.Tokens)
	}
	context, err := model.NewContext(llama.ContextOptions{Tokens: 256, Batch: len(tokens), Sequences: 1})
	if err != nil {
		t.Fatal(err)
	}
	defer context.Close()
	context.SetThreads(1)
	logits, err := context.Decode([]llama.Run{{Tokens: tokens, Score: true}})
	if err != nil {
		t.Fatal(err)
	}
	total := 0.0
	for token := range llama.Token(model.VocabularySize()) {
		total += math.Exp(float64(logits[0].Of(token)))
	}
	for _, want := range reference.Likeliest {
		if got := float64(logits[0].Of(want.Token)) - math.Log(total); math.Abs(got-want.Logprob) > 0.3 {
			t.Errorf("token %d has a log-probability of %.3f, want %.3f", want.Token, got, want.Logprob)
		}
	}
}

func TestAModelThatWouldComeOutWrongIsRefused(t *testing.T) {
	for want, tokenizer := range map[string]string{
		"SmolLM's tokenizer": `{"pre_tokenizer": {"type": "Metaspace"}}`,
		"only 2 tokens":      `{"pre_tokenizer": {"pretokenizers": [{"type": "Digits"}, {"type": "ByteLevel"}]}, "model": {"vocab": {"a": 2}}}`,
	} {
		folder := t.TempDir()
		for name, content := range map[string]string{"config.json": `{"model_type": "llama", "vocab_size": 2}`, "tokenizer.json": tokenizer, "tokenizer_config.json": "{}"} {
			if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if err := Folder(folder, filepath.Join(folder, "out.gguf"), "Q8_0"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
