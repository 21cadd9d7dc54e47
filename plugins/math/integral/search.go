// Package integral finds antiderivatives and definite integrals, and checks each numerically.
package integral

import (
	"slices"

	"pipit/plugins/math/algebra"
	. "pipit/plugins/math/expr" //nolint:staticcheck // formulas read as formulas
)

// The search gives up after so many nested steps, and so many in all.
const (
	maxDepth = 9
	maxSteps = 1500
)

// search is one attempt on an integrand. Its methods return nil where they do not apply.
type search struct {
	depth, steps int
	open         map[uint64]bool // integrands being worked on, or given up
}

func (s *search) integrate(f, x *Expr) *Expr {
	free, f := f.Separate(x)
	if f.IsOne() {
		return Mul(free, x)
	}
	key := f.Replace(x, Var("#")).Hash()
	if s.steps++; s.depth > maxDepth || s.steps > maxSteps || s.open[key] || isHopeless(f, x) {
		return nil
	}
	s.depth++
	s.open[key] = true
	defer func() { s.depth-- }()
	for _, method := range []func(f, x *Expr) *Expr{
		direct, s.termwise, s.waves, s.divides, s.rational, s.trigonometric, s.quadraticRoot, s.invertible,
		s.binomial, s.parts, s.expanded, s.exponentialQuotient, s.rewritten,
	} {
		if found := Attempt(func() *Expr { return method(f, x) }); found != nil {
			delete(s.open, key)
			return found.MapTerms(func(term *Expr) *Expr { return Mul(free, term) })
		}
	}
	return nil
}

// fresh is a variable that no outer step uses.
func (s *search) fresh(positive bool) *Expr {
	name := "#" + string(rune('a'+s.depth))
	if positive {
		return PositiveVar(name)
	}
	return Var(name)
}

// substituted integrates g over t, and puts u for t.
func (s *search) substituted(g, t, u *Expr) *Expr {
	if found := s.integrate(g, t); found != nil {
		return found.Replace(t, u)
	}
	return nil
}

// rate is the derivative of u if that is free of x, and else nil.
func rate(u, x *Expr) *Expr {
	if slope := Derive(u, x); !slope.Has(x) && !slope.IsZero() && algebra.IsRational(u, x, true) {
		return slope
	}
	return nil
}

func lnAbs(u *Expr) *Expr { return Ln(Abs(u)) }

// direct is the power rule, and the integrals that are learnt by heart.
func direct(f, x *Expr) *Expr {
	base, exponent := f.AsPower()
	if k := rate(base, x); k != nil && !exponent.Has(x) && f.Op != Sum {
		if exponent.Equal(MinusOne) {
			return Div(lnAbs(base), k)
		}
		return Div(Pow(base, Add(exponent, One)), Mul(k, Add(exponent, One)))
	}
	if !base.Has(x) {
		if k := rate(exponent, x); k != nil {
			return Div(f, Mul(k, Ln(base)))
		}
		if p := algebra.PolyOf(Mul(exponent, Ln(base)), x); len(p) == 3 && LooksNegative(p[2]) {
			width, centre := Sqrt(Neg(p[2])), Div(p[1], Mul(Int(-2), p[2]))
			return Mul(Half, Sqrt(Pi), Exp(algebra.Normal(p.Of(centre))), Inv(width), Call("erf", Mul(width, Sub(x, centre))))
		}
	}
	if f.Op == Function && rate(f.Arg(), x) != nil {
		u, k := f.Arg(), rate(f.Arg(), x)
		switch f.Name {
		case "tan":
			return Div(Neg(lnAbs(Call("cos", u))), k)
		case "sec":
			return Div(lnAbs(Add(f, Call("tan", u))), k)
		case "csc":
			return Div(lnAbs(Sub(f, Call("cot", u))), k)
		case "abs":
			return Div(Mul(Half, u, f), k)
		}
	}
	if top := Mul(f, x); top.Is("sin", "cos") && !Div(top.Arg(), x).Has(x) {
		return Call(map[string]string{"sin": "Si", "cos": "Ci"}[top.Name], top.Arg())
	} else if base, exponent := top.AsPower(); base == E && rate(exponent, x) != nil {
		return Mul(top.Replace(x, Zero), Call("Ei", Mul(rate(exponent, x), x)))
	}
	return nil
}

func (s *search) termwise(f, x *Expr) *Expr {
	if f.Op != Sum {
		return nil
	}
	s.depth--
	defer func() { s.depth++ }()
	found := make([]*Expr, len(f.Args))
	for i, term := range f.Args {
		if found[i] = s.integrate(term, x); found[i] == nil {
			return nil
		}
	}
	return Add(found...)
}

func (s *search) expanded(f, x *Expr) *Expr {
	if wide := Expand(f); !wide.Equal(f) {
		return s.integrate(wide, x)
	}
	ratio, rest := f.Split(func(factor *Expr) bool { return algebra.IsRational(factor, x, false) })
	if !ratio.Has(x) || !rest.Has(x) {
		return nil
	}
	polynomial, partials := algebra.Apart(ratio, x)
	sum := polynomial.Of(x)
	for _, p := range partials {
		sum = Add(sum, Div(p.Top.Of(x), Pow(p.Bottom.Of(x), Int(p.Power))))
	}
	return s.termwise(Distribute(sum, rest), x)
}

// parts differentiates the logarithms and inverse functions, or else the polynomial.
func (s *search) parts(f, x *Expr) *Expr {
	inverse := func(factor *Expr) bool {
		base, exponent := factor.AsPower()
		n, _ := exponent.Small()
		return n > 0 && base.Op == Function && (base.Is("ln", "erf", "Ei", "Si", "Ci") || base.Name[0] == 'a' && !base.Is("abs"))
	}
	u, _ := f.Split(inverse)
	choices := u.Factors()
	if u.IsOne() {
		var dv *Expr
		if u, dv = f.Split(func(factor *Expr) bool { return algebra.IsRational(factor, x, true) }); u.IsOne() || dv.IsOne() {
			return nil
		}
		choices = []*Expr{u}
		if base, _ := u.AsPower(); base.Equal(x) && !u.Equal(x) {
			choices = append(choices, Div(u, x), x)
		}
	}
	for _, u := range choices {
		v := s.integrate(Div(f, u), x)
		if v == nil || v.Calls("erf", "Ei", "Si", "Ci") {
			continue
		}
		du := Derive(u, x)
		if inverse(u) {
			du = algebra.Simplify(du)
		}
		remaining := Mul(v, du)
		if again := Div(remaining, f); !again.Has(x) {
			return Div(Mul(u, v), Add(One, again))
		}
		if rest := s.integrate(remaining, x); rest != nil {
			return Sub(Mul(u, v), rest)
		}
	}
	return nil
}

// exponentialQuotient looks for R e^g with R rational, by peeling off the poles and then the powers.
func (s *search) exponentialQuotient(f, x *Expr) *Expr {
	first, _ := f.Terms()[0].Split(func(factor *Expr) bool { base, _ := factor.AsPower(); return base == E })
	_, g := first.AsPower()
	if !first.Has(x) || !algebra.IsRational(g, x, true) {
		return nil
	}
	rest, slope, found := algebra.Normal(Div(f, first)), algebra.PolyOf(Derive(g, x), x), Zero
	for range 20 {
		if rest.IsZero() {
			return Mul(algebra.Factorised(found), first)
		} else if !algebra.IsRational(rest, x, false) {
			return nil
		}
		p, partials := algebra.Apart(rest, x)
		var guess *Expr
		if at := slices.IndexFunc(partials, func(p algebra.Partial) bool { return p.Power > 1 }); at >= 0 {
			top, q, k := partials[at].Top, partials[at].Bottom, partials[at].Power
			guess = Div(top.OverMod(q.Slope(), q).Of(x), Mul(Int(1-k), Pow(q.Of(x), Int(k-1))))
		} else if len(p) >= len(slope) {
			guess = Mul(Div(p[len(p)-1], slope[len(slope)-1]), Pow(x, Int(len(p)-len(slope))))
		} else if special := s.integrate(Mul(rest, first), x); special != nil {
			return Add(Mul(found, first), special)
		} else {
			return nil
		}
		found, rest = Add(found, guess), algebra.Normal(Sub(rest, Add(Derive(guess, x), Mul(guess, slope.Of(x)))))
	}
	return nil
}

// rewritten tries other forms of the same integrand.
func (s *search) rewritten(f, x *Expr) *Expr {
	hyperbolic := algebra.Families()[1]
	for _, form := range []func() *Expr{
		func() *Expr {
			return f.Rewrite(func(part *Expr) *Expr {
				switch base, exponent := part.AsPower(); {
				case !part.Has(x):
				case hyperbolic.Owns(part):
					up, down := Exp(part.Arg()), Exp(Neg(part.Arg()))
					return FromSides(part.Name, Mul(Half, Sub(up, down)), Mul(Half, Add(up, down)))
				case base != E && !base.Has(x):
					return Exp(Mul(exponent, Ln(base)))
				case part.Is("abs"): // the sign is put right at the end
					return part.Arg()
				case part.Op == Power && exponent.Op == Number && !exponent.IsInteger():
					return Pow(algebra.Factorised(base), exponent)
				}
				return part
			})
		},
		func() *Expr { return algebra.Simplify(f) },
		func() *Expr { return algebra.Normal(f) },
	} {
		if other := Attempt(form); other != nil && !other.Equal(f) {
			if found := s.integrate(other, x); found != nil {
				return found
			}
		}
	}
	return nil
}
