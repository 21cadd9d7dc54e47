package router

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	llmv1 "pipit/proto/pipit/llm/v1"
	"pipit/services/agent/slots"
	"pipit/services/language/words"
)

// choices describes every action whatever the shortlist, so that the model reads its prompt only once.
func (r *Router) choices() []*llmv1.Action {
	var all []*llmv1.Action
	for _, action := range r.actions {
		described := &llmv1.Action{Name: action.Name, Description: action.Description, ParamsSchema: action.ParamsSchema}
		if action.Sample != nil {
			encoded, _ := json.Marshal(action.Sample.Params.AsMap())
			described.Samples = []*llmv1.Sample{{Request: action.Sample.Text, ParamsJson: string(encoded)}}
		}
		for _, name := range action.Schema.Names() {
			if slot := action.Slot(name); slot != nil && slot.Verbatim() && action.Schema.Properties[name].Type == "string" {
				described.Quoted = append(described.Quoted, name)
			}
		}
		all = append(all, described)
	}
	prompts := words.English().Prompts
	chat := &llmv1.Action{Name: Chat, Description: prompts.ChatAction}
	for _, sample := range prompts.ChatSamples {
		chat.Samples = append(chat.Samples, &llmv1.Sample{Request: sample})
	}
	return append(all, chat)
}

// askModel has the chat model pick from the shortlist, or from all actions if there is none.
func (r *Router) askModel(ctx context.Context, sentence words.Sentence, shortlist []string) (Decision, error) {
	picked, err := r.services.LLM.PickAction(ctx, &llmv1.PickActionRequest{Actions: r.choices(), Request: sentence.Source, Shortlist: shortlist})
	if err != nil {
		return talk(TierNone, ""), err
	}
	action := r.Action(picked.Action)
	if action == nil {
		return talk(TierLLM, ""), nil
	}
	decision := Decision{Action: action.Name, Params: map[string]any{}, Tier: TierLLM}
	if err := json.Unmarshal([]byte(picked.ParamsJson), &decision.Params); err != nil {
		return talk(TierNone, ""), fmt.Errorf("the chat model's answer is not valid: %w", err)
	}
	action.ground(decision.Params, sentence)
	return decision, nil
}

func without(names, unwanted []string) []string {
	return slices.DeleteFunc(names, func(name string) bool { return slices.Contains(unwanted, name) })
}

// modelAlone leaves the choice of action to the chat model.
func (r *Router) modelAlone(ctx context.Context, sentence words.Sentence, switchedOff []string) (Decision, error) {
	matched, templated := r.Template(sentence)
	var allowed []string
	if len(switchedOff) > 0 {
		if !templated {
			matched, _ = r.classified(ctx, sentence)
		}
		if slices.Contains(switchedOff, matched.Action) {
			return matched, nil // denied the right action, the model would pick a wrong one
		}
		allowed = without(append(slices.Sorted(maps.Keys(r.byName)), Chat), switchedOff)
	}
	decision, err := r.askModel(ctx, sentence, allowed)
	switch {
	case decision.Action == Chat:
	case forbids(sentence):
		decision = talk(TierLLM, sentence.Language.Replies.Declined)
	case templated && matched.Action == decision.Action: // that action's own pattern reads the parameters exactly
		decision.Params, decision.Worded = matched.Params, matched.Worded
	}
	return decision, err
}

// modelAmong has the chat model settle the classifier's doubt.
func (r *Router) modelAmong(ctx context.Context, sentence words.Sentence, shortlist []string) (Decision, error) {
	decision, err := r.askModel(ctx, sentence, shortlist)
	action := r.Action(decision.Action)
	if action == nil {
		return decision, err
	}
	values := r.learner.fill(action, sentence)
	if answer, ok := r.withheld(ctx, sentence, action, values); ok {
		answer.Tier = TierLLM
		return answer, nil
	}
	if r.learner.marks(action) {
		clear(decision.Params) // the examples know better
	}
	maps.Copy(decision.Params, action.decision(TierLLM, sentence, values).Params)
	decision.Refusal = r.refusal(ctx, action, sentence, values)
	return decision, nil
}

// ground holds the model to what was said, since small ones invent and miscalculate.
// Code reads a length of time; any other value that nobody said is dropped, to be asked for.
func (a *Action) ground(params map[string]any, sentence words.Sentence) {
	for name, value := range params {
		slot := a.Slot(name)
		if slot == nil {
			continue
		}
		text, _ := value.(string)
		switch said := readings(slot, sentence); {
		case slot.Kind == slots.Duration && len(said) > 0:
			params[name] = said[0]
		case slot.Kind == slots.Duration, slot.Kind == slots.Number && !slices.Contains(said, value):
			delete(params, name)
		case slot.Verbatim():
			if _, ok := slot.Parse(sentence.Language.Split(text)); !ok || !strings.Contains(strings.ToLower(sentence.Source), strings.ToLower(text)) {
				delete(params, name)
			}
		}
	}
}

// readings lists the numbers or lengths of time in a sentence, those of most words first.
func readings(slot *slots.Slot, sentence words.Sentence) (values []any) {
	if slot.Kind != slots.Duration && slot.Kind != slots.Number {
		return nil
	}
	for length := slot.Reach(sentence, 0); length > 0; length-- {
		for start := 0; start+length <= len(sentence.Words); start++ {
			if value, ok := slot.Parse(sentence.Slice(start, start+length)); ok {
				values = append(values, value)
			}
		}
	}
	return values
}
