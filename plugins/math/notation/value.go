package notation

import (
	"math/big"
	"strings"

	"pipit/plugins/math/expr"
)

// ErrInfinity is the panic of Value for an infinity, which only a bound may be.
const ErrInfinity expr.Error = "infinity"

// Value is what the node means. It panics as expr's constructors do.
func (n *Node) Value() *expr.Expr { return n.ValueAt(nil, nil) }

// ValueAt is Value with a point put for x before anything cancels, so that x/x has none at 0.
func (n *Node) ValueAt(x, point *expr.Expr) *expr.Expr {
	args := make([]*expr.Expr, len(n.args))
	for i, arg := range n.args {
		args[i] = arg.ValueAt(x, point)
	}
	switch n.kind {
	case numeral:
		if _, exponent, _ := strings.Cut(n.text, "e"); len(strings.TrimLeft(exponent, "+-0")) > 5 {
			panic(expr.ErrTooLarge)
		}
		value, ok := new(big.Rat).SetString(n.text)
		if !ok {
			panic(expr.ErrTooLarge)
		}
		return expr.Rat(value)
	case name:
		if x != nil && x.Name == n.text {
			return point
		}
		return symbol(n.text)
	case sum:
		return expr.Add(args...)
	case negation:
		return expr.Neg(args[0])
	case product:
		return expr.Mul(args...)
	case quotient:
		return expr.Div(args[0], args[1])
	case power:
		if args[0].IsZero() && args[1].IsZero() {
			panic(expr.ErrUndefined)
		}
		return expr.Pow(args[0], args[1])
	}
	if n.text == "off" && n.args[0].isShare() {
		return expr.Mul(expr.Sub(expr.One, args[0]), args[1])
	}
	return applied(n.text, args)
}

func symbol(text string) *expr.Expr {
	switch text {
	case "pi":
		return expr.Pi
	case "e":
		return expr.E
	case "inf":
		panic(ErrInfinity)
	}
	return expr.Var(text)
}

func applied(function string, args []*expr.Expr) *expr.Expr {
	u := args[0]
	switch function {
	case "%":
		return expr.Div(u, expr.Int(100))
	case "°":
		return expr.Mul(u, expr.Pi, expr.Frac(1, 180))
	case "!":
		return expr.Call("factorial", u)
	case "of":
		return expr.Mul(args...)
	case "off":
		return expr.Sub(args[1], u)
	case "mod":
		return expr.Sub(u, expr.Mul(args[1], expr.Call("floor", expr.Div(u, args[1]))))
	case "sqrt":
		return expr.Sqrt(u)
	case "root":
		return expr.Pow(u, expr.Inv(args[1]))
	case "log":
		return expr.Div(expr.Ln(u), expr.Ln(args[1]))
	case "ceil":
		return expr.Neg(expr.Call("floor", expr.Neg(u)))
	case "round":
		return expr.Mul(expr.Call("sgn", u), expr.Call("floor", expr.Add(expr.Abs(u), expr.Half)))
	case "acoth":
		return expr.Call("atanh", expr.Inv(u))
	case "asech":
		return expr.Call("acosh", expr.Inv(u))
	case "acsch":
		return expr.Call("asinh", expr.Inv(u))
	case "mean":
		return expr.Div(expr.Add(args...), expr.Int(len(args)))
	case "binomial":
		return binomial(u, args[1])
	case "gcd", "lcm", "max", "min":
		for _, v := range args[1:] {
			u = combined(function, u, v)
		}
		return u
	}
	return expr.Call(function, u)
}

func binomial(n, k *expr.Expr) *expr.Expr {
	count, small := k.Small()
	if !small || count < 0 {
		panic(expr.ErrUnsolved)
	}
	ways := expr.One
	for i := range count {
		ways = expr.Mul(ways, expr.Sub(n, expr.Int(i)), expr.Frac(1, i+1))
	}
	return ways
}

func combined(function string, a, b *expr.Expr) *expr.Expr {
	switch gap := expr.Abs(expr.Sub(a, b)); {
	case function == "max":
		return expr.Mul(expr.Half, expr.Add(a, b, gap))
	case function == "min":
		return expr.Mul(expr.Half, expr.Add(a, b, expr.Neg(gap)))
	case a.Op != expr.Number || b.Op != expr.Number:
		panic(expr.ErrUnsolved)
	}
	divisor := expr.Rat(expr.RatGCD(a.Rat, b.Rat))
	if function == "gcd" || divisor.IsZero() {
		return divisor
	}
	return expr.Div(expr.Abs(expr.Mul(a, b)), divisor)
}

// Infinity is 1 or -1 if the node is an infinity, and otherwise 0.
func (n *Node) Infinity() int {
	switch {
	case n.kind == negation:
		return -n.args[0].Infinity()
	case n.is(name, "inf"):
		return 1
	}
	return 0
}

// HasDecimals tells whether it was written with decimals or percentages, so that the answer should be too.
func (n *Node) HasDecimals() bool {
	return n.any(func(part *Node) bool {
		return part.kind == numeral && strings.ContainsAny(part.text, ".e") || part.is(postfix, "%") || part.is(call, "mean")
	})
}

// HasBareAngle tells whether it takes a circular function of a plain number, which may have been meant as degrees.
func (n *Node) HasBareAngle() bool {
	return n.any(func(part *Node) bool {
		return part.is(call, circular...) && part.args[0].kind == numeral && part.args[0].text != "0"
	})
}
