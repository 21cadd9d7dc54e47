package integral

import (
	"slices"

	"pipit/plugins/math/algebra"
	. "pipit/plugins/math/expr" //nolint:staticcheck // formulas read as formulas
)

// linearised turns the products of sines and cosines in an expanded sum into sums.
func linearised(e, x *Expr) *Expr {
	return e.MapTerms(func(term *Expr) *Expr {
		var waves []*Expr
		for _, factor := range term.Factors() {
			base, exponent := factor.AsPower()
			if n, _ := exponent.Small(); base.Is("sin", "cos") && base.Has(x) && n > 0 && n <= 64 {
				waves, term = append(waves, slices.Repeat([]*Expr{base}, n)...), Div(term, factor)
			}
		}
		sum := One
		for _, b := range waves {
			sum = sum.MapTerms(func(term *Expr) *Expr {
				free, a := term.Separate(x)
				if a.IsOne() {
					return Mul(term, b)
				}
				name, near, far := "cos", Half, Half
				switch a.Name + b.Name {
				case "sinsin":
					far = Neg(Half)
				case "sincos":
					name = "sin"
				case "cossin":
					name, near = "sin", Neg(Half)
				}
				return Add(Mul(free, near, Call(name, Sub(a.Arg(), b.Arg()))), Mul(free, far, Call(name, Add(a.Arg(), b.Arg()))))
			})
		}
		return Distribute(term, sum)
	})
}

// waves integrates a polynomial times exponentials, sines and cosines of linear functions.
func (s *search) waves(f, x *Expr) *Expr {
	polynomial, growth, wave, a := One, One, One, Zero
	oddPower := false
	for _, factor := range f.Factors() {
		base, exponent := factor.AsPower()
		switch n, _ := exponent.Small(); {
		case algebra.IsRational(factor, x, true):
			polynomial = Mul(polynomial, factor)
		case !base.Has(x) && rate(exponent, x) != nil:
			growth, a = Mul(growth, factor), Add(a, Mul(rate(exponent, x), Ln(base)))
		case base.Is("sin", "cos") && n > 0 && rate(base.Arg(), x) != nil:
			wave, oddPower = Mul(wave, factor), oddPower || n%2 == 1
		default:
			return nil
		}
	}
	if growth.IsOne() && wave.IsOne() {
		return nil
	}
	if wave.Op != Function && !wave.IsOne() {
		calls := wave.Find(func(part *Expr) bool { return part.Is("sin", "cos") })
		if f.Equal(wave) && oddPower && len(calls) <= 2 && calls[0].Arg().Equal(calls[len(calls)-1].Arg()) {
			return nil // a substitution gives the usual form
		}
		if flat := linearised(f, x); !flat.Equal(f) {
			return s.integrate(flat, x)
		}
		return nil
	}
	b, sin, cos := Zero, Zero, One
	p, q := One, Zero // the integrand's parts in the cosine and the sine
	if !wave.IsOne() {
		b, sin, cos = rate(wave.Arg(), x), Call("sin", wave.Arg()), Call("cos", wave.Arg())
		if wave.Is("sin") {
			p, q = Zero, One
		}
	}
	var terms []*Expr
	norm := Add(Square(a), Square(b))
	for u := algebra.PolyOf(polynomial, x); len(u) > 0; u = algebra.Poly(nil).Minus(u.Slope()) {
		p, q = algebra.Normal(Div(Sub(Mul(a, p), Mul(b, q)), norm)), algebra.Normal(Div(Add(Mul(b, p), Mul(a, q)), norm))
		terms = append(terms, Distribute(u.Of(x), Add(Mul(p, cos, growth), Mul(q, sin, growth))))
	}
	return Add(terms...)
}

// trigonometric integrates a function of the circular or hyperbolic functions of multiples of one angle.
func (s *search) trigonometric(f, x *Expr) *Expr {
	for _, family := range algebra.Families() {
		calls := f.Find(func(part *Expr) bool { return family.Owns(part) && part.Has(x) })
		if len(calls) == 0 || slices.ContainsFunc(calls, func(call *Expr) bool { return rate(call.Arg(), x) == nil }) {
			continue
		}
		angle, g := calls[0].Arg(), family.Sines(f)
		if slices.ContainsFunc(calls, func(call *Expr) bool { return !call.Arg().Equal(angle) }) {
			step, unit := Mul(rate(angle, x), x).Coefficient()
			for _, call := range calls {
				count, _ := rate(call.Arg(), x).Coefficient()
				step = Rat(RatGCD(step.Rat, count.Rat))
			}
			angle = Mul(step, unit)
			g = family.Angles(f, angle)
		}
		sin, cos := Var("#sin"), Var("#cos")
		if g = g.Replace(family.Call("sin", angle), sin).Replace(family.Call("cos", angle), cos); !g.Has(x) {
			if found := s.ofSides(Div(g, rate(angle, x)), sin, cos, angle, family); found != nil {
				return found
			}
		}
	}
	return nil
}

// ofSides is Bioche's rules: substitute the cosine, the sine or the tangent by symmetry, else the tangent of the half angle.
func (s *search) ofSides(g, sin, cos, angle *Expr, family algebra.Family) *Expr {
	t, sign := s.fresh(false), family.Sign
	// even puts a value for the square of v, if v occurs only so.
	even := func(e, v, square *Expr) *Expr {
		for range 2 {
			if e = express(e, Square(v), square, v); !e.Has(v) {
				return e
			}
			e = Div(algebra.Fraction(e))
		}
		return nil
	}
	secant := Add(One, Mul(sign, Square(t))) // squared, where t is the tangent
	byCos := func() (*Expr, *Expr) {
		return even(Div(g, Mul(MinusOne, sign, sin)).Replace(cos, t), sin, Mul(sign, Sub(One, Square(t)))), family.Call("cos", angle)
	}
	bySin := func() (*Expr, *Expr) {
		return even(Div(g, cos).Replace(sin, t), cos, Sub(One, Mul(sign, Square(t)))), family.Call("sin", angle)
	}
	byTan := func() (*Expr, *Expr) {
		return even(Mul(g, Square(cos)).Replace(sin, Mul(t, cos)), cos, Inv(secant)), family.Call("tan", angle)
	}
	byHalf := func() (*Expr, *Expr) {
		h := g.Replace(sin, Div(Mul(Two, t), secant)).Replace(cos, Div(Sub(Two, secant), secant))
		return Div(Mul(Two, h), secant), family.Call("tan", Mul(Half, angle))
	}
	var options [][2]*Expr
	for _, rule := range []func() (*Expr, *Expr){byCos, bySin, byTan} {
		if h, u := rule(); h != nil {
			options = append(options, [2]*Expr{h, u})
		}
	}
	slices.SortStableFunc(options, func(a, b [2]*Expr) int { return poles(a[0]) - poles(b[0]) })
	h, u := byHalf()
	for _, option := range append(options, [2]*Expr{h, u}) {
		h, u := option[0], option[1]
		if !algebra.IsRational(h, t, false) {
			h = h.Rewrite(func(part *Expr) *Expr {
				if isRoot(part, t) {
					return Pow(algebra.Factorised(part.Args[0]), part.Args[1])
				}
				return part
			})
		}
		if found := s.integrate(h, t); found != nil {
			if u.Is("tan") {
				found = found.Replace(Call("atan", t), u.Arg()).Replace(Ln(secant), Mul(Int(-2), lnAbs(Call("cos", u.Arg()))))
			}
			return found.Replace(t, u)
		}
	}
	return nil
}

// poles counts the sums that are divided by, since fewer give a shorter answer.
func poles(e *Expr) int {
	return len(e.Find(func(part *Expr) bool { return part.Op == Power && part.Args[0].Op == Sum && part.Args[1].IsNegative() }))
}
