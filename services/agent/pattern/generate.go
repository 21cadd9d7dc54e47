package pattern

import (
	"slices"
	"strings"

	"pipit/services/agent/slots"
)

// Phrases gives runs of words in which every two words that can be neighbours in the pattern are so at least once.
// say gives the words for a value; where it gives none, as for free text, the run ends and another begins.
func (p *Pattern) Phrases(say func(*slots.Slot) []string) []string {
	type step struct{ from, to *node }
	taken, reached := map[step]bool{}, map[*node]bool{}
	var phrases []string
	emit := func(run []string) {
		if len(run) > 0 {
			phrases = append(phrases, strings.Join(run, " "))
		}
	}
	// Each step is tried once. From a word that has been reached before, the run takes any short way to an end.
	var walk func(at *node, run []string)
	walk = func(at *node, run []string) {
		after := p.start
		if at != nil {
			after = at.next
		}
		options := followers(after)
		if reached[at] {
			options = options[:1]
			if slices.Contains(followers(after), nil) {
				options[0] = nil
			}
		}
		reached[at] = true
		for _, next := range options {
			fresh := !taken[step{at, next}]
			taken[step{at, next}] = true
			switch {
			case next == nil:
				emit(run)
			case next.word != "":
				walk(next, append(slices.Clip(run), next.word))
			default:
				values := say(next.param.slot)
				if len(values) == 0 {
					if emit(run); !reached[next] {
						walk(next, nil)
					}
				}
				for i, value := range values {
					if i == 0 || fresh {
						walk(next, append(slices.Clip(run), value))
					}
				}
			}
		}
	}
	walk(nil, nil)
	return phrases
}

// followers lists the words and slots that can come first from a node on; nil stands for the end.
func followers(start *node) (found []*node) {
	var seen []*node // empty alternatives reach a node in very many ways
	var visit func(*node)
	visit = func(n *node) {
		if slices.Contains(seen, n) {
			return
		}
		switch seen = append(seen, n); {
		case n == nil || n.word != "" || n.param != nil && n.param.slot != nil:
			found = append(found, n)
		case n.param != nil:
			visit(n.next)
		default:
			for _, branch := range slices.Backward(n.branches) {
				visit(branch)
			}
		}
	}
	visit(start)
	return found
}

// FirstWords lists the words that a sentence of the pattern can begin with.
func (p *Pattern) FirstWords() (first []string) {
	for _, n := range followers(p.start) {
		if n != nil && n.word != "" {
			first = append(first, n.word)
		}
	}
	return first
}
