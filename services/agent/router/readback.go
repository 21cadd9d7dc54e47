package router

import (
	"fmt"
	"slices"
	"strings"

	"pipit/services/agent/pattern"
)

// canSay reports whether a pattern holds just these parameters.
func (a *Action) canSay(params map[string]any) bool {
	return slices.ContainsFunc(a.patterns, func(compiled *pattern.Pattern) bool {
		_, ok := compiled.Render(a.language, params)
		return ok
	})
}

// Wording puts a decision into the words of the action's first pattern that can hold it, so that any plugin's can be read back.
// Failing that it gives the action's description and the values.
func (r *Router) Wording(decision Decision) string {
	action, params := r.Action(decision.Action), decision.Meant().Params
	for _, compiled := range action.patterns {
		if said, ok := compiled.Render(r.language, params); ok {
			return r.language.Echo(said)
		}
	}
	var values []string
	for _, name := range action.Schema.Names() {
		if slot := action.Slot(name); slot != nil && params[name] != nil {
			values = append(values, name+" "+slot.Say(r.language, params[name]))
		}
	}
	if values == nil {
		return action.Description
	}
	return fmt.Sprintf("%s (%s)", action.Description, strings.Join(values, ", "))
}
