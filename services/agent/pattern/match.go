package pattern

import "pipit/services/agent/words"

// Match is one way that a pattern covers a sentence.
type Match struct {
	Params map[string]any
	// Literals counts the pattern's own words. More of them make a surer match.
	Literals int
}

// Match covers the whole sentence, or reports that it cannot.
func (p *Pattern) Match(sentence words.Sentence) (Match, bool) {
	return p.MatchBefore(sentence, func(rest int) bool { return rest == len(sentence.Words) })
}

// MatchBefore covers the start of the sentence, up to an index that accept agrees to.
func (p *Pattern) MatchBefore(sentence words.Sentence, accept func(rest int) bool) (Match, bool) {
	m := matcher{sentence: sentence, accept: accept}
	ok := m.from(p.start, 0)
	return m.match, ok
}

type matcher struct {
	sentence words.Sentence
	accept   func(int) bool
	match    Match
	failed   map[place]bool // so that no slot is tried twice at one word
}

type place struct {
	node *node
	at   int
}

func (m *matcher) from(n *node, at int) bool {
	switch {
	case n == nil:
		return m.accept(at)
	case n.word != "":
		if at == len(m.sentence.Words) || m.sentence.Words[at].Text != n.word || !m.from(n.next, at+1) {
			return false
		}
		m.match.Literals++
		return true
	case n.slot != nil:
		return m.slot(n, at)
	case n.param != "":
		return m.from(n.next, at) && m.set(n.param, n.fixed)
	}
	for _, branch := range n.branches {
		if m.from(branch, at) {
			return true
		}
	}
	return false
}

func (m *matcher) slot(n *node, at int) bool {
	if m.failed[place{n, at}] {
		return false
	}
	left := len(m.sentence.Words) - at
	for i := range left {
		length := left - i
		if n.slot.MostWords > 0 {
			if length = i + 1; length > n.slot.MostWords {
				break
			}
		}
		if value, ok := n.slot.Parse(m.sentence.Slice(at, at+length)); ok && m.from(n.next, at+length) {
			return m.set(n.param, value)
		}
	}
	if m.failed == nil {
		m.failed = map[place]bool{}
	}
	m.failed[place{n, at}] = true
	return false
}

func (m *matcher) set(param string, value any) bool {
	if m.match.Params == nil {
		m.match.Params = map[string]any{}
	}
	m.match.Params[param] = value
	return true
}
