package router

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"pipit/proto/params"
	agentv1 "pipit/proto/pipit/agent/v1"
	embedv1 "pipit/proto/pipit/embed/v1"
	llmv1 "pipit/proto/pipit/llm/v1"
	pluginv1 "pipit/proto/pipit/plugin/v1"
	toolsv1 "pipit/proto/pipit/tools/v1"
	"pipit/services/agent/pattern"
	"pipit/services/agent/slots"
	"pipit/services/language/words"
)

// Services is what the tiers above the patterns need.
type Services struct {
	LLM   llmv1.LlmServiceClient
	Embed embedv1.EmbedServiceClient
	// Names gives the user's own names for things. It may be nil.
	Names func(context.Context) []*toolsv1.NameList
	// Cache is a folder for what has been learnt.
	Cache string
	// Learning is called as costly work begins, and what it returns as that ends.
	Learning func(what string) (done func())
}

// Router routes among one set of manifests.
type Router struct {
	language *words.Language
	services Services
	actions  []*Action
	byName   map[string]*Action
	learner  *learner

	lastPhrases atomic.Pointer[drawnPhrases]
	// patternWords is gathered on first use, which a templated request never makes.
	patternWords func() words.Set
	// hasSmall is set if any action has few examples.
	hasSmall bool
}

// New leaves out what it cannot use, such as a broken pattern, and returns those problems.
// It reads no example, so that a templated request pays nothing for the classifier.
func New(language *words.Language, manifests []*pluginv1.Manifest, services Services) (*Router, []error) {
	r := &Router{language: language, services: services, byName: map[string]*Action{}}
	r.learner, r.patternWords = &learner{router: r}, sync.OnceValue(r.wordsOfPatterns)
	var problems []error
	for _, manifest := range manifests {
		for _, described := range manifest.Actions {
			schema, err := params.Parse(described.ParamsSchema)
			if err != nil {
				problems = append(problems, fmt.Errorf("%s: %w", described.Name, err))
				continue
			}
			action := &Action{Action: described, Schema: schema, Plugin: manifest.Name, language: language, slots: map[string]*slots.Slot{}}
			for name, property := range schema.Properties {
				action.slots[name] = slots.For(language, schema.Slot(name), property)
			}
			var broken []error
			action.patterns, broken = action.compile(described.Patterns)
			action.hints = sync.OnceValues(func() ([]*pattern.Pattern, []error) { return action.compile(described.Hints) })
			problems = append(problems, broken...)
			r.hasSmall = r.hasSmall || action.isSmall()
			r.actions, r.byName[action.Name] = append(r.actions, action), action
		}
	}
	return r, problems
}

// Action finds an action by name, or gives nil.
func (r *Router) Action(name string) *Action { return r.byName[name] }

// Actions lists them in the order of their manifests.
func (r *Router) Actions() []*Action { return r.actions }

// Options narrow one request's routing.
type Options struct {
	Routing agentv1.Routing
	// SwitchedOff names the actions that the chat model may not pick. The other tiers
	// still find them, so that a request for one is refused rather than taken for another.
	SwitchedOff []string
	// SecondOpinion has the chat model, if it picks against a pattern, choose again between the pattern's action and none.
	SecondOpinion bool
	// Focus is what the conversation has been about.
	Focus Focus
	// Ask runs an action that only reads, and gives its result if it knew the answer. It may be nil.
	Ask func(Decision) (result map[string]any, ok bool)
}

// request is the routing of one request.
type request struct {
	*Router
	Options
	ctx context.Context
	// classified remembers the classifier's decisions by their words, since parts are tried more than once.
	classified map[string]Decision
	names      []*toolsv1.NameList
	// told is a time that a statement in the request itself gave.
	told Spoken
}

func (r *Router) newRequest(ctx context.Context, options Options) *request {
	return &request{Router: r, Options: options, ctx: ctx, classified: map[string]Decision{}}
}

// Route gives a decision for each command of the request, and always at least one.
// An error is the chat model's, and comes with the best that the other tiers could do.
func (r *Router) Route(ctx context.Context, text string, options Options) ([]Decision, error) {
	q, sentence := r.newRequest(ctx, options), r.language.Split(text)
	if options.Routing == agentv1.Routing_ROUTING_LLM_ONLY {
		decision, err := q.modelAlone(sentence)
		return []Decision{decision}, err
	}
	if restated, ok := q.referring(sentence).restated(); ok {
		return []Decision{restated}, nil
	}
	if sum, ok := q.computed(sentence); ok {
		return []Decision{sum}, nil
	}
	decisions := q.withoutAsides(sentence)
	if decisions == nil {
		decisions = q.asSaid(sentence)
	}
	decisions = q.toEachRecipient(decisions)
	if first := decisions[0]; len(decisions) == 1 && q.needsModelToFill(first) && !slices.Contains(options.SwitchedOff, first.Action) {
		decision, err := q.filledByModel(sentence, first)
		return []Decision{decision}, err
	}
	return decisions, nil
}

// asSaid reads all the words of a sentence.
func (q *request) asSaid(sentence words.Sentence) []Decision {
	if decisions := q.anchored(sentence); decisions != nil {
		return decisions
	}
	decisions := q.plainly(sentence)
	if len(decisions) == 1 && len(q.Focus) > 0 {
		decisions[0] = q.onSameDay(sentence, decisions[0])
	}
	return decisions
}

// plainly reads a sentence whose times are all in plain words.
func (q *request) plainly(sentence words.Sentence) []Decision {
	if decisions := q.referring(sentence).weighed(q.inFocus(sentence)); decisions != nil {
		return decisions
	}
	decisions := q.commands(sentence)
	if len(decisions) == 1 && len(q.Focus) > 0 {
		return q.unlessAboutFocus(sentence, decisions[0])
	}
	return decisions
}

// single reads a sentence as one command.
func (q *request) single(sentence words.Sentence) Decision {
	if decision, ok := q.Template(sentence); ok {
		return q.withKnownRecipient(sentence, decision)
	}
	if decision, ok := q.expanded(sentence); ok {
		return decision
	}
	decision := q.classify(sentence)
	if timed, ok := q.timed(sentence, nil); ok && (!decision.Understood() || decision.Action != timed.Action || timed.Reason == ForAWhile) {
		return timed
	}
	if decision.Understood() {
		return q.withKnownRecipient(sentence, decision)
	}
	if named, ok := q.byOwnName(sentence, decision); ok {
		return named
	}
	if ending, ok := q.endsInCommand(sentence, decision); ok {
		return ending
	}
	if respelt, ok := q.respelt(sentence, decision); ok {
		return respelt
	}
	return q.hinted(sentence, decision)
}
