package integral

import (
	"slices"

	"pipit/plugins/math/algebra"
	. "pipit/plugins/math/expr" //nolint:staticcheck // formulas read as formulas
)

// express writes f with t for u, seeing also the powers of u: with u = x², x⁶ is t³.
func express(f, u, t, x *Expr) *Expr {
	if !f.Has(x) {
		return f
	} else if f.Equal(u) {
		return t
	}
	base, exponent := f.AsPower()
	if uBase, uExponent := u.AsPower(); u.Op == Power && base.Equal(uBase) {
		free, varying := Zero, exponent
		if exponent.Has(x) && !uBase.Has(x) {
			varying = exponent.Varying(x)
			free = Sub(exponent, varying)
		}
		if n := Div(varying, uExponent); n.IsInteger() || !n.Has(x) && IsNonNegative(base) {
			return Mul(Pow(base, free), Pow(t, n))
		}
	}
	return f.Map(func(arg *Expr) *Expr { return express(arg, u, t, x) })
}

// divides substitutes for a part whose derivative is a factor.
func (s *search) divides(f, x *Expr) *Expr {
	candidates := f.Find(func(part *Expr) bool { return part != f && part.Has(x) && rate(part, x) == nil })
	for _, factor := range f.Factors() {
		if base, exponent := factor.AsPower(); base.Equal(x) && !exponent.Has(x) && !exponent.Equal(MinusOne) {
			candidates = append(candidates, Pow(x, Add(exponent, One)))
		}
	}
	candidates = append(candidates, Square(x), Pow(x, Int(3)))
	for _, u := range candidates {
		if u.Is("abs", "sgn", "floor") || u.Op == Power && u.Args[1].IsNegative() && !u.Args[0].Equal(x) {
			continue
		}
		t := s.fresh(IsNonNegative(u))
		found := Attempt(func() *Expr {
			du, outer := Derive(u, x), express(f, u, t, x)
			g := express(Div(f, du), u, t, x)
			if free, varying := outer.Separate(x); g.Has(x) && !varying.Has(t) && (du.Op == Sum || varying.Calls("sin", "cos", "tan", "cot", "sec", "csc")) {
				g = Mul(free, algebra.Normal(algebra.Families()[0].Sines(Div(varying, du))))
			}
			if g.Has(x) || g.Size() > f.Size()+2 || u.Equal(Inv(x)) && algebra.IsRational(f, x, false) {
				return nil
			}
			return s.substituted(g, t, u)
		})
		if found != nil {
			return found
		}
	}
	return nil
}

// solve gives x where u = t, if x occurs in u once, or u is a quotient of linear functions.
func solve(u, t, x *Expr) *Expr {
	base, exponent := u.AsPower()
	switch {
	case u.Equal(x):
		return t
	case u.Is("ln"):
		return solve(u.Arg(), Exp(t), x)
	case u.Is("asin", "acos", "atan", "asinh", "acosh", "atanh"):
		return solve(u.Arg(), Call(u.Name[1:], t), x)
	case u.Op == Function:
		return nil
	case u.Op == Power && !base.Has(x):
		return solve(exponent, Div(Ln(t), Ln(base)), x)
	case u.Op == Power && !exponent.Has(x):
		if n, _, _ := exponent.Ratio(); n%2 == 0 {
			return nil
		}
		return solve(base, Pow(t, Inv(exponent)), x)
	}
	if inner := slices.DeleteFunc(slices.Clone(u.Args), func(arg *Expr) bool { return !arg.Has(x) }); len(inner) == 1 && u.Op == Sum {
		return solve(inner[0], Sub(t, Sub(u, inner[0])), x)
	} else if len(inner) == 1 {
		return solve(inner[0], Div(t, Div(u, inner[0])), x)
	}
	top, bottom := algebra.Fraction(u)
	if p, q := algebra.PolyOf(top, x), algebra.PolyOf(bottom, x); max(len(p), len(q)) == 2 && min(len(p), len(q)) > 0 {
		return Div(Sub(Mul(q.At(0), t), p.At(0)), Sub(p.At(1), Mul(q.At(1), t)))
	}
	return nil
}

func isRoot(e, x *Expr) bool {
	return e.Op == Power && e.Args[1].Op == Number && !e.Args[1].IsInteger() && e.Has(x)
}

// invertible substitutes for a root, exponential, logarithm, inverse function or shift that can be solved for x.
func (s *search) invertible(f, x *Expr) *Expr {
	var candidates []*Expr
	powers := f.Find(func(part *Expr) bool {
		return isRoot(part, x) || part.Op == Power && !part.Args[0].Has(x) && rate(part.Args[1], x) != nil
	})
	for _, power := range powers {
		unit := func(p *Expr) (*Expr, *Expr) {
			if isRoot(p, x) {
				return p.Args[1], One
			}
			return Mul(rate(p.Args[1], x), x).Coefficient()
		}
		step, of := unit(power)
		if isRoot(power, x) {
			step = Rat(RatGCD(step.Rat, One.Rat))
		}
		for _, other := range powers {
			if count, _ := unit(other); other.Args[0].Equal(power.Args[0]) {
				step = Rat(RatGCD(step.Rat, count.Rat))
			}
		}
		candidates = append(candidates, Pow(power.Args[0], Mul(step, of)))
	}
	candidates = append(candidates, f.Find(func(part *Expr) bool {
		return part.Is("ln", "asin", "acos", "atan") && f.Any(func(outer *Expr) bool {
			return outer.Has(part) && (outer.Op == Function && !outer.Equal(part) || outer.Op == Power && (!outer.Args[1].IsInteger() || outer.Args[1].IsNegative()))
		})
	})...)
	for _, part := range f.Find(func(part *Expr) bool {
		return part.Op == Power && (!part.Args[1].IsInteger() || part.Args[1].IsNegative())
	}) {
		if shift := part.Args[0]; shift.Op == Sum && rate(shift, x) != nil && !isRoot(part, x) {
			candidates = append(candidates, shift)
		}
	}
	for _, u := range candidates {
		t := s.fresh(IsNonNegative(u))
		found := Attempt(func() *Expr {
			back := solve(u, t, x)
			if back == nil || !u.Has(x) {
				return nil
			}
			g := Mul(express(f, u, t, x).Replace(x, back), Derive(back, t))
			if u.Is("asin", "acos", "atan") { // on the principal branch these roots are the positive ones
				sin, cos := Call("sin", t), Call("cos", t)
				g = g.Replace(Sub(One, Square(sin)), Square(cos)).Replace(Sub(One, Square(cos)), Square(sin)).Replace(Add(One, Square(Call("tan", t))), Pow(cos, Int(-2)))
				g = algebra.Families()[0].Sines(g.Replace(Abs(cos), cos).Replace(Abs(sin), sin))
			}
			return s.substituted(g, t, u)
		})
		if found != nil {
			return found
		}
	}
	return nil
}

// binomial is Chebyshev's two cases of x^m (a + b x^n)^p, with any rational function of x^n beside it.
func (s *search) binomial(f, x *Expr) *Expr {
	for _, root := range f.Find(func(part *Expr) bool { return isRoot(part, x) }) {
		radicand := root.Args[0]
		if radicand.Op != Sum {
			continue
		}
		b, lowered := Derive(radicand, x).Separate(x)
		base, n := Mul(lowered, x).AsPower()
		_, q, _ := root.Args[1].Ratio()
		if !base.Equal(x) || n.Op != Number {
			continue
		}
		b = Div(b, n)
		a, t, y := Sub(radicand, Mul(b, Pow(x, n))), s.fresh(false), PositiveVar("#y")
		for i, shift := range []*Expr{Zero, Div(n, Int(q))} { // the root is t x^shift
			power := []*Expr{Div(Sub(Pow(t, Int(q)), a), b), Div(a, Sub(Pow(t, Int(q)), b))}[i] // xⁿ
			g := express(Mul(f, x), Pow(radicand, Frac(1, q)), Mul(t, Pow(y, shift)), x).Replace(x, y)
			g = Mul(g.Replace(y, Pow(y, Inv(n))).Replace(y, power), Derive(power, t), Inv(Mul(n, power)))
			if !g.Has(x) && algebra.IsRational(g, t, false) {
				return s.substituted(g, t, Div(Pow(radicand, Frac(1, q)), Pow(x, shift)))
			}
		}
	}
	return nil
}

// isHopeless is Chebyshev's theorem: x^m (a + b x^n)^p has an elementary integral only if p, (m + 1)/n or their sum is whole.
// The search would take long to give up on one, and arc lengths are full of them.
func isHopeless(f, x *Expr) bool {
	root, rest := f.Split(func(factor *Expr) bool { return isRoot(factor, x) && factor.Args[0].Op == Sum })
	if root.Op != Power {
		return false
	}
	_, lowered := Derive(root.Args[0], x).Separate(x)
	base, n := Mul(lowered, x).AsPower()
	outer, raised := Mul(rest, x).AsPower()
	if !base.Equal(x) || !outer.Equal(x) || n.Op != Number || raised.Op != Number || root.Args[0].Varying(x).Op == Sum {
		return false
	}
	return !Div(raised, n).IsInteger() && !Add(Div(raised, n), root.Args[1]).IsInteger()
}
