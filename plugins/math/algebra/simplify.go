package algebra

import (
	"slices"

	. "pipit/plugins/math/expr" //nolint:staticcheck // formulas read as formulas
)

// maxSimplified is the size above which an expression is left as it is.
const maxSimplified = 400

// Family is the circular functions or the hyperbolic ones: cos² + Sign sin² = 1.
type Family struct {
	Suffix string
	Sign   *Expr
}

// Families are the two.
func Families() []Family { return []Family{{"", One}, {"h", MinusOne}} }

// Call applies the family's "sin", "cos" or other function.
func (f Family) Call(name string, u *Expr) *Expr { return Call(name+f.Suffix, u) }

// Owns tells whether e is a call of one of the six.
func (f Family) Owns(e *Expr) bool {
	return e.Op == Function && len(e.Name) >= 3 && e.Name[3:] == f.Suffix && slices.Contains([]string{"sin", "cos", "tan", "cot", "sec", "csc"}, e.Name[:3])
}

// Sines writes the other four functions in sines and cosines.
func (f Family) Sines(e *Expr) *Expr {
	return e.Rewrite(func(part *Expr) *Expr {
		if !f.Owns(part) {
			return part
		}
		return FromSides(part.Name, f.Call("sin", part.Arg()), f.Call("cos", part.Arg()))
	})
}

// Angles expands the sines and cosines of sums, and of small whole multiples of unit.
func (f Family) Angles(e, unit *Expr) *Expr {
	return f.Sines(e).Rewrite(func(part *Expr) *Expr {
		if !f.Owns(part) {
			return part
		}
		a := part.Arg().Terms()[0]
		if n, _ := Div(a, unit).Small(); n > 1 && n <= 12 {
			a = Mul(Int(n/2), unit)
		}
		b := Sub(part.Arg(), a)
		if b.IsZero() {
			return part
		}
		of := func(name string, u *Expr) *Expr { return f.Angles(f.Call(name, u), unit) }
		if part.Name[0] == 's' {
			return Expand(Add(Mul(of("sin", a), of("cos", b)), Mul(of("cos", a), of("sin", b))))
		}
		return Expand(Sub(Mul(of("cos", a), of("cos", b)), Mul(f.Sign, of("sin", a), of("sin", b))))
	})
}

// pythagoras takes the squares of the sines, or of the cosines, out of a polynomial.
func (f Family) pythagoras(e *Expr, name string) *Expr {
	return Expand(e.Rewrite(func(part *Expr) *Expr {
		base, exponent := part.AsPower()
		n, _ := exponent.Small()
		if n < 2 || !base.Is(name+f.Suffix) {
			return part
		}
		square := Mul(f.Sign, Sub(One, Square(f.Call("cos", base.Arg()))))
		if name == "cos" {
			square = Sub(One, Mul(f.Sign, Square(f.Call("sin", base.Arg()))))
		}
		return Mul(Pow(square, Int(n/2)), Pow(base, Int(n%2)))
	}))
}

// Quotients undoes Sines, for showing.
func (f Family) Quotients(e *Expr) *Expr {
	return e.MapTerms(func(term *Expr) *Expr {
		for _, factor := range term.Factors() {
			base, exponent := factor.AsPower()
			if !base.Is("sin"+f.Suffix, "cos"+f.Suffix) || !exponent.IsInteger() || !exponent.IsNegative() {
				continue
			}
			names := map[string][3]string{"cos": {"sin", "tan", "sec"}, "sin": {"cos", "cot", "csc"}}[base.Name[:3]]
			other, below, paired := f.Call(names[0], base.Arg()), Neg(exponent), Zero
			for _, mate := range term.Factors() {
				if b, n := mate.AsPower(); b.Equal(other) && n.IsInteger() && !n.IsNegative() && Compare(n, below) <= 0 {
					paired = n
				}
			}
			term = Mul(term, Pow(base, below), Pow(other, Neg(paired)), Pow(f.Call(names[1], base.Arg()), paired), Pow(f.Call(names[2], base.Arg()), Sub(below, paired)))
		}
		return term
	})
}

// Simplify is the shortest of several forms, where one is clearly shorter than e. Each is checked against e.
func Simplify(e *Expr) *Expr {
	best := e
	consider := func(margin float64, form func() *Expr) {
		if best.Size() < 4 || e.Size() > maxSimplified {
			return
		}
		if other := Attempt(form); other != nil && !other.Equal(best) && float64(other.Size()) <= margin*float64(best.Size()) && (other.IsZero() || Agree(e, other)) {
			best = other
		}
	}
	if e.Any(func(part *Expr) bool { n, _ := part.Small(); return n > 40 && !e.IsConstant() && raises(e, part) }) {
		return e
	}
	consider(1, func() *Expr { return Expand(e) })
	if e.IsConstant() {
		consider(1, func() *Expr { return Normal(e) })
	}
	consider(0.8, func() *Expr { return Div(Fraction(e)) })
	consider(0.8, func() *Expr { return Factorised(e) })
	for _, f := range Families() {
		for _, name := range []string{"sin", "cos"} {
			if e.Any(f.Owns) {
				consider(0.8, func() *Expr {
					top, bottom := Fraction(f.Sines(e))
					return f.Quotients(Factorised(Div(f.pythagoras(top, name), f.pythagoras(bottom, name))))
				})
			}
		}
	}
	return best
}

// raises tells whether a sum in e has that exponent.
func raises(e, exponent *Expr) bool {
	return e.Any(func(part *Expr) bool { return part.Op == Power && part.Args[0].Op == Sum && part.Args[1] == exponent })
}
