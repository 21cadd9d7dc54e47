package grammar

import (
	"encoding/binary"
	"slices"
)

// place is a position in a rule, with the place to go on from once that rule is matched.
type place struct {
	rule *Rule
	at   int // bytes, parts or repeats that are behind
	then int // an index into machine.places
}

// finished is the place after the whole text.
const finished = 0

// machine is a finite automaton that is built only as far as it is walked.
type machine struct {
	places  []place
	indexes map[place]int
	states  map[string]*State
}

// State is how far a text has come.
type State struct {
	machine *machine
	places  []int // those that take a byte next
	allowed byteSet
	next    map[byte]*State
	// Complete says that the text may end here.
	Complete bool
}

// Start is the state before any text.
func (r *Rule) Start() *State {
	m := &machine{places: []place{finished: {}}, indexes: map[place]int{}, states: map[string]*State{}}
	return m.state([]int{m.index(place{r, 0, finished})})
}

func (m *machine) index(p place) int {
	index, known := m.indexes[p]
	if !known {
		index = len(m.places)
		m.places, m.indexes[p] = append(m.places, p), index
	}
	return index
}

// state follows the places as far as they go without a byte.
func (m *machine) state(pending []int) *State {
	s := &State{machine: m}
	seen := map[int]bool{}
	for len(pending) > 0 {
		index := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; seen[index] {
			continue
		}
		seen[index] = true
		switch p := m.places[index]; {
		case index == finished:
			s.Complete = true
		case p.rule.kind == literal && p.at < len(p.rule.text):
			s.places = append(s.places, index)
			s.allowed.add(p.rule.text[p.at])
		case p.rule.kind == class && p.at == 0:
			s.places = append(s.places, index)
			for i, word := range p.rule.bytes {
				s.allowed[i] |= word
			}
		default:
			pending = m.enter(p, pending)
		}
	}
	slices.Sort(s.places)
	var key []byte
	if s.Complete {
		key = append(key, finished)
	}
	for _, index := range s.places {
		key = binary.AppendUvarint(key, uint64(index))
	}
	if known := m.states[string(key)]; known != nil {
		return known
	}
	m.states[string(key)] = s
	return s
}

// enter adds the places that follow one which takes no byte.
func (m *machine) enter(p place, pending []int) []int {
	switch r := p.rule; {
	case r.kind == choice:
		for _, part := range r.parts {
			pending = append(pending, m.index(place{part, 0, p.then}))
		}
	case r.kind == sequence && p.at < len(r.parts):
		pending = append(pending, m.index(place{r.parts[p.at], 0, m.index(place{r, p.at + 1, p.then})}))
	case r.kind == repetition && p.at != r.most:
		done := p.at + 1
		if r.most == Unbounded {
			done = min(done, r.least) // so that the states repeat
		}
		pending = append(pending, m.index(place{r.parts[0], 0, m.index(place{r, done, p.then})}))
		if p.at >= r.least {
			pending = append(pending, p.then)
		}
	default:
		pending = append(pending, p.then)
	}
	return pending
}

// Step gives the state after a byte, or nil if it may not come next.
func (s *State) Step(b byte) *State {
	if !s.allowed.has(b) {
		return nil
	}
	if next := s.next[b]; next != nil {
		return next
	}
	var moved []int
	for _, index := range s.places {
		if p := s.machine.places[index]; p.rule.bytes.has(b) || p.rule.kind == literal && p.rule.text[p.at] == b {
			moved = append(moved, s.machine.index(place{p.rule, p.at + 1, p.then}))
		}
	}
	if s.next == nil {
		s.next = map[byte]*State{}
	}
	s.next[b] = s.machine.state(moved)
	return s.next[b]
}

// Walk gives the state after a text, or nil if it may not come next.
func (s *State) Walk(text string) *State {
	for i := 0; i < len(text) && s != nil; i++ {
		s = s.Step(text[i])
	}
	return s
}

// Choices counts the bytes that may come next.
func (s *State) Choices() int { return s.allowed.count() }

// Forced gives the text that must come next, up to a number of bytes, and the state after it.
func (s *State) Forced(most int) (string, *State) {
	var text []byte
	for !s.Complete && s.Choices() == 1 && len(text) < most {
		var b byte
		for !s.allowed.has(b) {
			b++
		}
		text, s = append(text, b), s.Step(b)
	}
	return string(text), s
}
