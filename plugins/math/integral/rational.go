package integral

import (
	"slices"

	"pipit/plugins/math/algebra"
	. "pipit/plugins/math/expr" //nolint:staticcheck // formulas read as formulas
)

// rational is partial fractions, with Hermite's reduction of repeated factors.
func (s *search) rational(f, x *Expr) *Expr {
	if !algebra.IsRational(f, x, false) {
		return nil
	}
	polynomial, partials := algebra.Apart(f, x)
	var terms []*Expr
	for k, c := range polynomial {
		terms = append(terms, Mul(c, Frac(1, k+1), Pow(x, Int(k+1))))
	}
	for _, partial := range partials {
		top, q := partial.Top, partial.Bottom
		for k := partial.Power; k > 1; k-- {
			b := top.OverMod(q.Slope(), q)
			rest, _ := top.Minus(b.Times(q.Slope())).Divide(q)
			b = b.Times(algebra.Poly{Frac(1, 1-k)})
			terms, top = append(terms, Div(b.Of(x), Pow(q.Of(x), Int(k-1)))), rest.Minus(b.Slope())
		}
		terms = append(terms, logarithmic(top, q, x))
	}
	return Add(terms...)
}

// root is a square root whose sign does not matter.
func root(e *Expr) *Expr {
	number, rest := algebra.Factor(e)
	outside, inside := One, number
	for _, factor := range rest.Factors() {
		base, exponent := factor.AsPower()
		if n, whole := exponent.Small(); whole {
			outside, factor = Mul(outside, Pow(base, Int(n/2))), Pow(base, Int(n%2))
		}
		inside = Mul(inside, factor)
	}
	size, _ := inside.Coefficient()
	return Mul(outside, Sqrt(Abs(size)), Sqrt(Expand(Div(inside, Abs(size)))))
}

// leansNegative is the sign of a constant. Where symbols decide it, it goes by a first symbol that is the largest.
func leansNegative(e *Expr) bool {
	at := Point{}
	for i, symbol := range e.Symbols() {
		at[symbol.Name] = 0.83 / float64(1+i*i*3)
	}
	return Evaluate(e, at).Value < 0
}

// logarithmic integrates top/q, where q has no repeated or rational factor.
func logarithmic(top, q algebra.Poly, x *Expr) *Expr {
	if len(top) == 0 {
		return Zero
	}
	if len(q) == 3 {
		share := algebra.Normal(Div(top.At(1), Mul(Two, q[2])))
		rest, slope := Sub(top[0], Mul(share, q[1])), q.Slope().Of(x)
		log, discriminant := Mul(share, lnAbs(q.Of(x))), algebra.Normal(Sub(Square(q[1]), Mul(Int(4), q[0], q[2])))
		if !leansNegative(discriminant) {
			r := root(discriminant)
			return Add(log, Mul(algebra.Factorised(Div(rest, r)), lnAbs(Div(algebra.Fraction(Div(Sub(slope, r), Add(slope, r)))))))
		}
		if discriminant.IsConstant() && IsPositive(q[2]) {
			log = Mul(share, Ln(q.Of(x)))
		}
		r := root(Neg(discriminant))
		return Add(log, Mul(algebra.Factorised(Div(Mul(Two, rest), r)), Call("atan", algebra.Simplify(Div(slope, r)))))
	}
	residue := top.OverMod(q.Slope(), q) // at each root of q
	if len(residue) == 1 {
		return Mul(algebra.Factorised(residue[0]), lnAbs(q.Of(x)))
	}
	var terms []*Expr
	for _, factor := range realFactors(q) {
		terms = append(terms, logarithmic(residue.Times(factor.Slope()).Mod(factor), factor, x))
	}
	return Add(terms...)
}

// shifted is p with x + by put for x.
func shifted(p algebra.Poly, by *Expr) algebra.Poly {
	x := Var("#x")
	return algebra.PolyOf(p.Of(Add(x, by)), x)
}

// realFactors splits a binomial, a quadratic in x² or a symmetric quartic into real linear and quadratic factors.
// The first two may be in x + c.
func realFactors(q algebra.Poly) (factors []algebra.Poly) {
	n := len(q) - 1
	q = q.Times(algebra.Poly{Inv(q[n])})
	pair := func(b, c *Expr) [2]*Expr { // the negated roots of y² + b y + c
		r := root(Sub(Square(b), Mul(Int(4), c)))
		return [2]*Expr{Mul(Half, Add(b, r)), Mul(Half, Sub(b, r))}
	}
	switch {
	case !slices.ContainsFunc(q[1:n], func(c *Expr) bool { return !c.IsZero() }):
		k, size := 1, q[0]
		if leansNegative(size) {
			k, size = 0, Neg(size)
		}
		for radius := Pow(size, Frac(1, n)); k <= n; k += 2 {
			if cos := Call("cos", Mul(Frac(k, n), Pi)); k%n == 0 {
				factors = append(factors, algebra.NewPoly(Neg(Mul(radius, cos)), One))
			} else {
				factors = append(factors, algebra.NewPoly(Square(radius), Mul(Int(-2), radius, cos), One))
			}
		}
	case n == 4 && q[1].IsZero() && q[3].IsZero() && leansNegative(Sub(Square(q[2]), Mul(Int(4), q[0]))):
		c := Sqrt(q[0])
		b := Sqrt(Sub(Mul(Two, c), q[2]))
		return []algebra.Poly{algebra.NewPoly(c, b, One), algebra.NewPoly(c, Neg(b), One)}
	case n == 4 && q[1].IsZero() && q[3].IsZero():
		for _, c := range pair(q[2], q[0]) {
			factors = append(factors, algebra.NewPoly(c, Zero, One))
		}
	case n == 4 && q[0].IsOne() && q[1].Equal(q[3]):
		for _, b := range pair(q[1], Sub(q[2], Two)) {
			factors = append(factors, algebra.NewPoly(One, b, One))
		}
	case !q[n-1].IsZero():
		centre := Div(q[n-1], Int(-n))
		for _, factor := range realFactors(shifted(q, centre)) {
			factors = append(factors, shifted(factor, Neg(centre)))
		}
	default:
		panic(ErrUnsolved)
	}
	return factors
}

// quadraticRoot integrates a rational function of x and the square root of a quadratic.
func (s *search) quadraticRoot(f, x *Expr) *Expr {
	roots := f.Find(func(part *Expr) bool { return isRoot(part, x) })
	if len(roots) == 0 {
		return nil
	}
	radicand, y := roots[0].Args[0], s.fresh(false)
	q, r := algebra.PolyOf(radicand, x), Sqrt(radicand)
	if len(q) != 3 || algebra.Normal(Sub(Square(q[1]), Mul(Int(4), q[0], q[2]))).IsZero() {
		return nil
	}
	if g := express(f, r, y, x); !algebra.IsRational(g, x, false) || !algebra.IsRational(g, y, false) {
		return nil
	}
	top, bottom := algebra.Rationalised(f)
	p := algebra.PolyOf(top.Replace(r, y), y)
	polynomial, partials := algebra.Apart(Div(Mul(p.At(1), radicand), bottom), x)
	terms := []*Expr{s.integrate(Div(p.At(0), bottom), x), overRoot(polynomial, q, x, r)}
	for _, partial := range partials {
		terms = append(terms, s.poleOverRoot(partial, q, x, r))
	}
	if slices.Contains(terms, nil) {
		return nil
	}
	return Add(terms...)
}

// overRoot integrates p/r, where r² = q is of degree one or two.
func overRoot(p, q algebra.Poly, x, r *Expr) *Expr {
	outside := Zero
	for len(p) >= len(q)-1 { // take away the derivative of a multiple of x^k r
		k := len(p) - len(q) + 1
		slope := algebra.PolyOf(Add(Mul(Derive(Pow(x, Int(k)), x), q.Of(x)), Mul(Half, Pow(x, Int(k)), q.Slope().Of(x))), x)
		c := algebra.Normal(Div(p[len(p)-1], slope[len(slope)-1]))
		outside, p = Add(outside, Mul(c, Pow(x, Int(k)))), p.Minus(slope.Times(algebra.Poly{c}))
	}
	if outside = Mul(outside, r); len(p) == 0 {
		return outside
	}
	if leansNegative(q[2]) {
		width := Abs(root(Sub(Square(q[1]), Mul(Int(4), q[0], q[2]))))
		return Add(outside, Mul(p[0], Inv(Sqrt(Neg(q[2]))), Call("asin", algebra.Simplify(Div(Neg(q.Slope().Of(x)), width)))))
	}
	inner := Add(q.Slope().Of(x), Mul(Two, Sqrt(q[2]), r))
	if number, _ := algebra.Factor(inner); !number.IsZero() {
		inner = Div(inner, Abs(number))
	}
	return Add(outside, Mul(p[0], Inv(Sqrt(q[2])), lnAbs(inner)))
}

// poleOverRoot integrates a partial fraction over r, where r² = q.
func (s *search) poleOverRoot(partial algebra.Partial, q algebra.Poly, x, r *Expr) *Expr {
	d, t := partial.Bottom, s.fresh(false)
	if len(d) == 2 { // with t = 1/(x - pole) it is a polynomial over a root again
		pole := Neg(Div(d[0], d[1]))
		shift := Sub(x, pole)
		p := algebra.PolyOf(Mul(MinusOne, partial.Top[0], Pow(d[1], Int(-partial.Power)), Pow(t, Int(partial.Power-1))), t)
		return overRoot(p, algebra.NewPoly(q[2], q.Slope().Of(pole), q.Of(pole)), t, Div(r, shift)).Replace(t, Inv(shift))
	}
	g := Div(partial.Top.Of(x), Pow(d.Of(x), Int(partial.Power)))
	if len(d) == 3 && algebra.Normal(Sub(Mul(d[1], q[2]), Mul(d[2], q[1]))).IsZero() { // one centre: t = r, and Abel's t = w/r
		centre := Div(q[1], Mul(Int(-2), q[2]))
		a, c, w := q[2], q.Of(centre), Sub(x, centre)
		below := func(square *Expr) *Expr { return Pow(Add(Mul(d[2], square), d.Of(centre)), Int(-partial.Power)) }
		gap := Sub(One, Mul(a, Square(t)))
		odd := s.substituted(Mul(partial.Top.At(1), Inv(a), below(Div(Sub(Square(t), c), a))), t, r)
		even := s.substituted(Mul(partial.Top.Of(centre), Inv(gap), below(Div(Mul(c, Square(t)), gap))), t, Div(w, r))
		if odd != nil && even != nil {
			return Add(odd, even)
		}
	}
	// Euler's substitutions.
	var back, u, radical *Expr
	if !leansNegative(q[2]) {
		a := Sqrt(q[2])
		back, u = Div(Sub(Square(t), q[0]), Add(q[1], Mul(Two, a, t))), Add(r, Mul(a, x))
		radical = Sub(t, Mul(a, back))
	} else {
		zero := Div(Sub(root(Sub(Square(q[1]), Mul(Int(4), q[0], q[2]))), q[1]), Mul(Two, q[2]))
		back, u = Add(zero, Div(q.Slope().Of(zero), Sub(Square(t), q[2]))), Div(r, Sub(x, zero))
		radical = Mul(t, Sub(back, zero))
	}
	return s.substituted(Mul(g.Replace(x, back), Derive(back, t), Inv(radical)), t, u)
}
