// Package router decides which action a request asks for. It knows the tools
// only by their manifests, and stops at the first tier that is sure.
package router

import (
	"context"
	"fmt"
	"slices"

	"pipit/proto/params"
	agentv1 "pipit/proto/pipit/agent/v1"
	llmv1 "pipit/proto/pipit/llm/v1"
	pluginv1 "pipit/proto/pipit/plugin/v1"
	"pipit/services/agent/pattern"
	"pipit/services/agent/slots"
	"pipit/services/agent/words"
)

// Chat is the action of a request that runs no tool.
const Chat = "chat"

// The tiers.
const (
	TierTemplate = "template"
	TierLLM      = "llm"
	TierNone     = "none"
)

// Decision is where a request goes.
type Decision struct {
	Action string
	Params map[string]any
	Tier   string
	// Reply answers a Chat that needs no model.
	Reply string
}

// Action is one action, ready to be routed to.
type Action struct {
	*pluginv1.Action
	Schema params.Schema

	patterns   []*pattern.Pattern
	vocabulary []string
}

// Slot gives the slot that reads one of the action's parameters.
func (a *Action) Slot(param string) (slots.Slot, bool) {
	return slots.For(a.Schema.Slot(param), a.Schema.Properties[param])
}

// Router routes among one set of manifests.
type Router struct {
	actions                 []*Action
	before, after, negation *pattern.Pattern
	llm                     llmv1.LlmServiceClient
}

// New leaves out what it cannot use, such as a broken pattern, and returns those problems.
func New(manifests []*pluginv1.Manifest, llm llmv1.LlmServiceClient) (*Router, []error) {
	language := words.English()
	r := &Router{
		llm: llm, before: pattern.MustCompile(language.Before), after: pattern.MustCompile(language.After), negation: pattern.MustCompile(language.Negation),
	}
	var problems []error
	for _, manifest := range manifests {
		for _, described := range manifest.Actions {
			schema, err := params.Parse(described.ParamsSchema)
			if err != nil {
				problems = append(problems, fmt.Errorf("%s: %w", described.Name, err))
				continue
			}
			action := &Action{Action: described, Schema: schema, vocabulary: vocabulary(described)}
			for _, template := range described.Patterns {
				if compiled, err := pattern.Compile(template, action.Slot); err != nil {
					problems = append(problems, fmt.Errorf("%s: %w", described.Name, err))
				} else {
					action.patterns = append(action.patterns, compiled)
				}
			}
			r.actions = append(r.actions, action)
		}
	}
	return r, problems
}

// Action finds an action by name, or gives nil.
func (r *Router) Action(name string) *Action {
	if at := slices.IndexFunc(r.actions, func(a *Action) bool { return a.Name == name }); at >= 0 {
		return r.actions[at]
	}
	return nil
}

// Route decides. An error is the chat model's, and comes with the decision Chat.
func (r *Router) Route(ctx context.Context, text string, routing agentv1.Routing) (Decision, error) {
	if routing == agentv1.Routing_ROUTING_LLM_ONLY {
		return r.askModel(ctx, text, r.actions)
	}
	sentence := words.Split(text)
	if decision, ok := r.Template(sentence); ok {
		return decision, nil
	}
	if _, forbids := r.negation.MatchBefore(sentence, func(int) bool { return true }); forbids {
		return Decision{Action: Chat, Tier: TierTemplate, Reply: words.English().Replies.Declined}, nil
	}
	candidates := r.candidates(sentence)
	if routing == agentv1.Routing_ROUTING_NO_LLM || len(candidates) == 0 {
		return Decision{Action: Chat, Tier: TierNone}, nil
	}
	return r.askModel(ctx, text, candidates)
}

// Template gives the pattern that covers the sentence with the most words of its own.
func (r *Router) Template(sentence words.Sentence) (best Decision, found bool) {
	literals := -1
	r.before.MatchBefore(sentence, func(start int) bool {
		request := sentence.Slice(start, len(sentence.Words))
		politeEnd := func(rest int) bool {
			_, ok := r.after.Match(request.Slice(rest, len(request.Words)))
			return ok
		}
		for _, action := range r.actions {
			for _, candidate := range action.patterns {
				if match, ok := candidate.MatchBefore(request, politeEnd); ok && start+match.Literals > literals {
					best, literals = Decision{Action: action.Name, Params: match.Params, Tier: TierTemplate}, start+match.Literals
				}
			}
		}
		return false // every reading of the polite opening is tried
	})
	return best, literals >= 0
}
