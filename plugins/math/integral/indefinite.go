package integral

import (
	"math"
	"slices"

	"pipit/plugins/math/algebra"
	. "pipit/plugins/math/expr" //nolint:staticcheck // formulas read as formulas
)

// Antiderivative is a checked answer, and what it takes for granted of the other symbols.
type Antiderivative struct {
	*Expr
	Positive, NonZero []*Expr
}

// ErrDenominator is Indefinite's panic for a quotient of polynomials whose real factors it cannot write down.
const ErrDenominator Error = "denominator"

// Steady lists what must keep its sign, since the answer may jump where that changes.
func (a Antiderivative) Steady() (parts []*Expr) {
	for _, sign := range a.Find(func(part *Expr) bool { return part.Is("sgn") }) {
		parts = append(parts, sign.Arg())
	}
	return parts
}

// Indefinite finds an antiderivative whose derivative matches f at every sample. It panics with ErrUnsolved if it cannot.
func Indefinite(f, x *Expr) Antiderivative {
	constants := slices.DeleteFunc(f.Symbols(), x.Equal)
	g := f
	for _, c := range constants {
		g = g.Replace(c, PositiveVar(c.Name))
	}
	found := (&search{open: map[uint64]bool{}}).integrate(g, x)
	if found == nil && algebra.IsRational(f, x, false) {
		panic(ErrDenominator)
	} else if found == nil {
		panic(ErrUnsolved)
	}
	found = tidy(found, x)
	for _, c := range constants {
		found = found.Replace(PositiveVar(c.Name), c)
	}
	answer := Antiderivative{Expr: found}
	for _, part := range found.Find(func(part *Expr) bool { return part.Op == Power && !part.IsConstant() && !part.Has(x) }) {
		switch base, exponent := part.AsPower(); {
		case f.Has(part):
		case isRoot(part, part) && base.Op != Symbol:
			answer.Positive = include(answer.Positive, base)
		case exponent.IsNegative() && !IsPositive(base):
			answer.NonZero = include(answer.NonZero, base)
		}
	}
	if !answer.holds(f, x, constants, nil) && !answer.repair(f, x, constants) {
		if answer.Positive = append(answer.Positive, x); !answer.holds(f, x, constants, nil) {
			panic(ErrUnsolved)
		}
	}
	for _, c := range constants {
		if !answer.holds(f, x, constants, c) {
			answer.Positive = append(answer.Positive, c)
		}
	}
	answer.NonZero = slices.DeleteFunc(answer.NonZero, func(e *Expr) bool { return slices.ContainsFunc(answer.Positive, e.Equal) })
	return answer
}

func include(list []*Expr, e *Expr) []*Expr {
	if slices.ContainsFunc(list, e.Equal) {
		return list
	}
	return append(list, e)
}

// holds compares the answer's derivative with f, with the constants positive but for the negated one.
func (a Antiderivative) holds(f, x *Expr, constants []*Expr, negated *Expr) bool {
	slope, same, wrong := Derive(a.Expr, x), 0, false
	Samples(f, x, constants, func(at Point) bool {
		if negated != nil {
			at[negated.Name] *= -1
		}
		want := Evaluate(f, at)
		if !want.Finite() || slices.ContainsFunc(a.Positive, func(e *Expr) bool { return !(Evaluate(e, at).Value > 0) }) {
			return true
		}
		verdict := want.Against(Evaluate(slope, at))
		wrong = verdict == Different || verdict == Same && math.IsNaN(Evaluate(a.Expr, at).Value) || math.Abs(at[x.Name]) < 4 && math.IsNaN(Evaluate(slope, at).Value)
		if verdict == Same {
			same++
		}
		return !wrong
	})
	return !wrong && (same >= 2 || negated != nil)
}

// repair mends an answer that is right but for its sign on some intervals, where a root of a square was taken carelessly.
func (a *Antiderivative) repair(f, x *Expr, constants []*Expr) bool {
	signs := Add(f, a.Expr).Find(func(part *Expr) bool { return part.Has(x) && part.Size() < 12 && !IsNonNegative(part) })
	if simpler := Attempt(func() *Expr { return algebra.Factorised(Div(f, Derive(a.Expr, x))) }); simpler != nil {
		signs = append(signs, simpler.Find(func(part *Expr) bool { return part.Op == Sum && part.Size() < 12 })...)
	}
	for _, u := range append(signs, MinusOne) {
		for _, sign := range []*Expr{One, MinusOne} {
			if mended := (Antiderivative{Mul(sign, Call("sgn", u), a.Expr), a.Positive, a.NonZero}); mended.holds(f, x, constants, nil) {
				a.Expr = mended.Expr
				return true
			}
		}
	}
	return false
}

// tidy gathers like terms and drops the constant ones.
func tidy(found, x *Expr) *Expr {
	found = found.Rewrite(func(part *Expr) *Expr {
		if part.Is("ln", "abs", "atan", "asin") && part.Arg().Size() > 9 {
			return part.Map(algebra.Simplify)
		}
		return part
	})
	wide := Attempt(func() *Expr {
		return found.MapTerms(func(term *Expr) *Expr {
			sums, rest := term.Split(func(factor *Expr) bool { return factor.Op == Sum && factor.Has(x) })
			if sums.Op != Sum {
				return term
			}
			return sums.MapTerms(func(inner *Expr) *Expr { return Mul(inner, rest) })
		})
	})
	if wide != nil && wide.Size() <= found.Size() {
		found = wide
	}
	found = found.Varying(x)
	for _, family := range algebra.Families() {
		found = family.Quotients(found)
	}
	return found
}
