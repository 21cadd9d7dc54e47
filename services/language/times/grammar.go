package times

import (
	"fmt"
	"strconv"
	"strings"

	"pipit/services/platform/when"
)

// The notation is explained at the top of times.txt.

type itemKind int

const (
	literal   itemKind = iota // a word
	mark                      // what stands between two words
	choice                    // a rule, or ways in brackets
	record                    // a fact
	remember                  // the value of the next fact that has none
	readValue                 // a value that one of the built-in readers takes from the words
)

type item struct {
	kind   itemKind
	text   string // the word, the mark or the reader
	rule   *rule
	fact   when.Fact
	value  int
	fixed  bool // the fact has its own value
	bounds struct{ least, most, step int }
}

// rule is any one of its ways.
type rule struct {
	ways     []way
	measured bool
}

type way struct {
	items []item
	// starts has the bit of each word that the way can begin with, so that most ways are skipped at a glance.
	starts     wordBits
	mayBeEmpty bool
}

// wordBits is a Bloom filter of words, with one bit kept for all that may be part of a number.
type wordBits uint64

const numberBit wordBits = 1 << 63

type grammar struct {
	rules  map[string]*rule
	groups []*rule // the ways in brackets
	words  map[string]wordBits
	facts  map[string]when.Fact
}

// compile panics on a mistake in the text, which is embedded.
func compile(text string) *grammar {
	g := &grammar{rules: map[string]*rule{}, words: make(map[string]wordBits, 300), facts: when.Facts()}
	var current *rule
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(line, "#")
		if name, rest, isHeading := strings.Cut(line, ":"); isHeading && line[0] != ' ' {
			current, line = g.rule(name), rest
		}
		if line = strings.TrimSpace(line); line != "" {
			current.ways = append(current.ways, g.ways(&line)...)
		}
		if line != "" {
			panic("times: a bracket is not opened before " + line)
		}
	}
	for name, r := range g.rules {
		if r.ways == nil {
			panic("times: there is no rule " + name)
		}
		g.measure(r)
	}
	for _, group := range g.groups {
		g.measure(group)
	}
	return g
}

func (g *grammar) rule(name string) *rule {
	if g.rules[name] == nil {
		g.rules[name] = &rule{}
	}
	return g.rules[name]
}

// ways takes alternatives off the text, up to its end or a closing bracket.
func (g *grammar) ways(text *string) []way {
	all := make([]way, 1, 2)
	for {
		*text = strings.TrimLeft(*text, " ")
		if *text == "" || (*text)[0] == ')' || (*text)[0] == ']' {
			return all
		}
		if (*text)[0] == '|' {
			*text, all = (*text)[1:], append(all, way{})
			continue
		}
		last := &all[len(all)-1]
		last.items = append(last.items, g.item(text))
	}
}

func (g *grammar) item(text *string) item {
	opening, rest := (*text)[0], (*text)[1:]
	var name string
	switch opening {
	case '(', '[':
		group := &rule{ways: g.ways(&rest)}
		if *text = rest[1:]; opening == '[' {
			group.ways = append(group.ways, way{})
		}
		g.groups = append(g.groups, group)
		return item{kind: choice, rule: group}
	case '<':
		name, *text, _ = strings.Cut(rest, ">")
		return g.named(name)
	case '{':
		name, *text, _ = strings.Cut(rest, "}")
		return g.fact(name)
	case ',', '-', touching, noComma:
		*text = rest
		return item{kind: mark, text: string(opening)}
	}
	end := strings.IndexAny(*text, " |)]")
	if end < 0 {
		end = len(*text)
	}
	name, *text = (*text)[:end], (*text)[end:]
	if g.words[name] == 0 {
		g.words[name] = 1 << (len(g.words) % 63)
	}
	return item{kind: literal, text: name}
}

// named reads <rule> and <$reader least-most/step>.
func (g *grammar) named(text string) item {
	reader, isReader := strings.CutPrefix(text, "$")
	if !isReader {
		return item{kind: choice, rule: g.rule(text)}
	}
	it := item{kind: readValue}
	it.text, text, _ = strings.Cut(reader, " ")
	least, text, _ := strings.Cut(text, "-")
	most, step, _ := strings.Cut(text, "/")
	it.bounds.least, _ = strconv.Atoi(least)
	it.bounds.most, _ = strconv.Atoi(most)
	it.bounds.step, _ = strconv.Atoi(step)
	return it
}

// fact reads {name}, {name=value} and {=value}.
func (g *grammar) fact(text string) item {
	name, value, fixed := strings.Cut(text, "=")
	it := item{kind: record, fact: g.facts[name], fixed: fixed}
	it.value, _ = strconv.Atoi(value)
	if name == "" {
		it.kind = remember
	} else if it.fact == nil {
		panic(fmt.Sprintf("times: there is no fact %q", name))
	}
	return it
}

// measure finds the words that each of a rule's ways can start with.
func (g *grammar) measure(r *rule) (starts wordBits, mayBeEmpty bool) {
	if !r.measured {
		r.measured = true
		for i := range r.ways {
			g.measureWay(&r.ways[i])
		}
	}
	for _, w := range r.ways {
		starts, mayBeEmpty = starts|w.starts, mayBeEmpty || w.mayBeEmpty
	}
	return starts, mayBeEmpty
}

func (g *grammar) measureWay(w *way) {
	for _, it := range w.items {
		starts, mayBeEmpty := wordBits(0), true
		switch it.kind {
		case literal:
			starts, mayBeEmpty = g.words[it.text], false
		case readValue:
			starts, mayBeEmpty = numberBit, false
		case choice:
			starts, mayBeEmpty = g.measure(it.rule)
		}
		if w.starts |= starts; !mayBeEmpty {
			return
		}
	}
	w.mayBeEmpty = true
}
