package integral

import (
	"math"
	"slices"

	"pipit/plugins/math/algebra"
	. "pipit/plugins/math/expr" //nolint:staticcheck // formulas read as formulas
	"pipit/plugins/math/limit"
)

// hasPole tells whether f is a quotient of polynomials with a pole between the ends.
// Sturm's theorem shows that without the root, which for a cubic has no short name.
func hasPole(f, x *Expr, from, to limit.Value) bool {
	if !algebra.IsRational(f, x, false) {
		return false
	}
	above, below := algebra.Fraction(f)
	top, bottom := algebra.PolyOf(above, x), algebra.PolyOf(below, x)
	if len(bottom) < 2 || slices.ContainsFunc(slices.Concat(top, bottom), func(c *Expr) bool { return c.Op != Number }) {
		return false
	}
	shared := remainders(bottom, top)
	bottom, _ = bottom.Divide(shared[len(shared)-1])
	chain := remainders(bottom, bottom.Slope())
	before, clearBefore := signChanges(chain, x, from)
	after, clearAfter := signChanges(chain, x, to)
	return clearBefore && clearAfter && before != after
}

// remainders is Euclid's sequence with each remainder negated. It ends with the common divisor.
func remainders(a, b algebra.Poly) []algebra.Poly {
	chain := []algebra.Poly{a}
	for ; len(b) > 0; a, b = b, algebra.Poly(nil).Minus(a.Mod(b)) {
		chain = append(chain, b)
	}
	return chain
}

// signChanges counts them along the chain at a point. It is not sure at a root, or where rounding hides a sign.
func signChanges(chain []algebra.Poly, x *Expr, at limit.Value) (changes int, sure bool) {
	last := 0.0
	for i, p := range chain {
		value := Mul(p[len(p)-1], Pow(Int(at.Infinite|1), Int(len(p)-1)))
		if at.Finite != nil {
			value = p.Of(x).Replace(x, at.Finite)
		}
		if value.IsZero() && i > 0 {
			continue
		}
		estimate := Evaluate(value, nil)
		if !(math.Abs(estimate.Value) > 16*estimate.Error) {
			return 0, false
		}
		if last*estimate.Value < 0 {
			changes++
		}
		last = math.Copysign(1, estimate.Value)
	}
	return changes, true
}
