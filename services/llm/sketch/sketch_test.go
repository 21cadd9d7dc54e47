package sketch

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"pipit/clients/testbed"
	"pipit/services/llm/cache"
	"pipit/services/llm/llama"
	"pipit/services/llm/shape"
)

const text = "The meadow pipit nests on the ground, in rough grass. In 2019, 1,234 of them were counted at Zoë's farm; " +
	`the note said {"flock": true}. ¿Dónde están ahora? Nobody knows, but x = sqrt(2) won't help.`

func open(t *testing.T, path string) (*llama.Model, *llama.Context) {
	model, err := llama.LoadModel(path, llama.ModelOptions{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(model.Close)
	context, err := model.NewContext(llama.ContextOptions{Tokens: 256, Batch: 1, Sequences: 1})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(context.Close)
	context.SetThreads(1)
	return model, context
}

func read(t *testing.T, context *llama.Context, position int, token llama.Token) *llama.Logits {
	logits, err := context.Decode([]llama.Run{{Position: position, Tokens: []llama.Token{token}, Score: true}})
	if err != nil {
		t.Fatal(err)
	}
	return logits[0]
}

func newSketch(t *testing.T, store cache.Store) *Sketch {
	s := &Sketch{Store: store, Threads: func() int { return 2 }}
	t.Cleanup(s.Close)
	return s
}

func TestCeilingsHoldOnATrainedModelAndRuleOutMostTokens(t *testing.T) {
	model, context := open(t, testbed.Model(t, "smollm2-135m"))
	s := newSketch(t, cache.Store{})
	var scored, passed, candidates int
	for position, token := range model.Tokenize(text) {
		logits := read(t, context, position, token)
		if position%3 > 0 {
			continue
		}
		ceilings, exact := s.Ceilings(logits), make([]float32, model.VocabularySize())
		for i := range exact {
			exact[i] = logits.Of(llama.Token(i))
		}
		top := slices.Max(exact)
		for i, logit := range exact {
			if scored++; logit > ceilings[i] {
				passed++
			}
			if ceilings[i] >= top {
				candidates++
			} else if logit == top {
				t.Errorf("after %d tokens, the best is ruled out", position+1)
			}
		}
	}
	if passed > scored/5000 || candidates > scored/20 {
		t.Errorf("of %d logits, %d passed their ceilings and %d had to be computed", scored, passed, candidates)
	}
}

func quantized(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "model.gguf")
	if err := shape.Bare(false).WriteQuantized(path, "Q8_0"); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestASavedSketchIsUsedUnlessDamaged(t *testing.T) {
	_, context := open(t, quantized(t))
	logits, reports := read(t, context, 0, 7), 0
	store := cache.Store{Folder: t.TempDir(), MostBytes: 1 << 20, Report: func(error) { reports++ }}
	want, path := newSketch(t, store).Ceilings(logits), store.Path([]byte(cacheKey))
	made, err := os.Stat(path)
	if err != nil {
		t.Fatal(err)
	}
	got := newSketch(t, store).Ceilings(logits)
	if used, _ := os.Stat(path); !slices.Equal(got, want) || !os.SameFile(made, used) {
		t.Error("the saved sketch was not used as it is")
	}
	if err := os.WriteFile(path, make([]byte, made.Size()), 0o600); err != nil {
		t.Fatal(err)
	}
	if got := newSketch(t, store).Ceilings(logits); !slices.Equal(got, want) || reports != 1 {
		t.Errorf("a damaged sketch was not rebuilt, or was reported %d times", reports)
	}
}

func TestRowsThatCannotBeReadAreAnError(t *testing.T) {
	path := quantized(t)
	_, context := open(t, path)
	logits := read(t, context, 0, 7)
	if err := os.Truncate(path, 0); err != nil {
		t.Fatal(err)
	}
	if logits.Of(3); logits.Head.Err() == nil {
		t.Error("a row of an empty file was read")
	}
}
