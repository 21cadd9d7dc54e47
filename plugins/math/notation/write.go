package notation

import (
	"cmp"
	"slices"
	"strings"

	"pipit/plugins/math/expr"
)

// Write lays an expression out: fractions for negative powers, roots for halves, and terms in the usual order.
func Write(e *expr.Expr) *Node {
	switch e.Op {
	case expr.Constant, expr.Symbol:
		return named(name, e.Name)
	case expr.Sum:
		return writeSum(e)
	case expr.Function:
		if e.Is("factorial") {
			return named(postfix, "!", Write(e.Arg()))
		}
		return named(call, e.Name, Write(e.Arg()))
	}
	return writeProduct(e)
}

// Decimal is a number that is already in digits, such as "-0.375" or "6.02e23".
func Decimal(digits string) *Node {
	if rest, negative := strings.CutPrefix(digits, "-"); negative {
		return join(negation, Decimal(rest))
	}
	mantissa, exponent, scientific := strings.Cut(digits, "e")
	if !scientific {
		return named(numeral, digits)
	}
	ten := join(power, named(numeral, "10"), named(numeral, cmp.Or(strings.TrimLeft(exponent, "+-0"), "0")))
	if exponent[0] == '-' {
		ten.args[1] = join(negation, ten.args[1])
	}
	return join(product, named(numeral, mantissa), ten)
}

// Infinite is the infinity of that sign.
func Infinite(sign int) *Node {
	if sign < 0 {
		return join(negation, Infinite(1))
	}
	return named(name, "inf")
}

func writeProduct(e *expr.Expr) *Node {
	coefficient, rest := e.Coefficient()
	var top, bottom []*Node
	if digits := strings.TrimPrefix(coefficient.Rat.Num().String(), "-"); digits != "1" {
		top = append(top, named(numeral, digits))
	}
	if !coefficient.Rat.IsInt() {
		bottom = append(bottom, named(numeral, coefficient.Rat.Denom().String()))
	}
	factors := slices.Clone(rest.Factors())
	slices.SortStableFunc(factors, func(a, b *expr.Expr) int { return cmp.Compare(place(a), place(b)) })
	for _, factor := range factors {
		switch base, exponent := factor.AsPower(); {
		case factor.IsOne():
		case exponent.IsNegative():
			bottom = append(bottom, writePower(base, expr.Neg(exponent)))
		default:
			top = append(top, writePower(base, exponent))
		}
	}
	if len(top) == 0 {
		top = append(top, named(numeral, "1"))
	}
	written := join(product, top...)
	if len(bottom) > 0 {
		written = join(quotient, written, join(product, bottom...))
	}
	if coefficient.IsNegative() {
		return join(negation, written)
	}
	return written
}

func writePower(base, exponent *expr.Expr) *Node {
	switch {
	case exponent.IsOne():
		return Write(base)
	case exponent.Equal(expr.Half):
		return named(call, "sqrt", Write(base))
	}
	return join(power, Write(base), Write(exponent))
}

var functionOrder = []string{"abs", "sin", "cos", "sec", "csc", "tan", "cot", "sinh", "cosh", "sech", "csch", "tanh", "coth"}

// Where factors stand in a product.
const (
	placeSurd = iota
	placeConstant
	placeSymbol
	placeSum
	placeRoot
	placeExponential
	placeFunction
)

func place(factor *expr.Expr) int {
	switch base, exponent := factor.AsPower(); {
	case base.Op == expr.Function:
		if at := slices.Index(functionOrder, base.Name); at >= 0 {
			return placeFunction + at
		}
		if base.Is("ln") {
			return placeFunction + len(functionOrder) + 1
		}
		return placeFunction + len(functionOrder)
	case base.Op == expr.Symbol && !exponent.Equal(expr.Half):
		return placeSymbol
	case !exponent.IsConstant() && base.IsConstant():
		return placeExponential
	case base.Op == expr.Constant:
		return placeConstant
	case factor.IsConstant():
		return placeSurd
	case exponent.IsInteger():
		return placeSum
	}
	return placeRoot
}

// term has what decides a term's position in a sum.
type term struct {
	*expr.Expr
	class    int     // the place of its last factor, where that is no mere power of a symbol
	degree   float64 // in the symbols that are usually variables
	total    float64 // in all symbols
	constant bool
}

func describe(e *expr.Expr) term {
	t := term{Expr: e, constant: e.IsConstant()}
	for _, factor := range e.Factors() {
		base, exponent := factor.AsPower()
		power := expr.Evaluate(exponent, nil)
		switch {
		case base.Op == expr.Symbol && power.Finite():
			if t.total += power.Value; base.Name >= "t" {
				t.degree += power.Value
			}
		case base == expr.E && !exponent.IsConstant():
			t.class = max(t.class, placeExponential)
			rate, _ := exponent.Coefficient()
			t.total += expr.Evaluate(rate, nil).Value
		case !factor.IsConstant():
			t.class = max(t.class, place(factor))
			if power.Finite() {
				t.total += power.Value
			}
		}
	}
	return t
}

func writeSum(e *expr.Expr) *Node {
	terms := make([]term, len(e.Args))
	for i, arg := range e.Args {
		terms[i] = describe(arg)
	}
	// A number comes last, but for 1 + sqrt(2).
	rank := func(t term) int {
		switch {
		case t.Op == expr.Number && e.IsConstant() && !t.IsNegative():
			return -1
		case t.Op == expr.Number:
			return 2
		case t.constant:
			return 1
		}
		return 0
	}
	slices.SortStableFunc(terms, func(a, b term) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.class, b.class), cmp.Compare(b.degree, a.degree), cmp.Compare(b.total, a.total))
	})
	if len(terms) == 2 && expr.LooksNegative(terms[0].Expr) && !expr.LooksNegative(terms[1].Expr) {
		slices.Reverse(terms) // 1 - x²
	}
	written := make([]*Node, len(terms))
	for i, t := range terms {
		written[i] = Write(t.Expr)
	}
	return join(sum, written...)
}
