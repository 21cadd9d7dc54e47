package notation

import "strings"

// Plain is infix with every * and ^, for programs.
func (n *Node) Plain() string { return linear{}.of(n) }

// Text is Plain without the stars that a reader does not need: 2x sin(x).
func (n *Node) Text() string { return linear{reading: true}.of(n) }

type linear struct{ reading bool }

// within brackets a node that binds less tightly than least.
func (l linear) within(n *Node, least int) string {
	if n.binding() < least {
		return "(" + l.of(n) + ")"
	}
	return l.of(n)
}

// terms writes a sum, given its two signs and a way to write a term.
func terms(n *Node, plus, minus string, within func(*Node, int) string) string {
	var b strings.Builder
	for i, arg := range n.args {
		switch {
		case i == 0:
			b.WriteString(within(arg, signed))
		case arg.kind == negation:
			b.WriteString(minus + within(arg.args[0], leastAfterSign(arg.args[0])))
		default:
			b.WriteString(plus + within(arg, leastAfterSign(arg)))
		}
	}
	return b.String()
}

func leastAfterSign(n *Node) int {
	if n.is(infix, "of") {
		return signed
	}
	return multiplied
}

func each(nodes []*Node, write func(*Node) string, separator string) string {
	written := make([]string, len(nodes))
	for i, n := range nodes {
		written[i] = write(n)
	}
	return strings.Join(written, separator)
}

func (l linear) of(n *Node) string {
	switch n.kind {
	case sum:
		return terms(n, " + ", " - ", l.within)
	case negation:
		return "-" + l.within(n.args[0], multiplied)
	case product:
		return l.product(n)
	case quotient:
		return l.within(n.args[0], multiplied) + "/" + l.within(n.args[1], raised)
	case power:
		if l.reading && n.args[0].is(call, "ln") && n.args[0].args[0].is(call, "abs") {
			return "(" + l.of(n.args[0]) + ")^" + l.within(n.args[1], atomic)
		}
		return l.within(n.args[0], atomic) + "^" + l.within(n.args[1], atomic)
	case postfix:
		if n.text == "!" && !l.reading {
			return "factorial(" + l.of(n.args[0]) + ")"
		}
		return l.within(n.args[0], atomic) + n.text
	case infix:
		return l.within(n.args[0], multiplied) + " " + n.text + " " + l.within(n.args[1], raised)
	case call:
		return l.call(n)
	}
	if n.text == "inf" && l.reading {
		return "infinity"
	}
	return n.text
}

// leading is the leftmost part of a power.
func leading(n *Node) *Node {
	for n.kind == power || n.kind == postfix {
		n = n.args[0]
	}
	return n
}

func (l linear) product(n *Node) string {
	var b strings.Builder
	for i, arg := range n.args {
		least := raised
		if i == 0 && arg.kind == negation && arg.args[0].binding() >= raised {
			least = signed
		}
		factor := l.within(arg, least)
		switch before, first := n.args[max(i-1, 0)], leading(arg); {
		case i == 0:
		case !l.reading:
			b.WriteString("*")
		case first.kind == numeral || before.kind == postfix || factor[0] == '|' || strings.Contains(b.String(), "|"):
			b.WriteString(" * ")
		case before.kind == numeral && (arg.kind == negation || arg.kind == quotient && arg.args[0].kind == numeral): // 2(1/2) would pass for two and a half
			b.WriteString(" * ")
		case before.kind == numeral && (first.kind == name && len(first.text) == 1 && first.text != "e" || factor[0] == '('):
		case factor[0] == '(' && before.binding() < raised:
		case factor[0] == '(' && before.is(name, "x"):
		default:
			b.WriteString(" ")
		}
		b.WriteString(factor)
	}
	return b.String()
}

func (l linear) call(n *Node) string {
	isAbs := func(part *Node) bool { return part.is(call, "abs") }
	function := n.text
	switch {
	case function == "root" && n.args[1].is(numeral, "3"):
		return "cbrt(" + l.of(n.args[0]) + ")"
	case function == "root":
		return "(" + l.within(n.args[0], atomic) + "^(1/" + l.within(n.args[1], atomic) + "))"
	case function == "sgn":
		function = "sign"
	case !l.reading:
	case isAbs(n) && !n.args[0].any(isAbs):
		return "|" + l.of(n.args[0]) + "|"
	case function == "ln" && isAbs(n.args[0]) && !n.args[0].args[0].any(isAbs):
		return "ln" + l.of(n.args[0])
	case function == "log":
		return "log_" + l.within(n.args[1], atomic) + "(" + l.of(n.args[0]) + ")"
	case strings.HasPrefix(function, "a") && len(function) == 4 && isTrigonometric(function[1:]):
		function = "arc" + function[1:]
	}
	return function + "(" + each(n.args, l.of, ", ") + ")"
}
