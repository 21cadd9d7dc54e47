package toolcall

import (
	"encoding/json"
	"fmt"
	"strings"

	llmv1 "pipit/proto/pipit/llm/v1"
	"pipit/services/llm/grammar"
)

// JSONPrompt asks for the call as JSON, for a server that takes messages and a schema only.
func (f *Form) JSONPrompt(request string, shortlist []string) (messages []*llmv1.Message, schema string, err error) {
	actions, err := f.shortlisted(shortlist)
	if err != nil {
		return nil, "", err
	}
	system := &llmv1.Message{Role: "system", Content: "Reply to each request with its action, as JSON. The actions are:"}
	for _, a := range f.actions {
		system.Content += fmt.Sprintf("\n%s(%s): %s", a.name, strings.Join(grammar.PropertyNames(a.schema), ", "), a.description)
	}
	messages = append(messages, system)
	for _, s := range f.mixed(len(f.samples)) {
		var members []string
		for _, p := range s.action.params {
			if value, present := s.params[p.name]; present {
				members = append(members, grammar.Encode(p.name)+":"+grammar.Encode(value))
			}
		}
		messages = append(messages, &llmv1.Message{Role: "user", Content: s.request},
			&llmv1.Message{Role: "assistant", Content: fmt.Sprintf(`{"action":%q,"params":{%s}}`, s.action.name, strings.Join(members, ","))})
	}
	var calls []string
	for _, a := range actions {
		params := a.schema.CloneSchemas()
		params.PropertyOrder = grammar.PropertyNames(params) // a server writes them in the schema's order
		calls = append(calls, fmt.Sprintf(`{"type":"object","properties":{"action":{"const":%q},"params":%s},"required":["action","params"],"additionalProperties":false}`,
			a.name, grammar.Encode(params)))
	}
	return append(messages, &llmv1.Message{Role: "user", Content: request}), `{"anyOf":[` + strings.Join(calls, ",") + `]}`, nil
}

// ParseJSON reads an answer to JSONPrompt.
func (f *Form) ParseJSON(answer string) (Call, error) {
	call := struct {
		Action string
		Params map[string]any
	}{Params: map[string]any{}}
	err := json.Unmarshal([]byte(answer), &call)
	a := f.find(call.Action)
	if err != nil || a == nil {
		return Call{}, fmt.Errorf("%w: the answer is not a call of one of the actions", ErrInvalid)
	}
	return a.call(call.Params)
}
