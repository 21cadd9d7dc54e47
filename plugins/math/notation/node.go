// Package notation is mathematics as it is written and said. A Node keeps the form of its
// source, so it can show how a request was read; Value gives its meaning, and Write lays
// an expression out as a textbook would.
package notation

import "slices"

type kind uint8

const (
	numeral  kind = iota // text
	name                 // text
	sum                  // a term that is subtracted is a negation
	negation             // one argument
	product              // two arguments or more
	quotient             // top, bottom
	power                // base, exponent
	call                 // text names the function; "log" and "root" have their base or index second
	postfix              // text is %, ° or !
	infix                // text is "of", "off" or "mod"
)

// Node is a written expression.
type Node struct {
	kind kind
	text string
	args []*Node
}

func join(k kind, args ...*Node) *Node {
	if len(args) == 1 && k != negation {
		return args[0]
	}
	return &Node{kind: k, args: args}
}

func named(k kind, text string, args ...*Node) *Node { return &Node{k, text, args} }

func (n *Node) is(k kind, texts ...string) bool { return n.kind == k && slices.Contains(texts, n.text) }

// isShare tells a percentage or a fraction from an amount.
func (n *Node) isShare() bool { return n.kind == quotient || n.is(postfix, "%") }

func (n *Node) any(test func(*Node) bool) bool {
	return test(n) || slices.ContainsFunc(n.args, func(arg *Node) bool { return arg.any(test) })
}

// How tightly each form holds together, for deciding on brackets.
const (
	loose = iota
	signed
	multiplied
	raised
	atomic
)

func (n *Node) binding() int {
	switch n.kind {
	case sum:
		return loose
	case negation, infix:
		return signed
	case product, quotient:
		return multiplied
	case power, postfix:
		return raised
	}
	return atomic
}
