package limit

import (
	"cmp"
	"math"
	"slices"

	"pipit/plugins/math/algebra"
	. "pipit/plugins/math/expr" //nolint:staticcheck // formulas read as formulas
)

// gap is less than any difference between exponents.
const gap = 1e-9

type term struct {
	count, exponent *Expr
	power           float64 // the exponent's value
}

// series is a sum of rising real powers of a small positive w. Powers from order on are unknown.
type series struct {
	terms []term
	order float64
}

func single(count, exponent *Expr) series {
	power := Evaluate(exponent, nil)
	if !power.Finite() {
		panic(ErrUnsolved)
	}
	return series{[]term{{count, exponent, power.Value}}, math.Inf(1)}
}

func (s series) lowest() float64 {
	if len(s.terms) == 0 {
		return s.order
	}
	return s.terms[0].power
}

// errCancelled asks for more terms.
const errCancelled Error = "cancelled"

// expansion expands in w, keeping so many terms.
type expansion struct {
	w, lnW *Expr
	x      *growing
	length int
}

func (p expansion) gather(terms []term, order float64) series {
	slices.SortStableFunc(terms, func(a, b term) int { return cmp.Compare(a.power, b.power) })
	s := series{order: order}
	for i := 0; i < len(terms) && terms[i].power < s.order-gap; {
		t := terms[i]
		for i++; i < len(terms) && terms[i].power < t.power+gap; i++ {
			t.count = Add(t.count, terms[i].count)
		}
		t.count = algebra.Normal(t.count)
		if _, known := Sign(t.count); t.count.IsZero() || t.count.IsConstant() && !known {
			continue
		}
		if len(s.terms) == p.length {
			s.order = t.power
			break
		}
		s.terms = append(s.terms, t)
	}
	return s
}

func (p expansion) add(a, b series) series {
	return p.gather(slices.Concat(a.terms, b.terms), min(a.order, b.order))
}

func (p expansion) mul(a, b series) series {
	var terms []term
	for _, s := range a.terms {
		for _, t := range b.terms {
			terms = append(terms, term{Mul(s.count, t.count), Add(s.exponent, t.exponent), s.power + t.power})
		}
	}
	return p.gather(terms, min(a.order+b.lowest(), b.order+a.lowest()))
}

// taylor is f, a function of v, at centre + small.
func (p expansion) taylor(f, v, centre *Expr, small series) series {
	sum, power := series{order: math.Inf(1)}, single(One, Zero)
	for k := 1; k <= p.length+1 && !f.IsZero(); k++ {
		sum = p.add(sum, p.mul(single(f.Replace(v, centre), Zero), power))
		f, power = Div(Derive(f, v), Int(k)), p.mul(power, small)
	}
	if !f.IsZero() {
		sum = p.add(sum, series{order: power.lowest()})
	}
	return sum
}

// relative writes s as lead (1 + small).
func (p expansion) relative(s series, mustBePositive bool) (lead term, small series) {
	if len(s.terms) == 0 {
		panic(errCancelled)
	}
	lead = s.terms[0]
	if mustBePositive && (!lead.count.IsConstant() && lead.count.Has(p.x.Expr) && sign(lead.count, p.x) < 0 || IsPositive(Neg(lead.count))) {
		panic(ErrNotReal)
	}
	return lead, p.mul(series{s.terms[1:], s.order}, single(Inv(lead.count), Neg(lead.exponent)))
}

func (p expansion) of(e *Expr) series {
	v := Var("#v")
	switch base, exponent := e.AsPower(); {
	case !e.Has(p.w):
		return p.gather(single(e, Zero).terms, math.Inf(1))
	case base.Equal(p.w):
		return single(One, exponent)
	case e.Op == Sum || e.Op == Product:
		s, join := p.of(e.Args[0]), p.add
		if e.Op == Product {
			join = p.mul
		}
		for _, arg := range e.Args[1:] {
			s = join(s, p.of(arg))
		}
		return s
	case base == E:
		return p.function(Exp(v), v, exponent)
	case e.Op == Power:
		lead, small := p.relative(p.of(base), exponent.Op != Number || exponent.Rat.Denom().Bit(0) == 0)
		return p.mul(single(Pow(lead.count, exponent), Mul(lead.exponent, exponent)), p.taylor(Pow(v, exponent), v, One, small))
	case e.Is("ln"):
		lead, small := p.relative(p.of(e.Arg()), true)
		return p.add(single(Add(Ln(lead.count), Mul(lead.exponent, p.lnW)), Zero), p.taylor(Ln(v), v, One, small))
	}
	return p.function(Call(e.Name, v), v, e.Arg())
}

func (p expansion) function(f, v, argument *Expr) series {
	s := p.of(argument)
	if s.lowest() < -gap && len(s.terms) > 0 { // the argument is unbounded
		side := Int(sign(s.terms[0].count, p.x))
		var end *Expr
		switch {
		case f.Is("atan"):
			return p.of(Sub(Mul(side, Half, Pi), Call("atan", Inv(argument))))
		case f.Is("erf"):
			end = side
		case f.Is("Si"):
			end = Mul(side, Half, Pi)
		case f.Is("Ci") || f.Is("Ei") && side.IsNegative():
			end = Zero
		default:
			panic(ErrUnsolved)
		}
		return p.gather(single(end, Zero).terms, -s.lowest())
	}
	if s.order < gap {
		panic(errCancelled)
	}
	centre := Zero
	if s.lowest() < gap {
		centre, s.terms = s.terms[0].count, s.terms[1:]
	}
	return p.taylor(f, v, centre, s)
}
