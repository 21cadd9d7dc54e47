package router

import (
	"slices"
	"strings"

	"pipit/services/agent/slots"
	"pipit/services/language/words"
)

// Longer requests say enough by themselves.
const longestElliptical = 8

// OnTopic reads "pause it" or "resume" as being about what the last action was about.
// That is the last word of its name: "timer" for set_timer. Only a pattern of the same plugin may take the result.
func (r *Router) OnTopic(last Decision, said words.Sentence) (Decision, bool) {
	before, language := r.Action(last.Action), said.Language
	said = unadorned(said)
	if before == nil || len(said.Words) == 0 || len(said.Words) > longestElliptical || Begins("silences", said) {
		return Decision{}, false
	}
	topic := language.Topic + " " + last.Action[strings.LastIndexByte(last.Action, '_')+1:]
	at := slices.IndexFunc(said.Words, func(w words.Word) bool { return language.Things[w.Text] })
	plain, templated := r.Template(said)
	var full string
	switch {
	case at >= 0 && (!templated || !plain.EndsOpen()):
		if full = said.Slice(0, at).Verbatim() + " " + topic; !Own("allOfThem").Covers(said.From(at)) {
			full += " " + said.From(at+1).Verbatim()
		}
	case len(said.Words) == 1 && (r.Action(plain.Action) == nil || r.Action(plain.Action).Plugin != before.Plugin):
		full = said.Bare() + " " + topic
	default:
		return Decision{}, false
	}
	decision, ok := r.Template(said.Language.Split(full))
	action := r.Action(decision.Action)
	if !ok || action == nil || action.Plugin != before.Plugin || decision.EndsOpen() {
		return Decision{}, false
	}
	for name, value := range last.Params { // the pasta timer, if it was that
		if slot := action.Slot(name); slot != nil && (slot.Kind == slots.Name || action.Missing(decision.Params) == name && action == before && len(decision.Params) > 0) && decision.Params[name] == nil {
			decision.Params[name] = value
		}
	}
	return decision, true
}
