package router

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/google/jsonschema-go/jsonschema"

	llmv1 "pipit/proto/pipit/llm/v1"
	pluginv1 "pipit/proto/pipit/plugin/v1"
	"pipit/proto/rpc"
	"pipit/services/agent/slots"
	"pipit/services/agent/words"
)

// vocabulary is the telling words of an action's description, patterns and examples.
func vocabulary(action *pluginv1.Action) []string {
	text := strings.ToLower(strings.Join(slices.Concat([]string{action.Description}, action.Patterns, action.Examples), " "))
	all := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && r != '\'' })
	slices.Sort(all)
	return slices.DeleteFunc(slices.Compact(all), func(word string) bool { return slices.Contains(words.English().Common, word) })
}

// candidates are the actions that share a telling word with the request. A small
// model that may choose any action too often runs one for a plain question.
func (r *Router) candidates(sentence words.Sentence) []*Action {
	return slices.DeleteFunc(slices.Clone(r.actions), func(action *Action) bool {
		return !slices.ContainsFunc(sentence.Words, func(word words.Word) bool {
			_, found := slices.BinarySearch(action.vocabulary, word.Text)
			return found
		})
	})
}

type call struct {
	Action string         `json:"action"`
	Params map[string]any `json:"params"`
}

// prompt names every action whatever the candidates, so that the model reads it only once.
func (r *Router) prompt(text string) []*llmv1.Message {
	language := words.English()
	system := &llmv1.Message{Role: "system", Content: language.Prompts.Route}
	messages := []*llmv1.Message{system}
	show := func(text, answer string) {
		messages = append(messages, &llmv1.Message{Role: "user", Content: text}, &llmv1.Message{Role: "assistant", Content: answer})
	}
	chats := language.ChatSamples
	for i, action := range r.actions {
		system.Content += fmt.Sprintf("\n%s(%s): %s", action.Name, strings.Join(action.Schema.Names(), ", "), action.Description)
		if action.Sample != nil {
			show(action.Sample.Text, action.sampleAnswer())
		}
		if i%2 == 1 && len(chats) > 0 {
			show(chats[0], `{"action":"chat","params":{}}`)
			chats = chats[1:]
		}
	}
	system.Content += fmt.Sprintf("\n%s(): %s", Chat, language.Prompts.ChatAction)
	return append(messages, &llmv1.Message{Role: "user", Content: text})
}

// sampleAnswer writes the parameters in the order that the model must.
func (a *Action) sampleAnswer() string {
	var pairs []string
	for _, name := range a.Schema.Names() {
		if value, ok := a.Sample.Params.GetFields()[name]; ok {
			encoded, _ := json.Marshal(value.AsInterface())
			pairs = append(pairs, fmt.Sprintf("%q:%s", name, encoded))
		}
	}
	return fmt.Sprintf(`{"action":%q,"params":{%s}}`, a.Name, strings.Join(pairs, ","))
}

func callSchema(text string, candidates []*Action) (string, error) {
	one := func(name string, params *jsonschema.Schema) *jsonschema.Schema {
		return &jsonschema.Schema{
			Type: "object", Required: []string{"action", "params"},
			Properties: map[string]*jsonschema.Schema{"action": {Const: new(any(name))}, "params": params},
		}
	}
	choices := []*jsonschema.Schema{one(Chat, &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}})}
	for _, action := range candidates {
		params := action.Schema.CloneSchemas()
		for _, property := range params.Properties {
			if property.Type == "string" && property.Enum == nil && property.MaxLength == nil {
				property.MaxLength = new(min(len(text)+20, 1000)) // a small model can ramble for ever
			}
		}
		choices = append(choices, one(action.Name, params))
	}
	encoded, err := json.Marshal(&jsonschema.Schema{AnyOf: choices})
	return string(encoded), err
}

func (r *Router) askModel(ctx context.Context, text string, candidates []*Action) (Decision, error) {
	undecided := Decision{Action: Chat, Tier: TierNone}
	schema, err := callSchema(text, candidates)
	if err != nil {
		return undecided, err
	}
	var answer []byte
	request := &llmv1.GenerateRequest{Messages: r.prompt(text), JsonSchema: schema, MaxTokens: uint32(100 + 2*len(text))}
	for part, err := range rpc.Receive(r.llm.Generate(ctx, request)) {
		if err != nil {
			return undecided, err
		}
		answer = append(answer, part.Text...)
	}
	var chosen call
	if err := json.Unmarshal(answer, &chosen); err != nil {
		return undecided, fmt.Errorf("the chat model's answer is not valid: %w", err)
	}
	if action := r.Action(chosen.Action); action != nil {
		action.ground(chosen.Params, words.Split(text))
	}
	return Decision{Action: chosen.Action, Params: chosen.Params, Tier: TierLLM}, nil
}

// ground holds the model to what was said, since small ones invent and miscalculate:
// code reads a duration, and a name that nobody said is dropped, to be asked for.
func (a *Action) ground(params map[string]any, sentence words.Sentence) {
	for _, name := range a.Schema.Names() {
		switch slot, _ := a.Slot(name); a.Schema.Slot(name) {
		case "duration":
			delete(params, name)
			if value, ok := longestValue(slot, sentence); ok {
				params[name] = value
			}
		case "name":
			if value, _ := params[name].(string); !strings.Contains(strings.ToLower(sentence.Source), strings.ToLower(value)) {
				delete(params, name)
			}
		}
	}
}

func longestValue(slot slots.Slot, sentence words.Sentence) (any, bool) {
	for length := min(slot.MostWords, len(sentence.Words)); length > 0; length-- {
		for start := 0; start+length <= len(sentence.Words); start++ {
			if value, ok := slot.Parse(sentence.Slice(start, start+length)); ok {
				return value, true
			}
		}
	}
	return nil, false
}
