// Package router decides which action a request asks for. It knows the tools
// only by their manifests, and stops at the first tier that is sure.
package router

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"pipit/proto/params"
	agentv1 "pipit/proto/pipit/agent/v1"
	embedv1 "pipit/proto/pipit/embed/v1"
	llmv1 "pipit/proto/pipit/llm/v1"
	pluginv1 "pipit/proto/pipit/plugin/v1"
	"pipit/services/agent/pattern"
	"pipit/services/agent/slots"
	"pipit/services/language/words"
)

// Chat is the action of a request that runs no tool.
const Chat = "chat"

// The tiers.
const (
	TierTemplate   = "template"
	TierClassifier = "classifier"
	TierLLM        = "llm"
	TierNone       = "none"
)

// Decision is where a command goes.
type Decision struct {
	Action string
	Params map[string]any
	// Worded holds the values that are to be sent in other words than were said: a question that was only reported.
	Worded map[string]any `json:",omitempty"`
	Tier   string
	// Confidence is the classifier's probability, if it was asked.
	Confidence float64 `json:",omitempty"`
	// Reply answers a Chat that needs no model.
	Reply string `json:",omitempty"`
	// Question is what a Chat asks, if that is only a part of the request.
	Question string `json:",omitempty"`
	// Whether is set for a Chat that asks whether this action was done.
	Whether string `json:",omitempty"`
	// Refusal says why the action, though it is the one that is meant, must not be run.
	Refusal string `json:",omitempty"`
	// Latest is the parameter that the last answer or correction gave.
	Latest string `json:",omitempty"`

	values []slots.Value // as they were found in the request
	last   *slots.Value  // the value that the command ends with, if it ends with one
}

// EndsOpen reports whether the command's last words are a name or free text.
func (d Decision) EndsOpen() bool { return d.last != nil && d.last.Slot.Open }

// EndsInShortName reports whether those words are a place or a unit. Nobody stops to think in the middle of one.
func (d Decision) EndsInShortName() bool {
	return d.EndsOpen() && (d.last.Slot.Kind == slots.Place || d.last.Slot.Kind == slots.Unit)
}

// Action is one action, ready to be routed to.
type Action struct {
	*pluginv1.Action
	Schema params.Schema
	Plugin string

	slots    map[string]*slots.Slot
	patterns []*pattern.Pattern
}

// Slot gives the slot that reads one of the action's parameters, or nil.
func (a *Action) Slot(param string) *slots.Slot { return a.slots[param] }

// ParamOf names the action's first parameter with a kind of slot, or is "".
func (a *Action) ParamOf(kind string) string {
	if a != nil {
		for _, name := range a.Schema.Names() {
			if slot := a.Slot(name); slot != nil && slot.Kind == kind {
				return name
			}
		}
	}
	return ""
}

func (a *Action) has(kind string) bool { return a.ParamOf(kind) != "" }

// Changes reports whether running the action does more than read.
func (a *Action) Changes() bool { return a != nil && a.Effect != pluginv1.Effect_EFFECT_READ }

// Said reports whether a request may give a parameter in its own words. One that
// is optional and in none of the action's patterns is only ever an answer to a question.
func (a *Action) Said(param string) bool {
	return len(a.Patterns) == 0 || slices.Contains(a.Schema.Required, param) ||
		slices.ContainsFunc(a.Patterns, func(template string) bool { return strings.Contains(template, "{"+param+"}") })
}

// Missing names a required parameter that is not given, or is "".
func (a *Action) Missing(given map[string]any) string {
	for _, name := range a.Schema.Required {
		if given[name] == nil {
			return name
		}
	}
	return ""
}

// Services is what the tiers above the patterns need.
type Services struct {
	LLM   llmv1.LlmServiceClient
	Embed embedv1.EmbedServiceClient
	// Cache is a folder for what has been learnt.
	Cache string
	// Learning is called as costly work begins, and what it returns as that ends.
	Learning func(what string) (done func())
}

// Router routes among one set of manifests.
type Router struct {
	services Services
	actions  []*Action
	byName   map[string]*Action
	learner  *learner
}

// New leaves out what it cannot use, such as a broken pattern, and returns those problems.
// It reads no example, so that a templated request pays nothing for the classifier.
func New(manifests []*pluginv1.Manifest, services Services) (*Router, []error) {
	r := &Router{services: services, byName: map[string]*Action{}}
	r.learner = &learner{router: r}
	var problems []error
	for _, manifest := range manifests {
		for _, described := range manifest.Actions {
			schema, err := params.Parse(described.ParamsSchema)
			if err != nil {
				problems = append(problems, fmt.Errorf("%s: %w", described.Name, err))
				continue
			}
			action := &Action{Action: described, Schema: schema, Plugin: manifest.Name, slots: map[string]*slots.Slot{}}
			for name, property := range schema.Properties {
				action.slots[name] = slots.For(words.English(), schema.Slot(name), property)
			}
			for _, template := range described.Patterns {
				if compiled, err := pattern.Compile(words.English(), template, action.Slot); err != nil {
					problems = append(problems, fmt.Errorf("%s: %w", described.Name, err))
				} else {
					action.patterns = append(action.patterns, compiled)
				}
			}
			r.actions, r.byName[action.Name] = append(r.actions, action), action
		}
	}
	return r, problems
}

// Action finds an action by name, or gives nil.
func (r *Router) Action(name string) *Action { return r.byName[name] }

var ownPatterns sync.Map

// Own is one of the language's own patterns, by its name in the language's file.
func Own(name string) *pattern.Pattern {
	compiled, ok := ownPatterns.Load(name)
	if !ok {
		compiled = pattern.MustCompile(words.English(), words.English().Patterns[name])
		ownPatterns.Store(name, compiled)
	}
	return compiled.(*pattern.Pattern)
}

// Options narrow one request's routing.
type Options struct {
	Routing agentv1.Routing
	// SwitchedOff names the actions that the chat model may not pick. The other tiers
	// still find them, so that a request for one is refused rather than taken for another.
	SwitchedOff []string
}

// Route gives a decision for each command of the request, and always at least one.
// An error is the chat model's, and comes with the best that the other tiers could do.
func (r *Router) Route(ctx context.Context, text string, options Options) ([]Decision, error) {
	sentence, routing := words.English().Split(text), options.Routing
	if routing == agentv1.Routing_ROUTING_LLM_ONLY {
		decision, err := r.modelAlone(ctx, sentence, options.SwitchedOff)
		return []Decision{decision}, err
	}
	whole, templated := r.Template(sentence)
	if corrected, ok := r.retracted(sentence); ok {
		return []Decision{corrected}, nil
	}
	if several := r.commands(ctx, sentence, whole, !templated && routing != agentv1.Routing_ROUTING_TEMPLATE_ONLY); several != nil {
		return several, nil
	}
	if templated {
		return []Decision{whole}, nil
	}
	if routing == agentv1.Routing_ROUTING_TEMPLATE_ONLY || len(sentence.Words) == 0 {
		return []Decision{{Action: Chat, Tier: TierNone}}, nil
	}
	decision, shortlist := r.classified(ctx, sentence)
	shortlist = without(shortlist, options.SwitchedOff)
	if len(shortlist) == 0 || shortlist[0] == Chat || routing == agentv1.Routing_ROUTING_NO_LLM {
		return []Decision{decision}, nil
	}
	picked, err := r.modelAmong(ctx, sentence, shortlist)
	if err != nil {
		return []Decision{decision}, err
	}
	picked.Confidence = decision.Confidence
	return []Decision{picked}, nil
}

// talk is the decision to run nothing. Without a reply, the chat model answers.
func talk(tier, reply string) Decision { return Decision{Action: Chat, Tier: tier, Reply: reply} }

func (a *Action) decision(tier string, sentence words.Sentence, values []slots.Value) Decision {
	decision := Decision{Action: a.Name, Params: slots.Params(words.English(), values), Tier: tier, values: values, Refusal: a.misread(sentence, values)}
	for _, value := range values {
		if value.Slot != nil && value.Slot.Kind == slots.Text && a.Effect == pluginv1.Effect_EFFECT_OUTWARD {
			if direct, ok := words.Direct(sentence, value.From, value.To); ok {
				decision.Worded = map[string]any{value.Param: direct}
			}
		}
		if value.Slot != nil && value.To == len(sentence.Words) {
			decision.last = &value
		}
	}
	return decision
}

// Meant is the decision with its values as they are to be sent.
func (d Decision) Meant() Decision {
	d.Params = maps.Clone(d.Params)
	maps.Copy(d.Params, d.Worded)
	return d
}

// With is the decision with one parameter set anew.
func (d Decision) With(value slots.Value) Decision {
	values := map[string]any{}
	maps.Copy(values, d.Params)
	values[value.Param] = value.Value
	if d.Worded[value.Param] != nil {
		d.Worded = nil
	}
	if d.Params, d.Latest, d.last = values, value.Param, nil; value.Slot != nil {
		d.last = &value
	}
	return d
}

// Undoing gives the command that takes back one that has run, or nil.
func (r *Router) Undoing(ran Decision, result map[string]any) *Decision {
	action := r.Action(ran.Action)
	if action == nil || r.Action(action.Undo.GetAction()) == nil {
		return nil
	}
	undo := &Decision{Action: action.Undo.Action, Params: map[string]any{}, Tier: TierTemplate}
	for name, source := range action.Undo.Params {
		value := params.Fixed(source)
		if field, ok := strings.CutPrefix(source, "$"); ok {
			value = result[field]
		}
		if list, ok := value.([]any); ok {
			var items []string
			for _, item := range list {
				items = append(items, fmt.Sprint(item))
			}
			value = strings.Join(items, ", ")
		}
		if value == nil || value == "" {
			return nil
		}
		undo.Params[name] = value
	}
	return undo
}
