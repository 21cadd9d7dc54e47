// Package pattern matches whole sentences against templates:
//
//	(one|other)   alternatives
//	[maybe|this]  alternatives that may be left out
//	{param}       a value, read by the parameter's slot
//	{param=true}  a fixed value, which takes no words
package pattern

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"pipit/proto/params"
	"pipit/services/agent/slots"
	"pipit/services/language/words"
)

const (
	deepestNesting = 16
	longestPattern = 4096 // bytes
)

// node is one step of a pattern; the steps form a graph without cycles. A nil node is the end.
type node struct {
	word     string
	short    bool // the word is a contraction, as "whats" is and "wifi" is not
	param    *param
	branches []*node
	next     *node
}

type param struct {
	name  string
	slot  *slots.Slot // nil for a fixed value
	fixed any
}

// Pattern is a compiled template.
type Pattern struct{ start *node }

// SlotOf gives the slot that reads a parameter, or nil.
type SlotOf func(param string) *slots.Slot

// Compile reads a template. slotOf may be nil if it has no parameters.
func Compile(language *words.Language, template string, slotOf SlotOf) (*Pattern, error) {
	if len(template) > longestPattern {
		return nil, fmt.Errorf("pattern %.40q…: it is longer than %d bytes", template, longestPattern)
	}
	p := parser{language: language, unread: template, slotOf: slotOf}
	start, err := p.alternatives("", nil, 0)
	if err != nil {
		return nil, fmt.Errorf("pattern %q: %w", template, err)
	}
	return &Pattern{start}, nil
}

// MustCompile is for the agent's own templates, which have no parameters.
func MustCompile(language *words.Language, template string) *Pattern {
	pattern, err := Compile(language, template, nil)
	if err != nil {
		panic(err)
	}
	return pattern
}

// parser reads from right to left, so each step is made knowing the one that follows it.
type parser struct {
	language *words.Language
	unread   string
	slotOf   SlotOf
}

// token takes a bracket, a bar, a {param} or a run of words. It is empty at the template's start.
func (p *parser) token() string {
	at := strings.LastIndexAny(p.unread, "(){}[]|")
	if last := len(p.unread) - 1; at < last || at < 0 {
		at++
	} else if opened := strings.LastIndexByte(p.unread, '{'); p.unread[at] == '}' && opened >= 0 {
		at = opened
	}
	token := p.unread[at:]
	p.unread = p.unread[:at]
	return token
}

func (p *parser) alternatives(opener string, next *node, depth int) (*node, error) {
	if depth > deepestNesting {
		return nil, fmt.Errorf("brackets nest more than %d deep", deepestNesting)
	}
	var later []*node
	head := next
	for {
		var err error
		switch token := p.token(); token {
		case opener:
			if later = append(later, head); opener == "[" {
				later = append(later, next)
			}
			return &node{branches: later}, nil
		case "|":
			later, head = append(later, head), next
		case ")":
			head, err = p.alternatives("(", head, depth+1)
		case "]":
			head, err = p.alternatives("[", head, depth+1)
		case "", "(", "[", "{", "}":
			err = errors.New("its brackets do not pair up")
		case " ":
		default:
			head, err = p.step(token, head)
		}
		if err != nil {
			return nil, err
		}
	}
}

func (p *parser) step(token string, next *node) (*node, error) {
	if token[0] != '{' {
		return p.literal(token, next), nil
	}
	name, value, isFixed := strings.Cut(strings.Trim(token, "{}"), "=")
	if p.slotOf == nil || p.slotOf(name) == nil {
		return nil, fmt.Errorf("%s is not a parameter with a known slot", token)
	}
	if isFixed {
		return &node{param: &param{name: name, fixed: params.Fixed(value)}, next: next}, nil
	}
	return &node{param: &param{name: name, slot: p.slotOf(name)}, next: next}, nil
}

// literal also takes "what's" where the template has "what is".
func (p *parser) literal(text string, next *node) *node {
	var said []string
	if strings.Trim(text, "abcdefghijklmnopqrstuvwxyz ") == "" { // most are, and compiling is part of every cold start
		said = strings.Fields(text)
	} else {
		said = p.language.Split(text).Texts()
	}
	var afterNext *node
	for i, word := range slices.Backward(said) {
		head := &node{word: word, next: next}
		if i+1 < len(said) {
			for _, short := range p.language.Contractions[word+" "+said[i+1]] {
				head = &node{branches: []*node{head, {word: short, short: short != word+said[i+1], next: afterNext}}}
			}
		}
		afterNext, next = next, head
	}
	return next
}
