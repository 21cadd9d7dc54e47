package notation

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"pipit/services/language"
	"pipit/services/language/mathwords"
)

// MaxDepth is the deepest nesting that is read.
const MaxDepth = 100

type syntaxError struct{ error }

type parser struct {
	tokens  []mathwords.Token
	depth   int
	bars    int   // open absolute values within the innermost bracket
	listing bool  // "by" parts the items of a list, and is no multiplication
	pending *Node // what "all" has gathered, to be taken as the next operand
}

// Parse reads typed or spoken mathematics. Its errors are clauses, worded for the user.
func Parse(text string) (node *Node, err error) {
	tokens, err := language.English().TokenizeSum(strings.ReplaceAll(text, "÷", " / ")) // it is never a fraction's stroke
	if err != nil {
		return nil, err
	}
	defer func() {
		switch failure := recover().(type) {
		case nil:
		case syntaxError:
			node, err = nil, failure.error
		default:
			panic(failure)
		}
	}()
	if len(tokens) == 0 {
		return nil, errors.New("there is nothing to work out")
	}
	p := parser{tokens: tokens}
	if node = p.sum(); len(p.tokens) > 0 {
		p.unexpected()
	}
	return node, nil
}

func fail(format string, values ...any) { panic(syntaxError{fmt.Errorf(format, values...)}) }

func (p *parser) unexpected() {
	switch next := p.peek(0); {
	case next.Kind == 0:
		fail("it ends too soon")
	case next.Is(")"):
		fail("a closing bracket is out of place")
	case next.Is("="):
		fail("it is an equation, and I only work out expressions")
	case next.Is(","):
		fail("a comma is out of place; write decimals with a point, and thousands as 1,000")
	default:
		fail("%q is out of place", next.Text)
	}
}

func (p *parser) peek(ahead int) mathwords.Token {
	if ahead < len(p.tokens) {
		return p.tokens[ahead]
	}
	return mathwords.Token{}
}

func (p *parser) next() mathwords.Token {
	token := p.peek(0)
	p.tokens = p.tokens[min(1, len(p.tokens)):]
	return token
}

func (p *parser) take(symbols ...string) bool {
	found := p.peek(0).Is(symbols...)
	if found {
		p.next()
	}
	return found
}

func (p *parser) descend() (ascend func()) {
	if p.depth++; p.depth > MaxDepth {
		fail("it is nested more than %d deep", MaxDepth)
	}
	return func() { p.depth-- }
}

func (p *parser) sum() *Node {
	terms := []*Node{p.product()}
	for {
		switch minus := p.peek(0).Is("-"); {
		case p.take("+", "-"):
			term := p.product()
			ofTotal := term.is(postfix, "%") && !isPercentage(terms[0]) // 50 + 10% is 55, as on a calculator
			if ofTotal && len(terms) == 1 && isSimple(terms[0]) {
				term, ofTotal = named(infix, "of", term, terms[0]), false
			}
			if minus {
				term = join(negation, term)
			}
			if ofTotal { // as a factor, since writing the total twice would double it at each step
				defer p.descend()()
				terms = []*Node{join(product, join(sum, terms...), join(sum, named(numeral, "1"), term))}
			} else {
				terms = append(terms, term)
			}
		case p.take("all"):
			defer p.descend()()
			if p.take("over", "/") {
				return join(quotient, join(sum, terms...), p.sum())
			}
			p.pending = join(sum, terms...)
			terms = []*Node{p.product()}
		default:
			return join(sum, terms...)
		}
	}
}

func isPercentage(n *Node) bool {
	for n.kind == negation {
		n = n.args[0]
	}
	return n.is(postfix, "%")
}

func (p *parser) product() *Node {
	factors := []*Node{p.signed(p.power)}
	for {
		// Each of these takes all that is before it as its left side.
		left := func() *Node { return join(product, factors...) }
		switch operator := p.peek(0).Text; {
		case p.take("*") || !p.listing && p.take("by"):
			factors = append(factors, p.signed(p.power))
		case p.take("/"):
			factors = []*Node{join(quotient, left(), p.divisor(p.power))}
		case p.take("over"):
			factors = []*Node{join(quotient, left(), p.divisor(p.adjacent))}
		case p.take("into"):
			factors = []*Node{join(quotient, p.whole(p.adjacent), left())}
		case p.take("of", "off", "mod"):
			factors = []*Node{named(infix, operator, left(), p.whole(p.adjacent))}
		case p.take("choose"):
			factors = []*Node{named(call, "binomial", left(), p.power())}
		case p.startsOperand():
			factors = append(factors, p.power())
		default:
			return left()
		}
	}
}

// startsOperand tells whether a factor follows with no sign between.
func (p *parser) startsOperand() bool {
	next := p.peek(0)
	return next.Kind == mathwords.Name || next.Kind == mathwords.Function || next.Kind == mathwords.List ||
		next.Is("(", "quantity", "inverse") || next.Is("|") && p.bars == 0
}

func (p *parser) signed(operand func() *Node) *Node {
	if minus := p.peek(0).Is("-"); p.pending == nil && p.take("+", "-") {
		defer p.descend()()
		if minus {
			return join(negation, p.signed(operand))
		}
		return p.signed(operand)
	}
	return operand()
}

// whole is signed, where a fraction that stands apart is one number: 6 ÷ 1/2 is 12, though 6/1/2 is 3.
func (p *parser) whole(operand func() *Node) *Node {
	at := 0
	if p.peek(0).Is("-") {
		at++
	}
	top, stroke, bottom, after := p.peek(at), p.peek(at+1), p.peek(at+2), p.peek(at+3)
	isPlain := func(t mathwords.Token) bool { return t.Kind == mathwords.Number && !strings.Contains(t.Text, "/") }
	if (p.peek(0).Spaced || top.Spaced) && isPlain(top) && stroke.Is("/") && isPlain(bottom) && !stroke.Spaced && !bottom.Spaced &&
		(after.Spaced || !after.Is("/", "^", "!")) {
		p.tokens[at].Text += "/" + bottom.Text
		p.tokens = slices.Delete(p.tokens, at+1, at+3)
	}
	return p.signed(operand)
}

// divisor takes all of "half of 4" and "20% of 50".
func (p *parser) divisor(operand func() *Node) *Node {
	divisor := p.whole(operand)
	if divisor.isShare() && p.take("of") {
		return named(infix, "of", divisor, p.whole(p.adjacent))
	}
	return divisor
}

// adjacent reads factors that are said in one breath, such as "two x squared".
func (p *parser) adjacent() *Node {
	factors := []*Node{p.power()}
	for p.peek(0).Kind == mathwords.Name {
		factors = append(factors, p.power())
	}
	return join(product, factors...)
}

func (p *parser) power() *Node {
	defer p.descend()()
	base := p.operand()
	for {
		switch operator := p.peek(0).Text; {
		case operator == "!" && p.peek(1).Is("!"):
			fail("I don't know the double factorial")
		case operator == "%" && p.peek(1).Kind == mathwords.Number:
			p.tokens[0].Text = "mod"
			return base
		case p.take("!", "%", "°"):
			defer p.descend()()
			base = named(postfix, operator, base)
		case p.peek(0).Is("^") && p.peek(0).Spaced && p.isWordedPower(1) && p.peek(2).Is("^") && p.peek(2).Spaced:
			p.next() // "two cubed squared" goes from left to right
			base = join(power, base, p.operand())
		case p.take("^", "raised"):
			exponent := p.power
			if operator == "raised" && (base.kind != name || base.text == "e") || base.is(name, "e") && p.isCoefficient() {
				exponent = p.adjacent // e^2x and "two to the three x"
			}
			return join(power, base, p.whole(exponent))
		default:
			return base
		}
	}
}

// isWordedPower tells whether a token is the exponent that "squared" or "cubed" stands for.
func (p *parser) isWordedPower(ahead int) bool {
	token := p.peek(ahead)
	return token.Kind == mathwords.Number && !token.Spaced && (token.Text == "2" || token.Text == "3")
}

// isCoefficient tells whether a number touches a letter next, after any sign.
func (p *parser) isCoefficient() bool {
	at := 0
	if p.peek(0).Is("-") {
		at++
	}
	return p.peek(at).Kind == mathwords.Number && p.peek(at+1).Kind == mathwords.Name && !p.peek(at+1).Spaced && !p.peek(at+2).Is("^")
}

func (p *parser) operand() *Node {
	if gathered := p.pending; gathered != nil {
		p.pending = nil
		return gathered
	}
	switch next := p.peek(0); {
	case next.Kind == mathwords.Number:
		if top, bottom, isFraction := strings.Cut(p.next().Text, "/"); isFraction {
			return join(quotient, named(numeral, top), named(numeral, bottom))
		}
		if p.peek(0).Kind == mathwords.Number && p.peek(0).Spaced && p.depth == 1 {
			fail("%s and %s have no sign between them", next.Text, p.peek(0).Text)
		}
		return named(numeral, next.Text)
	case next.Kind == mathwords.Name:
		return named(name, p.next().Text)
	case next.Kind == mathwords.Function || next.Is("inverse") && p.peek(1).Kind == mathwords.Function:
		return p.function()
	case next.Kind == mathwords.List:
		return p.list()
	case next.Is("("):
		return p.bracketed(1)[0]
	case p.peek(1).Is("(") && p.take("!"): // factorial(5), as Plain writes it
		return named(postfix, "!", p.bracketed(1)[0])
	case p.take("quantity"):
		p.take("of")
		inner := p.sum()
		p.take(",")
		return inner
	case p.take("|"):
		p.bars++
		inner := p.sum()
		if p.bars--; !p.take("|") {
			fail("an absolute value is not closed")
		}
		return named(call, "abs", inner)
	}
	p.unexpected()
	return nil
}

// bracketed reads a bracket with at most so many expressions in it.
func (p *parser) bracketed(most int) []*Node {
	bars, listing := p.bars, p.listing
	p.bars, p.listing = 0, false
	p.next()
	items := []*Node{p.sum()}
	for len(items) < most && p.take(",") {
		items = append(items, p.sum())
	}
	if len(p.tokens) == 0 {
		fail("a bracket is not closed")
	}
	if !p.take(")") {
		p.unexpected()
	}
	p.bars, p.listing = bars, listing
	return items
}
