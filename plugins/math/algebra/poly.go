package algebra

import (
	"slices"

	. "pipit/plugins/math/expr" //nolint:staticcheck // formulas read as formulas
)

// Poly is a polynomial in one variable, lowest power first. Its coefficients are Normal, and the last is not zero.
type Poly []*Expr

// NewPoly makes a Poly of any coefficients.
func NewPoly(coefficients ...*Expr) Poly {
	p := make(Poly, len(coefficients))
	for i, c := range coefficients {
		p[i] = Normal(c)
	}
	for len(p) > 0 && p[len(p)-1].IsZero() {
		p = p[:len(p)-1]
	}
	return p
}

// IsRational tells whether e is a quotient of polynomials in x, or with whole set a polynomial.
func IsRational(e, x *Expr, whole bool) bool {
	switch {
	case !e.Has(x) || e.Op == Symbol:
		return true
	case e.Op == Power:
		return e.Args[1].IsInteger() && (!whole || !e.Args[1].IsNegative()) && IsRational(e.Args[0], x, whole)
	}
	return e.Op != Function && !slices.ContainsFunc(e.Args, func(arg *Expr) bool { return !IsRational(arg, x, whole) })
}

// PolyOf reads e as a polynomial in x. It is nil for anything else, and for zero.
func PolyOf(e, x *Expr) Poly {
	if !IsRational(e, x, true) {
		return nil
	}
	var coefficients []*Expr
	for _, term := range Expand(e).Terms() {
		free, power := term.Separate(x)
		k := 0
		if _, exponent := power.AsPower(); !power.IsOne() {
			if k, _ = exponent.Small(); k == 0 || k > maxTerms {
				panic(ErrTooLarge)
			}
		}
		for len(coefficients) <= k {
			coefficients = append(coefficients, Zero)
		}
		coefficients[k] = Add(coefficients[k], free)
	}
	return NewPoly(coefficients...)
}

// At is the coefficient of a power.
func (p Poly) At(k int) *Expr {
	if k < 0 || k >= len(p) {
		return Zero
	}
	return p[k]
}

// Of is the polynomial's value.
func (p Poly) Of(x *Expr) *Expr {
	terms := make([]*Expr, len(p))
	for k, c := range p {
		terms[k] = Mul(c, Pow(x, Int(k)))
	}
	return Add(terms...)
}

func build(length int, coefficient func(k int) *Expr) Poly {
	coefficients := make([]*Expr, max(length, 0))
	for k := range coefficients {
		coefficients[k] = coefficient(k)
	}
	return NewPoly(coefficients...)
}

// Minus is p - q.
func (p Poly) Minus(q Poly) Poly {
	return build(max(len(p), len(q)), func(k int) *Expr { return Sub(p.At(k), q.At(k)) })
}

// Times is p q.
func (p Poly) Times(q Poly) Poly {
	return build(len(p)+len(q)-1, func(k int) *Expr {
		var terms []*Expr
		for i := max(0, k-len(q)+1); i <= min(k, len(p)-1); i++ {
			terms = append(terms, Mul(p[i], q[k-i]))
		}
		return Add(terms...)
	})
}

// Slope is the derivative.
func (p Poly) Slope() Poly {
	return build(len(p)-1, func(k int) *Expr { return Mul(Int(k+1), p[k+1]) })
}

// Divide is long division.
func (p Poly) Divide(q Poly) (quotient, remainder Poly) {
	if len(q) == 0 {
		panic(ErrDivision)
	}
	if len(p) < len(q) {
		return nil, p
	}
	quotient, remainder = make(Poly, len(p)-len(q)+1), slices.Clone(p)
	for k := range slices.Backward(quotient) {
		quotient[k] = Normal(Div(remainder[k+len(q)-1], q[len(q)-1]))
		for i, c := range q[:len(q)-1] {
			remainder[k+i] = Normal(Sub(remainder[k+i], Mul(quotient[k], c)))
		}
	}
	return quotient, NewPoly(remainder[:len(q)-1]...)
}

// Mod is the remainder.
func (p Poly) Mod(q Poly) Poly {
	_, remainder := p.Divide(q)
	return remainder
}

// OverMod is p/q modulo m, where q and m share no factor.
func (p Poly) OverMod(q, m Poly) Poly {
	a, b, s, t := m, q.Mod(m), Poly{}, Poly{One}
	for len(b) != 1 {
		quotient, remainder := a.Divide(b)
		a, b, s, t = b, remainder, t, s.Minus(quotient.Times(t))
	}
	return p.Mod(m).Times(t).Times(Poly{Inv(b[0])}).Mod(m)
}

// Partial is Top/Bottom^Power, where Top is of lower degree than Bottom.
type Partial struct {
	Top, Bottom Poly
	Power       int
}

// Apart splits a rational function of x into a polynomial and partial fractions.
func Apart(e, x *Expr) (polynomial Poly, partials []Partial) {
	top, bottom := Fraction(e)
	free, factored := Factorised(bottom).Separate(x)
	if factored.Op == Sum {
		free, factored = One, bottom
	}
	all := PolyOf(factored, x)
	polynomial, remainder := PolyOf(Div(top, free), x).Divide(all)
	for _, factor := range factored.Factors() {
		if !factor.Has(x) {
			continue
		}
		base, exponent := factor.AsPower()
		power, _ := exponent.Small()
		q, block := PolyOf(base, x), PolyOf(factor, x)
		others, _ := all.Divide(block)
		for share := remainder.OverMod(others, block); len(share) > 0; power-- {
			var digit Poly
			if share, digit = share.Divide(q); len(digit) > 0 {
				partials = append(partials, Partial{digit, q, power})
			}
		}
	}
	return polynomial, partials
}
