package pattern

import (
	"math/rand/v2"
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

// Sample gives one of the pattern's sentences, taking each branch by chance. say gives the words for a value.
func (p *Pattern) Sample(random *rand.Rand, say func(*slots.Slot) string) string {
	var said []string
	for at := p.start; at != nil; {
		switch {
		case at.word != "":
			said = append(said, at.word)
		case at.param == nil:
			at = at.branches[random.IntN(len(at.branches))]
			continue
		case at.param.slot != nil:
			said = append(said, say(at.param.slot))
		}
		at = at.next
	}
	return strings.Join(said, " ")
}

// OpenEndings lists the words that can end a sentence of the pattern, although a choice could still follow.
func (p *Pattern) OpenEndings() (endings []string) {
	choiceAhead := map[*node]bool{}
	var visit func(*node) bool
	visit = func(at *node) bool {
		if _, seen := choiceAhead[at]; !seen {
			choiceAhead[at] = false
			after := followers(at.next)
			for _, next := range after {
				if next != nil && (visit(next) || len(next.choices()) > 0) {
					choiceAhead[at] = true
				}
			}
			if choiceAhead[at] && slices.Contains(after, nil) {
				for _, said := range append([]string{at.word}, at.choices()...) {
					endings = append(endings, said[strings.LastIndexByte(said, ' ')+1:])
				}
			}
		}
		return choiceAhead[at]
	}
	for _, first := range followers(p.start) {
		if first != nil {
			visit(first)
		}
	}
	return slices.DeleteFunc(endings, func(word string) bool { return word == "" })
}

func (n *node) choices() []string {
	if n.param == nil || n.param.slot == nil {
		return nil
	}
	return n.param.slot.Choices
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
