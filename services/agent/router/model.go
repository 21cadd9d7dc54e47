package router

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	agentv1 "pipit/proto/pipit/agent/v1"
	llmv1 "pipit/proto/pipit/llm/v1"
	"pipit/services/agent/slots"
	"pipit/services/language/words"
)

// This many actions fit the default context with room to spare.
const mostDescribed = 40

// choices describes the actions of a shortlist, or all if there is none.
func (r *Router) choices(shortlist []string) []*llmv1.Action {
	var all []*llmv1.Action
	for _, action := range r.actions {
		if shortlist != nil && !slices.Contains(shortlist, action.Name) {
			continue
		}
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
	prompts := r.language.Prompts
	none := &llmv1.Action{Name: Chat, Description: prompts.ChatAction}
	for _, sample := range prompts.ChatSamples {
		none.Samples = append(none.Samples, &llmv1.Sample{Request: sample})
	}
	return append(all, none)
}

// askModel has the chat model pick from the shortlist, or from all actions if there is none.
func (q *request) askModel(sentence words.Sentence, shortlist []string) (Decision, error) {
	picked, err := q.services.LLM.PickAction(q.ctx, &llmv1.PickActionRequest{Actions: q.choices(shortlist), Request: sentence.Source, Shortlist: shortlist})
	if err != nil {
		return chat(TierNone, Remark, sentence), err
	}
	action := q.Action(picked.Action)
	if action == nil {
		return chat(TierLLM, Remark, sentence), nil
	}
	decision := Decision{Action: action.Name, Params: map[string]any{}, Tier: TierLLM, Reason: Model}
	if err := json.Unmarshal([]byte(picked.ParamsJson), &decision.Params); err != nil {
		return chat(TierNone, Remark, sentence), fmt.Errorf("the chat model's answer is not valid: %w", err)
	}
	action.ground(decision.Params, sentence)
	return decision, nil
}

// modelAlone leaves the choice of action to the chat model. It is often wrong, so its choice runs at once only if the other tiers agree.
func (q *request) modelAlone(sentence words.Sentence) (Decision, error) {
	own := q.single(sentence)
	if slices.Contains(q.SwitchedOff, own.Action) || slices.Contains([]Reason{Emergency, Health, Declined}, own.Reason) {
		return own, nil // denied the right action, the model would pick a wrong one
	}
	var allowed []string
	if len(q.SwitchedOff) > 0 {
		allowed = slices.DeleteFunc(append(slices.Sorted(maps.Keys(q.byName)), Chat), func(name string) bool { return slices.Contains(q.SwitchedOff, name) })
	}
	picked, err := q.askModel(sentence, allowed)
	if status.Code(err) == codes.OutOfRange && len(q.actions) > mostDescribed {
		picked, err = q.askModel(sentence, q.likeliest(sentence))
	}
	if err == nil && q.SecondOpinion && own.Reason == Pattern && picked.Action != own.Action && picked.Action != Chat {
		picked, err = q.askModel(sentence, []string{own.Action, Chat})
	}
	switch {
	case err != nil, picked.Action == Chat && own.Action != Chat:
		picked.About = own.Action
		return picked, err
	case picked.Action != own.Action:
		return picked.because(Doubtful), nil
	case own.Understood():
		own.Reason = Model
	}
	own.Tier = TierLLM
	return own, nil
}

// likeliest is a shortlist for when there are more actions than the model can read about.
func (q *request) likeliest(sentence words.Sentence) []string {
	shortlist := []string{Chat}
	for _, guess := range q.learner.rank(q.ctx, sentence).actions {
		if q.Action(guess.Label) != nil && !slices.Contains(q.SwitchedOff, guess.Label) && len(shortlist) <= mostDescribed {
			shortlist = append(shortlist, guess.Label)
		}
	}
	return shortlist
}

// needsModelToFill is for an action whose examples do not show where its required text stands.
func (q *request) needsModelToFill(decision Decision) bool {
	action := q.Action(decision.Action)
	return action != nil && decision.Tier == TierClassifier && !decision.Refused() && q.Routing == agentv1.Routing_ROUTING_UNSPECIFIED &&
		action.Missing(decision.Params) != "" && !q.learner.marks(action)
}

// filledByModel has the chat model find the text. That accounts for the unread words only if it holds them all.
func (q *request) filledByModel(sentence words.Sentence, decision Decision) (Decision, error) {
	filled, err := q.askModel(sentence, []string{decision.Action})
	if err != nil || filled.Action != decision.Action {
		return decision, err
	}
	maps.Copy(filled.Params, decision.Params)
	filled.Confidence = decision.Confidence
	filled.Unread = slices.DeleteFunc(slices.Clone(decision.Unread), func(run string) bool { return strings.Contains(fmt.Sprint(filled.Params), run) })
	if len(filled.Unread) > 0 {
		filled.Reason = Unread
	}
	return filled, nil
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
