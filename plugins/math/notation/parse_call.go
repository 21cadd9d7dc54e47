package notation

import (
	"slices"

	"pipit/services/language/mathwords"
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
	announced := p.take("of")
	var argument *Node
	switch {
	case p.peek(0).Is("(") && function == "log" && base == nil:
		items := append(p.bracketed(2), nil)
		argument, base = items[0], items[1]
	case p.peek(0).Is("(", "quantity"):
		if argument = p.operand(); slices.Contains(circular, function) && p.take("°") {
			argument = named(postfix, "°", argument) // "sin(30) degrees"
		}
	case announced || p.peek(0).Text == "1": // "the square root of 1/4", but "root 3/2" is half of root 3
		argument = p.overPi(function, p.whole(p.adjacent))
	default:
		argument = p.overPi(function, p.signed(p.adjacent))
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

// overPi takes the six of "sine of pi over six" into the argument.
func (p *parser) overPi(function string, argument *Node) *Node {
	isPi := func(n *Node) bool { return n.is(name, "pi") }
	if slices.Contains(circular, function) && argument.any(isPi) && p.peek(1).Kind == mathwords.Number && p.take("over", "/") {
		return join(quotient, argument, p.operand())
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
	announced := p.peek(0).Is("of")
	items, joiner := p.items()
	pair := slices.Contains([]string{"difference", "subtract", "quotient", "binomial"}, function)
	switch {
	case len(items) == 1 && (items[0].kind == sum || items[0].kind == product || items[0].kind == quotient) &&
		slices.Contains([]string{"sum", "product", "difference", "subtract", "quotient"}, function):
		return items[0] // "the sum of 3 plus 5"
	case len(items) == 1 || pair && len(items) > 2:
		fail("%q needs two numbers", function)
	case joiner == "to" && function != "quotient" && (announced || function != "sum"): // unlike "add 5 to 7"
		fail("I don't work out the %s of a range", function)
	}
	switch function {
	case "sum":
		return join(sum, items...)
	case "product":
		return join(product, items...)
	case "difference":
		difference := join(sum, items[0], join(negation, items[1]))
		if !announced { // that between two numbers has no sign
			return named(call, "abs", difference)
		}
		return difference
	case "subtract":
		if joiner == "by" {
			slices.Reverse(items)
		}
		return join(sum, items[1], join(negation, items[0]))
	case "quotient":
		return join(quotient, items...)
	}
	return named(call, function, items...)
}

// items reads a list's, and gives the last word that joined two of them.
func (p *parser) items() (items []*Node, joiner string) {
	if p.peek(0).Is("(") && !p.peek(0).Spaced {
		return p.bracketed(mathwords.MaxLength), ","
	}
	defer func(listing bool) { p.listing = listing }(p.listing)
	p.listing = true
	p.take("of")
	for {
		items = append(items, p.sum())
		if next := p.peek(0); p.take(",", "and", "to", "by", "from") {
			joiner = next.Text
			p.take("and")
		} else if next.Kind != mathwords.Number {
			return items, joiner
		}
	}
}
