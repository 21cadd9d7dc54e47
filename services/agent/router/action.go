package router

import (
	"fmt"
	"slices"
	"strings"

	pluginv1 "pipit/proto/pipit/plugin/v1"

	"pipit/proto/params"
	"pipit/services/agent/pattern"
	"pipit/services/agent/slots"
	"pipit/services/language/words"
)

// Action is one action, ready to be routed to.
type Action struct {
	*pluginv1.Action
	Schema params.Schema
	Plugin string

	language *words.Language
	slots    map[string]*slots.Slot
	patterns []*pattern.Pattern
	// hints are compiled on first use, which a templated request never makes.
	hints func() ([]*pattern.Pattern, []error)
}

// compile leaves out the templates that are broken.
func (a *Action) compile(templates []string) (all []*pattern.Pattern, problems []error) {
	for _, template := range templates {
		if compiled, err := pattern.Compile(a.language, template, a.Slot); err != nil {
			problems = append(problems, fmt.Errorf("%s: %w", a.Name, err))
		} else {
			all = append(all, compiled)
		}
	}
	return all, problems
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

// onlyParamOf names the required parameter with a kind of slot, or else the only one that a request may give.
func (a *Action) onlyParamOf(kind string) (only string) {
	for _, name := range a.Schema.Required {
		if slot := a.Slot(name); slot != nil && slot.Kind == kind {
			return name
		}
	}
	for name, slot := range a.slots {
		if slot != nil && slot.Kind == kind && a.Said(name) {
			if only != "" {
				return ""
			}
			only = name
		}
	}
	return only
}

// textGiven names the parameter with the longest free text that is given, or is "".
func (a *Action) textGiven(given map[string]any) (param string) {
	for _, name := range a.Schema.Names() {
		text, _ := given[name].(string)
		longest, _ := given[param].(string)
		if slot := a.Slot(name); slot != nil && slot.Kind == slots.Text && len(text) > len(longest) {
			param = name
		}
	}
	return param
}

// itemParam names the free text of an action that adds an item to something, or is "".
func (a *Action) itemParam() string {
	if !a.Changes() || a.Undo == nil || a.has(slots.When) || a.has(slots.Contact) || len(a.Schema.Required) == 0 {
		return ""
	}
	return a.onlyParamOf(slots.Text)
}

func (a *Action) requires(param string) bool { return slices.Contains(a.Schema.Required, param) }

func (a *Action) takesTime(param string) bool {
	return a.Slot(param) != nil && a.Slot(param).Kind == slots.When
}

// mainTime names the parameter with the longest of the times that are given, or is "".
func (a *Action) mainTime(given map[string]any) (param string) {
	for name, value := range given {
		if a != nil && a.takesTime(name) && (param == "" || len(fmt.Sprint(value)) > len(fmt.Sprint(given[param]))) {
			param = name
		}
	}
	return param
}

// plugin is "" for no action.
func (a *Action) plugin() string {
	if a == nil {
		return ""
	}
	return a.Plugin
}

func (a *Action) has(kind string) bool { return a.ParamOf(kind) != "" }

// Changes reports whether running the action does more than read.
func (a *Action) Changes() bool { return a != nil && a.Effect != pluginv1.Effect_EFFECT_READ }

// Confirmed reports whether the tools service reads the action back and waits for a yes.
func (a *Action) Confirmed() bool { return a.Changes() && a.Effect != pluginv1.Effect_EFFECT_LOCAL }

// Said reports whether a request may give a parameter in its own words. One that
// is optional and in none of the action's patterns is only ever an answer to a question.
func (a *Action) Said(param string) bool {
	return len(a.Patterns) == 0 || slices.Contains(a.Schema.Required, param) ||
		slices.ContainsFunc(slices.Concat(a.Patterns, a.Hints), func(template string) bool { return strings.Contains(template, "{"+param+"}") })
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

// undoing gives the command that takes back one that has run, or nil.
func (r *Router) undoing(ran Decision, result map[string]any) *Decision {
	action := r.Action(ran.Action)
	if action == nil || r.Action(action.Undo.GetAction()) == nil {
		return nil
	}
	undo := &Decision{Action: action.Undo.Action, Params: map[string]any{}, Tier: TierTemplate, Reason: Undo}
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

func (a *Action) decision(tier string, sentence words.Sentence, values slots.Values) Decision {
	decision := Decision{Action: a.Name, Params: values.Params(a.language), Tier: tier, Reason: Pattern, values: values}
	if first := slices.IndexFunc(values, func(v slots.Value) bool { return v.Slot != nil }); first >= 0 {
		decision.Opening = sentence.Slice(0, values[first].From).Bare()
	}
	for _, value := range values {
		if value.Is(slots.Text) && a.Effect == pluginv1.Effect_EFFECT_OUTWARD {
			if direct, ok := words.Direct(sentence, value.From, value.To); ok {
				decision.Worded = map[string]any{value.Param: direct}
			}
		}
		if value.Is(slots.Unit) {
			decision.Latest = value.Param // of two units, a correction is for the last
		}
		if value.Slot != nil && value.To == len(sentence.Words) {
			decision.last = &value
		}
	}
	return decision
}

// removes reports whether an action is how another is taken back.
func (r *Router) removes(action *Action) bool {
	return action.Undo.GetAction() != action.Name && slices.ContainsFunc(r.actions, func(other *Action) bool {
		// Where two take each other back, the one that makes something is the one that needs a value.
		makes := action.Undo == nil || len(other.Schema.Required) > 0
		return other.Undo.GetAction() == action.Name && makes
	})
}

// thing gives the noun for what the action is about: the last word of its name or its description that its requests use, as "timer" for set_timer.
func (a *Action) thing() string {
	candidates := strings.Split(a.Name, "_")
	slices.Reverse(candidates)
	for i, word := range append(candidates, a.language.Split(a.Description).Texts()...) {
		uses := func(text string) bool { return strings.Contains(text, word) }
		isNoun := !a.language.NotInNames[word] && !a.language.Empty[word] && (i == 0 || !a.language.Verbs[word])
		if isNoun && (slices.ContainsFunc(a.Patterns, uses) || slices.ContainsFunc(a.Examples, uses)) {
			return word
		}
	}
	return candidates[0]
}

// sharesThing reports whether two actions are about the same kind of thing, as set_timer and get_timer are.
func (a *Action) sharesThing(other *Action) bool {
	return a.language.OneOf(a.thing()) == a.language.OneOf(other.thing())
}

// patternsHave reports whether a word is part of how the action is asked for, as "if" is for an alert.
func (a *Action) patternsHave(word string) bool {
	return slices.ContainsFunc(a.patterns, func(compiled *pattern.Pattern) bool {
		return slices.ContainsFunc(compiled.Steps(), func(step pattern.Step) bool { return step.Word == word })
	})
}

// fixedBy gives the switches that follow a word wherever the action's patterns have it, as percent=true follows "percent".
func (a *Action) fixedBy(word string) (fixed slots.Values) {
	for _, compiled := range a.patterns {
		for _, step := range compiled.Steps() {
			if step.Word != word {
				continue
			}
			if step.Fixes.Value != true || fixed != nil && fixed[0] != step.Fixes {
				return nil
			}
			fixed = slots.Values{step.Fixes}
		}
	}
	return fixed
}

// fixedValue gives the value that one of the action's patterns sets a parameter to without words, or nil.
func (a *Action) fixedValue(param string) any {
	for _, template := range a.Patterns {
		if _, rest, found := strings.Cut(template, "{"+param+"="); found {
			value, _, _ := strings.Cut(rest, "}")
			return params.Fixed(value)
		}
	}
	return nil
}
