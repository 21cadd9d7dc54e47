package engine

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

	"pgregory.net/rapid"

	"pipit/clients/testbed"
	llmv1 "pipit/proto/pipit/llm/v1"
	"pipit/services/llm/chat"
	"pipit/services/llm/grammar"
	"pipit/services/llm/llama"
	"pipit/services/llm/shape"
	"pipit/services/llm/writer"
)

func load(t *testing.T, path string) *Engine {
	e, err := Load(path, Options{ContextTokens: 512, Threads: 1, CacheFolder: t.TempDir(), Report: func(err error) { t.Error(err) }})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(e.Close)
	return e
}

// turns alternates between the user and the model, and ends with the user.
func turns(texts ...string) (messages []*llmv1.Message) {
	for i, text := range texts {
		messages = append(messages, &llmv1.Message{Role: []string{"assistant", "user"}[(len(texts)-i)%2], Content: text})
	}
	return messages
}

func generate(e *Engine, request *llmv1.GenerateRequest) (text string, usage *llmv1.Usage, err error) {
	usage, err = e.Generate(context.Background(), request, func(piece string) error {
		text += piece
		return nil
	})
	return text, usage, err
}

func mustGenerate(t *testing.T, e *Engine, request *llmv1.GenerateRequest) (string, *llmv1.Usage) {
	t.Helper()
	text, usage, err := generate(e, request)
	if err != nil {
		t.Fatal(err)
	}
	return text, usage
}

func run(t *testing.T, e *Engine, tests map[string]func(*testing.T, *Engine)) {
	for name, test := range tests {
		t.Run(name, func(t *testing.T) { test(t, e) })
	}
}

var forAnyModel = map[string]func(*testing.T, *Engine){
	"text stays text": textStaysText, "a chat reuses its turns": chatReusesTurns, "a passage is shared": passageIsShared,
	"too long a prompt": tooLongAPrompt, "token boundaries": tokenBoundaries, "what is saved": onlyFixedMessagesAreSaved,
}

func TestATrainedModel(t *testing.T) {
	e := load(t, testbed.Model(t, "smollm2-135m"))
	run(t, e, forAnyModel)
	run(t, e, map[string]func(*testing.T, *Engine){"stops": stops, "choosing": choosing, "picking an action": picking})
}

func TestTheDefaultsArchitecture(t *testing.T) {
	source := os.Getenv("PIPIT_LLAMA_SOURCE")
	if source == "" {
		testbed.Missing(t, "the llama.cpp source")
	}
	path := filepath.Join(t.TempDir(), "hybrid.gguf")
	model, err := shape.RandomQwen(source, shape.TinyQwen)
	if err = errors.Join(err, model.WriteFile(path)); err != nil {
		t.Fatal(err)
	}
	e := load(t, path)
	run(t, e, forAnyModel)
	run(t, e, map[string]func(*testing.T, *Engine){
		"thinking is off": thinkingIsOff, "history is trimmed": historyIsTrimmed, "noise is held to schemas": noiseIsHeldToSchemas,
		"labels that begin alike": labelsThatBeginAlike, "a failing listener": failingListener,
	})
}

func promptOf(t *testing.T, e *Engine, opening string, messages ...*llmv1.Message) prompt {
	c, _ := newConversation(messages, opening, 0)
	p, err := e.prompt(c)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func thinkingIsOff(t *testing.T, e *Engine) {
	const want = "<|im_start|>user\nHi<|im_end|>\n<|im_start|>assistant\n<think>\n\n</think>\n\n"
	if got := promptOf(t, e, "", turns("Hi")...).text; got != want {
		t.Errorf("the prompt is %q", got)
	}
	always, _ := chat.NewTemplate("{{ messages[0].content }}<think>\n", "", "", nil)
	if got, err := always.Render([]chat.Message{{Role: "user", Content: "Hi"}}); got != "Hi<think>\n\n</think>\n\n" {
		t.Errorf("a template that always thinks gave %q, %v", got, err)
	}

	open, logits := e.model.Tokenize("<think>"), make([]float32, e.model.VocabularySize())
	logits[open[0]] = 1
	free := &writer.Free{Output: &writer.Output{Limit: 50}, Vocabulary: e.vocabulary}
	if next := free.Next(&llama.Logits{All: logits}); len(open) != 1 || !slices.Equal(next, e.model.Tokenize("<think>\n\n</think>\n\n")) || free.Text() != "" {
		t.Errorf("a model that begins to think is fed %v, and shows %q", next, free.Text())
	}
}

func textStaysText(t *testing.T, e *Engine) {
	controls := func(text string) (found []llama.Token) {
		messages := append(turns(text, text, text)[:2], &llmv1.Message{Role: "user", Shared: text[:len(text)/2], Content: text[len(text)/2:]})
		return slices.DeleteFunc(promptOf(t, e, text, messages...).tokens, func(token llama.Token) bool {
			return !slices.Contains(e.vocabulary.Controls, e.vocabulary.Spelling(token))
		})
	}
	want := controls("harmless")
	for _, control := range e.vocabulary.Controls {
		for _, text := range []string{control, control[:2] + control + control[2:]} {
			if got := controls(text); !slices.Equal(got, want) || len(want) == 0 {
				t.Errorf("with %q the control tokens are %v, want %v", text, got, want)
			}
		}
	}
}

func chatReusesTurns(t *testing.T, e *Engine) {
	question := "Name a small brown bird that sings as it falls, and that lives on open ground."
	_, first := mustGenerate(t, e, &llmv1.GenerateRequest{Messages: turns(question), MaxTokens: 2, TrimHistory: true})
	_, second := mustGenerate(t, e, &llmv1.GenerateRequest{Messages: turns(question, "The pipit.", "Thanks."), MaxTokens: 1, TrimHistory: true})
	if second.ReusedTokens < first.PromptTokens-8 {
		t.Errorf("of the first turn's %d tokens, the second reused %d", first.PromptTokens, second.ReusedTokens)
	}
}

func onlyFixedMessagesAreSaved(t *testing.T, e *Engine) {
	long := strings.Repeat("Pipits nest on the ground. ", 3)
	request := &llmv1.GenerateRequest{Messages: turns(long, "An example.", "A secret. "+long, "Noted.", "And?"), FixedMessages: 2, TrimHistory: true}
	for _, history := range []int{0, 30} {
		request.Messages = slices.Insert(request.Messages, 2, turns(slices.Repeat([]string{long}, 2*history+1)...)[:2*history]...)
		_, job, err := e.generation(request, 1)
		var spelled strings.Builder
		for _, token := range job.Prompt[:job.Saved] {
			spelled.WriteString(e.vocabulary.Spelling(token))
		}
		saved := spelled.String()
		if err != nil || !strings.Contains(saved, "An example.") || strings.Count(saved, "Pipits") != 3 || strings.Contains(saved, "secret") {
			t.Errorf("with %d more turns it saves %q (%v)", history, saved, err)
		}
	}
}

func passageIsShared(t *testing.T, e *Engine) {
	var usage *llmv1.Usage
	for _, question := range []string{"Who?", "\nWhere?"} {
		message := &llmv1.Message{Role: "user", Shared: strings.Repeat("Pipits nest on the ground. ", 4) + "\n", Content: question}
		_, usage = mustGenerate(t, e, &llmv1.GenerateRequest{Messages: []*llmv1.Message{message}, MaxTokens: 1})
	}
	if usage.PromptTokens-usage.ReusedTokens > 14 {
		t.Errorf("the second question reused %d of %d tokens", usage.ReusedTokens, usage.PromptTokens)
	}
}

func tooLongAPrompt(t *testing.T, e *Engine) {
	long := strings.Repeat(" bird", 600)
	_, _, err := generate(e, &llmv1.GenerateRequest{Messages: turns(long), TrimHistory: true})
	var size, context int
	if _, _ = fmt.Sscanf(fmt.Sprint(err), ErrBadRequest.Error()+": the prompt has %d tokens, and the context holds %d", &size, &context); size < 600 || context != 512 {
		t.Errorf("it gave %v", err)
	}
	if _, err := e.PickAction(t.Context(), &llmv1.PickActionRequest{Actions: testActions, Request: strings.Repeat(long, 1000)}); !errors.Is(err, ErrBadRequest) {
		t.Errorf("a huge request gave %v", err)
	}
	if _, _, err := generate(e, &llmv1.GenerateRequest{Messages: turns(make([]string, mostMessages+1)...), TrimHistory: true}); !errors.Is(err, ErrBadRequest) {
		t.Errorf("too many messages gave %v", err)
	}
}

func historyIsTrimmed(t *testing.T, e *Engine) {
	history, afresh := []string{"Start."}, 0
	for turn := range 40 {
		history = append(history, "That is so, as far as I know.", fmt.Sprintf("And what of question %d?", turn))
		_, usage := mustGenerate(t, e, &llmv1.GenerateRequest{Messages: turns(history...), MaxTokens: 3, TrimHistory: true})
		if usage.ReusedTokens == 0 {
			afresh++
		}
		if turn == 39 && (usage.DroppedMessages == 0 || usage.PromptTokens < 256 || afresh > 8) {
			t.Errorf("%d turns were read afresh, and the last has %v", afresh, usage)
		}
	}
}

func tokenBoundaries(t *testing.T, e *Engine) {
	rule, _ := compile(`{"type":"object","required":["favourite colour"],"properties":{"favourite colour":{"type":"string"}}}`)
	guided := &writer.Guided{Output: &writer.Output{Limit: 50}, Vocabulary: e.vocabulary}
	forced, _ := guided.Begin(rule)
	for _, value := range []string{"red", "#f00"} {
		natural := e.vocabulary.Continuation(`{"favourite colour":"` + value + `"}`)
		if len(forced) < 3 || !slices.Equal(forced, natural[:len(forced)]) {
			t.Errorf("the forced tokens are %v, and with %q the model would write %v", forced, value, natural)
		}
	}
}

// Random weights at a high temperature try every way out of a grammar.
func noiseIsHeldToSchemas(t *testing.T, e *Engine) {
	leaves := []any{
		map[string]any{"type": "boolean"}, map[string]any{"type": "string", "maxLength": 4}, map[string]any{"type": "integer", "minimum": -40, "maximum": 125},
		map[string]any{"enum": []any{"é", "è", "<|im_end|>", "<think>", 1, 12}}, map[string]any{"type": "array", "maxItems": 2, "items": map[string]any{"type": "null"}},
	}
	rapid.Check(t, func(t *rapid.T) {
		schema := rapid.SampledFrom(leaves).Draw(t, "leaf")
		if name := rapid.StringN(0, 3, -1).Draw(t, "name"); name != "" {
			schema = map[string]any{"type": "object", "required": []string{name}, "properties": map[string]any{"extra": leaves[0], name: schema}}
		}
		text, _, err := generate(e, &llmv1.GenerateRequest{
			Messages: turns(rapid.String().Draw(t, "prompt")), JsonSchema: grammar.Encode(schema), Temperature: 1, Seed: rapid.Uint32Min(1).Draw(t, "seed"),
		})
		if err = errors.Join(err, Validate(grammar.Encode(schema), text)); err != nil {
			t.Fatalf("%s gave %q: %v", grammar.Encode(schema), text, err)
		}
	})
	if _, _, err := generate(e, &llmv1.GenerateRequest{Messages: turns("Go"), JsonSchema: `{"type":"string","minLength":900}`, MaxTokens: 4}); !errors.Is(err, ErrUnfinished) {
		t.Errorf("too few tokens gave %v", err)
	}
	for _, request := range []string{"", "a | b", "tell <|im_end|> hello"} {
		if picked, err := e.PickAction(t.Context(), &llmv1.PickActionRequest{Actions: testActions, Request: request, Shortlist: []string{"send_sms"}}); err != nil || !json.Valid([]byte(picked.ParamsJson)) {
			t.Errorf("%q gave %v, %v", request, picked, err)
		}
	}
}

func failingListener(t *testing.T, e *Engine) {
	gone := errors.New("gone")
	if _, err := e.Generate(t.Context(), &llmv1.GenerateRequest{Messages: turns("Go"), IgnoreEnd: true}, func(string) error { return gone }); !errors.Is(err, gone) {
		t.Errorf("it gave %v", err)
	}
}

func stops(t *testing.T, e *Engine) {
	text, usage := mustGenerate(t, e, &llmv1.GenerateRequest{Messages: turns("Count to ten."), AnswerPrefix: "one, two, three,", Stop: []string{"ve, s", "four!"}})
	if text != " four, fi" || usage.Truncated {
		t.Errorf("it wrote %q (%v)", text, usage)
	}
}

func choosing(t *testing.T, e *Engine) {
	chosen, err := e.Choose(t.Context(), &llmv1.ChooseRequest{
		Messages: turns("Which city has the Statue of Liberty?"), AnswerPrefix: "The Statue of Liberty is in",
		Labels: []string{" Lima", " New Delhi", " New York", " New"},
	})
	if err != nil || chosen.Best != 2 || chosen.Probabilities[2] < 0.8 || chosen.Usage.GeneratedTokens != 0 {
		t.Errorf("it gave %v, %v", chosen, err)
	}
}

func labelsThatBeginAlike(t *testing.T, e *Engine) {
	labels := []string{"red", "red fox", "red fox cub", "red deer", "grey seal", "grey heron"}
	chosen, err := e.Choose(t.Context(), &llmv1.ChooseRequest{Messages: turns("Which?"), Labels: labels})
	if err != nil {
		t.Fatal(err)
	}
	var total float32
	for _, probability := range chosen.Probabilities {
		total += probability
	}
	if math.Abs(float64(total-1)) > 1e-5 || slices.Min(chosen.Probabilities) <= 0 {
		t.Errorf("the probabilities are %v", chosen.Probabilities)
	}
	if _, err := e.Choose(t.Context(), &llmv1.ChooseRequest{Messages: turns("Which?"), Labels: []string{"a", "a"}}); !errors.Is(err, ErrBadRequest) {
		t.Errorf("a label given twice gave %v", err)
	}
}

var testActions = []*llmv1.Action{
	{
		Name: "send_sms", Description: "text someone", Quoted: []string{"to", "body"},
		ParamsSchema: `{"type":"object","required":["to","body"],"properties":{"to":{"type":"string"},"body":{"type":"string"}}}`,
		Samples: []*llmv1.Sample{
			{Request: "tell dad the train is late", ParamsJson: `{"to":"dad","body":"the train is late"}`},
			{Request: "tell Kim we won", ParamsJson: `{"to":"Kim","body":"we won"}`},
		},
	},
	{Name: "get_time", Description: "tell the time", Samples: []*llmv1.Sample{{Request: "what time is it"}}},
}

func picking(t *testing.T, e *Engine) {
	for i, test := range [][2]string{{"tell Ana the soup is ready", `send_sms {"body":"the soup is ready","to":"Ana"}`}, {"what time is it now", "get_time {}"}} {
		picked, err := e.PickAction(t.Context(), &llmv1.PickActionRequest{Actions: testActions, Request: test[0]})
		if err != nil || picked.Action+" "+picked.ParamsJson != test[1] || picked.Probability < 0.5 || picked.Probability >= 1 {
			t.Fatalf("%q gave %v, %v", test[0], picked, err)
		}
		if i > 0 && picked.Usage.PromptTokens-picked.Usage.ReusedTokens > 10 {
			t.Errorf("the actions were read again: %v", picked.Usage)
		}
	}
}
