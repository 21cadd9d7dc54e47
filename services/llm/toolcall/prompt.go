package toolcall

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// Samples counts the samples that could be shown.
func (f *Form) Samples() int { return len(f.samples) }

// mixed gives the samples that are most worth showing, in a fixed disorder: a small model continues any pattern that it sees.
func (f *Form) mixed(count int) []sample {
	samples := slices.Clone(f.samples[:count])
	rand.New(rand.NewPCG(1, 1)).Shuffle(count, func(i, j int) { samples[i], samples[j] = samples[j], samples[i] })
	return samples
}

// Prompt gives the user's turn, and the beginning of the model's own, in which it has answered that many samples.
func (f *Form) Prompt(samples int) (instruction, answered string) {
	var list, shots strings.Builder
	list.WriteString("Give the action for each request. The actions are:")
	for _, a := range f.actions {
		list.WriteString("\n" + a.label[1:])
		for _, p := range a.params {
			list.WriteString(separator + " " + p.name)
		}
		fmt.Fprintf(&list, " (%s)", a.description)
	}
	for _, s := range f.mixed(samples) {
		shots.WriteString(Ask(s.request) + s.action.label)
		for _, p := range s.action.params {
			if value, present := s.params[p.name]; present {
				shots.WriteString(p.write(value))
			}
		}
		shots.WriteString("\n")
	}
	return list.String(), shots.String()
}

// Ask is what follows the prompt for a request.
func Ask(request string) string { return shown(request) + " ->" }
