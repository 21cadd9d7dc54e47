package pattern

import (
	"fmt"
	"slices"

	"pipit/services/agent/slots"
	"pipit/services/language/words"
)

// A word of the pattern's own is the best evidence, and one that reads as a typed value nearly as good.
const (
	LiteralScore = 10
	typedScore   = 9
)

const longestSpokenFigure = 5 // words

// Match is the best way that a pattern covers a sentence.
type Match struct {
	Values slots.Values
	// Score grows with the words that the pattern accounts for.
	Score int
	// End is the index of the first word after it.
	End int
}

// Match covers the whole sentence, or reports that it cannot.
func (p *Pattern) Match(sentence words.Sentence) (Match, bool) {
	return p.MatchFrom(sentence, 0, func(end int) bool { return end == len(sentence.Words) })
}

// Covers reports whether the whole sentence matches.
func (p *Pattern) Covers(sentence words.Sentence) bool {
	_, ok := p.Match(sentence)
	return ok
}

// Opening gives the length of the longest start of the sentence that matches.
func (p *Pattern) Opening(sentence words.Sentence) (int, bool) {
	match, ok := p.MatchFrom(sentence, 0, func(int) bool { return true })
	return match.End, ok
}

// MatchFrom covers the words from one index up to any that accept agrees to.
// A quoted word can be part of a value, but never of the command.
func (p *Pattern) MatchFrom(sentence words.Sentence, start int, accept func(end int) bool) (Match, bool) {
	m := matcher{sentence: sentence, accept: accept}
	best := m.from(p.start, start)
	match := Match{Score: best.score, End: best.end}
	for link := best.values; link != nil; link = link.next {
		match.Values = append(match.Values, link.Value)
	}
	return match, best.ok
}

type matcher struct {
	sentence words.Sentence
	accept   func(int) bool
	steps    int
	maths    int // how many words have been read as mathematics
	known    map[place]tail
	ends     map[*node][]int
}

type place struct {
	node *node
	at   int
}

// tail is the best match of the rest of a pattern.
type tail struct {
	ok         bool
	score, end int
	values     *link
}

type link struct {
	slots.Value
	next *link
}

// Reading mathematics costs by the word, and "to to to…" offers a thousand places to begin. This is the longest request five times over.
const mostMaths = 20_000

// Most patterns fail within a few steps, sooner than a table would pay for itself.
const stepsBeforeRemembering = 200

func (m *matcher) from(n *node, at int) tail {
	switch {
	case n == nil:
		return tail{ok: m.accept(at), end: at}
	case n.word != "":
		length := m.wordsFor(n.word, at)
		if length == 0 {
			return tail{}
		}
		rest := m.from(n.next, at+length)
		rest.score += LiteralScore
		return rest
	}
	if m.steps++; m.steps < stepsBeforeRemembering {
		return m.choose(n, at)
	}
	best, ok := m.known[place{n, at}]
	if !ok {
		if best = m.choose(n, at); m.known == nil {
			m.known = map[place]tail{}
		}
		m.known[place{n, at}] = best
	}
	return best
}

// wordsFor gives how many of the sentence's words say one of the pattern's, or 0. A figure may be said in words, as speech gives it.
func (m *matcher) wordsFor(word string, at int) int {
	if at == len(m.sentence.Words) || m.sentence.Words[at].Quoted {
		return 0
	}
	if m.sentence.Words[at].Text == word {
		return 1
	}
	if word[0] < '0' || word[0] > '9' {
		return 0
	}
	for end := min(at+longestSpokenFigure, len(m.sentence.Words)); end > at; end-- {
		if number, ok := m.sentence.Language.ReadNumber(m.sentence.Slice(at, end).Texts()); ok && fmt.Sprint(number) == word {
			return end - at
		}
	}
	return 0
}

func (m *matcher) choose(n *node, at int) (best tail) {
	switch {
	case n.param == nil:
		for _, branch := range n.branches { // the last written comes first, so the first written wins a tie
			if rest := m.from(branch, at); rest.ok && (!best.ok || rest.score >= best.score) {
				best = rest
			}
		}
		return best
	case n.param.slot == nil:
		if best = m.from(n.next, at); best.ok {
			best.values = &link{slots.Value{Param: n.param.name, Value: n.param.fixed, From: at, To: at}, best.values}
		}
		return best
	}
	slot := n.param.slot
	for to := m.nextEnd(n, at); to <= slot.Reach(m.sentence, at); to = m.nextEnd(n, to) {
		rest := m.from(n.next, to)
		if rest.score += slot.Fit(m.sentence, at, to); !slot.Open {
			rest.score += typedScore * (to - at)
		}
		// On a tie free text takes as many words as it can, and the others as few.
		if !rest.ok || best.ok && (rest.score < best.score || rest.score == best.score && slot.Kind != slots.Text) {
			continue
		}
		if slot.Kind == slots.Expression {
			if m.maths += to - at; m.maths > mostMaths {
				break
			}
		}
		if value, ok := slot.Parse(m.sentence.Slice(at, to)); ok {
			rest.values = &link{slots.Value{Param: n.param.name, Slot: slot, Value: value, From: at, To: to}, rest.values}
			best = rest
		}
	}
	return best
}

// Past this many words, trying every end of a value from every start would be slow.
const shortSentence = 40

// nextEnd gives the next index at which a value may end. In a long sentence it skips those from which the rest cannot match.
func (m *matcher) nextEnd(n *node, after int) int {
	count := len(m.sentence.Words)
	if count <= shortSentence || n.param.slot.Reach(m.sentence, 0) < count {
		return after + 1
	}
	ends, ok := m.ends[n]
	if !ok {
		for to := 1; to <= count; to++ {
			if m.from(n.next, to).ok {
				ends = append(ends, to)
			}
		}
		if ends = append(ends, count+1); m.ends == nil {
			m.ends = map[*node][]int{}
		}
		m.ends[n] = ends
	}
	at, _ := slices.BinarySearch(ends, after+1)
	return ends[at]
}
