package notation

import (
	"slices"

	"pipit/services/platform/mathwords"
)

var (
	circular   = []string{"sin", "cos", "tan", "cot", "sec", "csc"}
	hyperbolic = []string{"sinh", "cosh", "tanh", "coth", "sech", "csch"}
)

func isTrigonometric(function string) bool {
	return slices.Contains(circular, function) || slices.Contains(hyperbolic, function)
}

// function reads sin(x), sin^2 x, "inverse sine of x" or "log base two of eight".
func (p *parser) function() *Node {
	inverse := p.take("inverse")
	function := p.next().Text
	var base, exponent *Node
	if p.take("base") {
		base = p.operand()
	}
	if p.take("^", "raised") {
		exponent = p.signed(p.operand)
		if exponent.kind == negation && exponent.args[0].is(numeral, "1") {
			inverse, exponent = true, nil
		}
	}
	if inverse = p.take("inverse") || inverse; inverse {
		if !isTrigonometric(function) {
			fail("I know no inverse of %s", function)
		}
		function = "a" + function
	}
	p.take("of")
	var argument *Node
	switch {
	case p.peek(0).Is("(") && function == "log" && base == nil:
		items := append(p.bracketed(2), nil)
		argument, base = items[0], items[1]
	case p.peek(0).Is("(", "quantity"):
		argument = p.operand()
	default:
		argument = p.bareArgument(function)
	}
	if function == "log" && base == nil && p.take("base") {
		base = p.operand()
	}
	applied := apply(function, argument, base)
	if exponent != nil {
		return join(power, applied, exponent)
	}
	return applied
}

func (p *parser) bareArgument(function string) *Node {
	argument := p.signed(p.adjacent)
	isPi := func(n *Node) bool { return n.is(name, "pi") }
	if slices.Contains(circular, function) && argument.any(isPi) && p.peek(1).Kind == mathwords.Number && p.take("over", "/") {
		return join(quotient, argument, p.operand()) // "sine of pi over six"
	}
	return argument
}

func apply(function string, argument, base *Node) *Node {
	number := func(text string) *Node { return named(numeral, text) }
	if base != nil {
		if function != "log" && function != "root" {
			fail("%s has no base", function)
		}
		return named(call, function, argument, base)
	}
	switch function {
	case "log":
		return named(call, "ln", argument)
	case "log10", "log2":
		return named(call, "log", argument, number(function[3:]))
	case "antilog":
		return join(power, number("10"), argument)
	case "exp":
		return join(power, named(name, "e"), argument)
	case "cbrt":
		return named(call, "root", argument, number("3"))
	case "square":
		return join(power, argument, number("2"))
	case "cube":
		return join(power, argument, number("3"))
	case "reciprocal":
		return join(quotient, number("1"), argument)
	case "factorial":
		return named(postfix, "!", argument)
	}
	return named(call, function, argument)
}

// list reads gcd(4, 6), "the sum of 1, 2 and 3" or "subtract two from nine".
func (p *parser) list() *Node {
	function := p.next().Text
	var items []*Node
	if p.peek(0).Is("(") && !p.peek(0).Spaced {
		items = p.bracketed(mathwords.MaxLength)
	} else {
		listing := p.listing
		p.listing = true
		p.take("of")
		for items = append(items, p.sum()); p.take(",", "and", "to", "by", "from") || p.peek(0).Kind == mathwords.Number; items = append(items, p.sum()) {
			p.take("and")
		}
		p.listing = listing
	}
	pair := slices.Contains([]string{"difference", "subtract", "quotient", "binomial"}, function)
	switch {
	case len(items) == 1 && (items[0].kind == sum || items[0].kind == product || items[0].kind == quotient) &&
		slices.Contains([]string{"sum", "product", "difference", "subtract", "quotient"}, function):
		return items[0] // "the sum of 3 plus 5"
	case len(items) == 1 || pair && len(items) > 2:
		fail("%q needs two numbers", function)
	}
	switch function {
	case "sum":
		return join(sum, items...)
	case "product":
		return join(product, items...)
	case "difference":
		return join(sum, items[0], join(negation, items[1]))
	case "subtract":
		return join(sum, items[1], join(negation, items[0]))
	case "quotient":
		return join(quotient, items...)
	}
	return named(call, function, items...)
}
