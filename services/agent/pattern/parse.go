// Package pattern matches whole sentences against templates:
//
//	(one|other)   alternatives
//	[maybe|this]  alternatives that may be left out
//	{param}       a value, read by the parameter's slot
//	{param=true}  a fixed value, which takes no words
package pattern

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"pipit/services/agent/slots"
	"pipit/services/agent/words"
)

const deepestNesting = 16

// node is one step of a pattern; the steps form a graph without cycles. A nil node is the end.
type node struct {
	word     string
	param    string
	slot     *slots.Slot // nil for a fixed value
	fixed    any
	branches []*node
	next     *node
}

// Pattern is a compiled template.
type Pattern struct{ start *node }

// SlotOf gives the slot that reads a parameter.
type SlotOf func(param string) (slots.Slot, bool)

var tokenPattern = regexp.MustCompile(`\{[^{}]*\}|[(){}\[\]|]|[^(){}\[\]|]+`)

// Compile reads a template. slotOf may be nil if it has no parameters.
func Compile(template string, slotOf SlotOf) (*Pattern, error) {
	p := parser{tokens: tokenPattern.FindAllString(template, -1), slotOf: slotOf}
	start, err := p.alternatives("", nil, 0)
	if err != nil {
		return nil, fmt.Errorf("pattern %q: %w", template, err)
	}
	return &Pattern{start}, nil
}

// MustCompile is for the agent's own templates, which have no parameters.
func MustCompile(template string) *Pattern {
	pattern, err := Compile(template, nil)
	if err != nil {
		panic(err)
	}
	return pattern
}

// parser reads from right to left, so each step is made knowing the one that follows it.
type parser struct {
	tokens []string
	slotOf SlotOf
}

func (p *parser) alternatives(opener string, next *node, depth int) (*node, error) {
	if depth > deepestNesting {
		return nil, fmt.Errorf("brackets nest more than %d deep", deepestNesting)
	}
	var later []*node
	head := next
	for {
		token := ""
		if last := len(p.tokens) - 1; last >= 0 {
			token, p.tokens = p.tokens[last], p.tokens[:last]
		}
		var err error
		switch token {
		case opener:
			branches := append([]*node{head}, later...)
			if opener == "[" {
				branches = append(branches, next)
			}
			return &node{branches: branches}, nil
		case "|":
			later, head = append([]*node{head}, later...), next
		case ")":
			head, err = p.alternatives("(", head, depth+1)
		case "]":
			head, err = p.alternatives("[", head, depth+1)
		case "", "(", "[", "{", "}":
			err = fmt.Errorf("its brackets do not pair up")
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
		for _, word := range slices.Backward(words.Split(token).Words) {
			next = &node{word: word.Text, next: next}
		}
		return next, nil
	}
	param, value, isFixed := strings.Cut(strings.Trim(token, "{}"), "=")
	if p.slotOf != nil {
		if slot, ok := p.slotOf(param); ok && !isFixed {
			return &node{param: param, slot: &slot, next: next}, nil
		} else if ok {
			var fixed any = value
			_ = json.Unmarshal([]byte(value), &fixed) // what is not JSON is a string
			return &node{param: param, fixed: fixed, next: next}, nil
		}
	}
	return nil, fmt.Errorf("%s is not a parameter with a known slot", token)
}
