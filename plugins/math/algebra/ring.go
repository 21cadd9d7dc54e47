// Package algebra rearranges expressions: common denominators, factors, polynomials and identities.
package algebra

import (
	"math/big"
	"slices"

	. "pipit/plugins/math/expr" //nolint:staticcheck // formulas read as formulas
)

// kernel is an indeterminate that stands for base^(unit/steps).
type kernel struct {
	base, unit *Expr
	steps      int
}

// isRoot tells whether some power of it is a polynomial in the others.
func (k kernel) isRoot() bool {
	return k.unit.IsOne() && (k.base.Op == Number || k.base.Op == Sum || k.base.Op == Product || k.base.Op == Power)
}

// ring sees an expression as a rational function of its kernels.
type ring []kernel

// atoms calls visit for each power of a kernel in e, which is no sum, product or whole power.
func atoms(e *Expr, visit func(k kernel, top int)) {
	base, exponent := e.AsPower()
	for _, part := range exponent.Terms() {
		count, unit := part.Coefficient()
		top, bottom, ok := count.Ratio()
		if !ok || top > maxTerms || top < -maxTerms {
			panic(ErrTooLarge)
		}
		if !base.IsInteger() || !unit.IsOne() || base.IsNegative() || base.IsZero() {
			visit(kernel{base, unit, bottom}, top)
			continue
		}
		for _, prime := range Primes(base.Rat.Num(), 100) {
			visit(kernel{BigInt(prime.Base), unit, bottom}, top*prime.Times)
		}
	}
}

func (r ring) find(k kernel) int {
	return slices.IndexFunc(r, func(known kernel) bool { return known.base.Equal(k.base) && known.unit.Equal(k.unit) })
}

func (r *ring) learn(e *Expr) {
	if e.Op == Number || e.Op == Sum || e.Op == Product || e.Op == Power && e.Args[1].IsInteger() {
		for _, arg := range e.Args {
			r.learn(arg)
		}
		return
	}
	atoms(e, func(k kernel, _ int) {
		if at := r.find(k); at >= 0 {
			(*r)[at].steps = LCM((*r)[at].steps, k.steps)
			return
		}
		if *r = append(*r, k); len(*r) > maxKernels {
			panic(ErrTooLarge)
		}
		if k.isRoot() {
			r.learn(k.base)
		}
	})
}

type ratio struct{ top, bottom sparse }

func (a ratio) times(b ratio) ratio { return ratio{a.top.times(b.top), a.bottom.times(b.bottom)} }

func (a ratio) plus(b ratio) ratio {
	shared := gcd(a.bottom, b.bottom)
	forA, forB := b.bottom.without(shared), a.bottom.without(shared)
	return ratio{a.top.times(forA).plus(b.top.times(forB)), a.bottom.times(forA)}
}

func (a ratio) power(n int) ratio {
	if n < 0 {
		if a, n = (ratio{a.bottom, a.top}), -n; len(a.bottom) == 0 {
			panic(ErrDivision)
		}
	}
	return ratio{a.top.power(n), a.bottom.power(n)}
}

func indeterminate(v int) sparse {
	p := one()
	p[0].powers[v] = 1
	return p
}

func (r ring) read(e *Expr) ratio {
	result := ratio{one(), one()}
	switch {
	case e.Op == Number:
		return ratio{whole(e.Rat.Num()), whole(e.Rat.Denom())}
	case e.Op == Sum:
		result.top = nil
		for _, arg := range e.Args {
			result = result.plus(r.read(arg))
		}
	case e.Op == Product:
		for _, arg := range e.Args {
			result = result.times(r.read(arg))
		}
	case e.Op == Power && e.Args[1].IsInteger():
		n, small := e.Args[1].Small()
		if !small || e.Args[0].Op == Number { // a number keeps its exponent only if it is too long
			panic(ErrTooLarge)
		}
		return r.read(e.Args[0]).power(n)
	default:
		atoms(e, func(k kernel, top int) {
			v := r.find(k)
			result = result.times(ratio{indeterminate(v), one()}.power(top * r[v].steps / k.steps))
		})
	}
	return result
}

// reduce lowers the powers of root v that reach its radicand.
func (r ring) reduce(a ratio, v int) ratio {
	k := r[v]
	lower := func(p sparse) ratio {
		coefficients := p.in(v)
		if len(coefficients) <= k.steps {
			return ratio{p, one()}
		}
		sum, radicand := ratio{nil, one()}, r.read(k.base)
		for i, c := range coefficients {
			if len(c) > 0 {
				sum = sum.plus(ratio{c.times(indeterminate(v).power(i % k.steps)), one()}.times(radicand.power(i / k.steps)))
			}
		}
		return sum
	}
	return lower(a.top).times(lower(a.bottom).power(-1))
}

func (a ratio) lowest() ratio {
	shared := gcd(a.top, a.bottom)
	if shared[0].count.Sign() != a.bottom[0].count.Sign() {
		shared = sparse(nil).minus(shared)
	}
	return ratio{a.top.without(shared), a.bottom.without(shared)}
}

// rational reads e in lowest terms. With clear set, square roots leave the denominator.
func rational(e *Expr, clear bool) (ring, ratio) {
	var r ring
	r.learn(e)
	slices.SortStableFunc(r, func(a, b kernel) int { return Compare(b.base, a.base) })
	var roots []int
	for v, k := range r {
		if k.isRoot() {
			roots = append(roots, v)
		}
	}
	slices.SortStableFunc(roots, func(a, b int) int { return r[b].base.Size() - r[a].base.Size() }) // outer ones first
	a := r.read(e).lowest()
	for _, v := range roots {
		a = r.reduce(a, v)
		if parts := a.bottom.in(v); clear && r[v].steps == 2 && len(parts) == 2 {
			conjugate := parts[0].minus(parts[1].times(indeterminate(v)))
			a = r.reduce(a.times(ratio{conjugate, conjugate}), v)
		}
		a = a.lowest()
	}
	return r, a
}

func (r ring) write(p sparse) *Expr {
	terms := make([]*Expr, len(p))
	for i, t := range p {
		factors := []*Expr{BigInt(new(big.Int).Set(t.count))}
		for v, k := range r {
			if t.powers[v] > 0 {
				factors = append(factors, Pow(k.base, Mul(k.unit, Frac(int(t.powers[v]), k.steps))))
			}
		}
		terms[i] = Mul(factors...)
	}
	return Add(terms...)
}

// Fraction puts e over one denominator, expanded and in lowest terms.
func Fraction(e *Expr) (top, bottom *Expr) {
	r, a := rational(e, false)
	return r.write(a.top), r.write(a.bottom)
}

// Normal is e as one fraction with no square root below. A zero comes out as zero.
func Normal(e *Expr) *Expr {
	if e.Op == Number {
		return e
	}
	return Div(Rationalised(e))
}

// Rationalised is Fraction with no square root in the denominator.
func Rationalised(e *Expr) (top, bottom *Expr) {
	r, a := rational(e, true)
	return r.write(a.top), r.write(a.bottom)
}

// Factor writes e as a number and a product of powers of polynomials with integer coefficients.
func Factor(e *Expr) (number, rest *Expr) {
	if e.Op == Number {
		return e, One
	}
	r, a := rational(e, false)
	if len(a.top) == 0 {
		return Zero, One
	}
	var numbers, factors []*Expr
	for i, side := range []sparse{a.top, a.bottom} {
		for _, piece := range split(side) {
			count, factor := r.write(piece).Coefficient()
			numbers, factors = append(numbers, Pow(count, Int(1-2*i))), append(factors, Pow(factor, Int(1-2*i)))
		}
	}
	return Mul(numbers...), Mul(factors...)
}

// Factorised is Factor as one expression.
func Factorised(e *Expr) *Expr { return Mul(Factor(e)) }
