package pattern

import (
	"reflect"
	"slices"

	"pipit/services/agent/slots"
	"pipit/services/language/words"
)

// Render gives the plainest sentence of the pattern that has exactly these parameters, as words.
func (p *Pattern) Render(language *words.Language, params map[string]any) ([]string, bool) {
	r := renderer{language: language, params: params, known: map[progress]rendering{}}
	for name := range params {
		r.names = append(r.names, name)
	}
	if first := followers(p.start); len(first) > 0 {
		r.verb = first[0]
	}
	best := r.from(p.start, 0)
	return best.words, best.ok
}

type renderer struct {
	language *words.Language
	params   map[string]any
	names    []string
	verb     *node // the first word written, which may be optional
	known    map[progress]rendering
}

// progress is a place in the pattern, and a bit for each parameter that has been said.
type progress struct {
	node *node
	said uint64
}

type rendering struct {
	ok    bool
	cost  int
	words []string
}

func (r *renderer) from(n *node, said uint64) rendering {
	if n == nil {
		return rendering{ok: said == 1<<len(r.names)-1}
	}
	best, ok := r.known[progress{n, said}]
	if !ok {
		best = r.choose(n, said)
		r.known[progress{n, said}] = best
	}
	return best
}

func (r *renderer) choose(n *node, said uint64) (best rendering) {
	switch {
	case n.word != "":
		best = r.from(n.next, said)
		best.words = append([]string{n.word}, best.words...)
		best.cost += r.cost(n)
	case n.param != nil:
		at := slices.Index(r.names, n.param.name)
		value := r.params[n.param.name]
		if at < 0 || said&(1<<at) != 0 || n.param.slot == nil && !reflect.DeepEqual(n.param.fixed, value) {
			return rendering{}
		}
		best = r.from(n.next, said|1<<at)
		if n.param.slot != nil {
			best.words = append([]string{n.param.slot.Say(r.language, value)}, best.words...)
		}
	default:
		for _, branch := range n.branches { // the first written comes last, and wins a tie
			if next := r.from(branch, said); next.ok && (!best.ok || next.cost <= best.cost) {
				best = next
			}
		}
	}
	return best
}

// cost keeps the optional words that make a sentence of a command, and leaves out the others.
func (r *renderer) cost(n *node) int {
	if n.short {
		return 5 // more than the two words that it stands for
	}
	if n == r.verb || r.language.Glue[n.word] {
		return -1
	}
	return 2
}

// Step is a word of a pattern, with a word or a slot that can follow it.
type Step struct {
	Word, NextWord string
	NextSlot       *slots.Slot
	// Fixes is the value that is set straight after the word, if any is.
	Fixes slots.Value
}

// Steps lists the pattern's words, each once for everything that can follow it.
func (p *Pattern) Steps() (steps []Step) {
	seen := map[*node]bool{nil: true}
	for waiting := followers(p.start); len(waiting) > 0; waiting = waiting[1:] {
		n := waiting[0]
		if seen[n] {
			continue
		}
		seen[n] = true
		for _, next := range followers(n.next) {
			waiting = append(waiting, next)
			step := Step{Word: n.word}
			if fixing := n.next; fixing != nil && fixing.param != nil && fixing.param.slot == nil {
				step.Fixes = slots.Value{Param: fixing.param.name, Value: fixing.param.fixed}
			}
			if next != nil && next.param != nil {
				step.NextSlot = next.param.slot
			} else if next != nil {
				step.NextWord = next.word
			}
			if step.Word != "" {
				steps = append(steps, step)
			}
		}
	}
	return steps
}
