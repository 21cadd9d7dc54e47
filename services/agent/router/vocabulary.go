package router

import (
	"cmp"
	"slices"
	"strings"

	"pipit/services/agent/pattern"
	"pipit/services/agent/phrase"
	"pipit/services/agent/slots"
)

// Phrases gives runs of words that together show which word of a command may follow which.
func (r *Router) Phrases() []string {
	spoken := map[string][]string{}
	var phrases []string
	for kind, template := range r.language.Spoken {
		spoken[kind] = pattern.MustCompile(r.language, template).Phrases(nil)
		phrases = append(phrases, spoken[kind]...)
		// Within a command only a value's first and last words are new.
		ends := map[string]bool{}
		spoken[kind] = slices.DeleteFunc(spoken[kind], func(value string) bool {
			said := strings.Fields(value)
			first, last := "^"+said[0], said[len(said)-1]+"$"
			known := ends[first] && ends[last]
			ends[first], ends[last] = true, true
			return known
		})
	}
	say := func(slot *slots.Slot) []string {
		if slot.Kind == slots.Choice {
			return slot.Choices
		}
		return spoken[slot.Kind]
	}
	for _, action := range r.actions {
		for _, compiled := range action.patterns {
			phrases = append(phrases, compiled.Phrases(say)...)
		}
	}
	for _, name := range []string{"yes", "no", "undo", "revise", "followUp", "joiner", "forbids", "after"} {
		phrases = append(phrases, phrase.Named(r.language, name).Phrases(nil)...)
	}
	phrases = slices.DeleteFunc(phrases, func(phrase string) bool { return strings.Trim(phrase, "abcdefghijklmnopqrstuvwxyz' ") != "" })
	slices.SortFunc(phrases, func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) })
	seen := map[[2]string]bool{}
	return slices.DeleteFunc(phrases, func(phrase string) bool {
		said, known := strings.Fields("^ "+phrase+" $"), true
		for i := range len(said) - 1 {
			pair := [2]string{said[i], said[i+1]}
			known, seen[pair] = known && seen[pair], true
		}
		return known
	})
}
