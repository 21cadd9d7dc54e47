package router

import (
	"math/rand/v2"
	"slices"
	"strings"

	"pipit/services/agent/slots"
)

// varied repeats each example that marks a name or free text, with other values in their places,
// so that what is learnt is the words around a value and not the value.
// The values come from the same parameter's marks; with anyText, free text may also be any whole example.
func varied(lessons []lesson, anyText bool) (more []lesson) {
	type param struct{ action, name string }
	said := map[param][]string{}
	for _, l := range lessons {
		for _, value := range l.marked {
			key := param{l.label, value.Param}
			said[key] = append(said[key], l.sentence.Slice(value.From, value.To).Bare())
		}
	}
	random := rand.New(rand.NewPCG(1, 1))
	for _, l := range lessons {
		if !slices.ContainsFunc(l.marked, func(v slots.Value) bool { return v.Slot.Open }) {
			continue
		}
		next, parts, read, length := lesson{label: l.label, fixed: l.fixed}, []string{}, 0, 0
		for _, value := range l.marked {
			others := said[param{l.label, value.Param}]
			other := others[random.IntN(len(others))]
			if anyText && value.Slot.Kind == slots.Text && value.From > 1 && value.To-value.From > 2 {
				other = lessons[random.IntN(len(lessons))].sentence.Bare()
			}
			parts = append(parts, l.sentence.Slice(read, max(read, value.From)).Verbatim(), other)
			length += max(value.From-read, 0)
			read, value.From = value.To, length
			length += len(l.sentence.Language.Split(other).Words)
			value.To = length
			next.marked = append(next.marked, value)
		}
		next.sentence = l.sentence.Language.Split(strings.Join(append(parts, l.sentence.From(read).Verbatim()), " "))
		more = append(more, next)
	}
	return more
}
