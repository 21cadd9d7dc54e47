package expr

import (
	"math"
	"slices"
)

// Add is the sum, with like terms gathered.
func Add(terms ...*Expr) *Expr {
	if len(terms) == 1 {
		return terms[0]
	}
	type term struct{ count, rest, whole *Expr }
	constant := Zero
	parts := make([]term, 0, len(terms)+4)
	for _, given := range terms {
		for _, t := range given.Terms() {
			if t.Op == Number {
				constant = addNumbers(constant, t)
			} else {
				count, rest := t.Coefficient()
				parts = append(parts, term{count, rest, t})
			}
		}
	}
	slices.SortFunc(parts, func(a, b term) int { return Compare(a.rest, b.rest) })
	args := make([]*Expr, 0, len(parts)+1)
	if !constant.IsZero() {
		args = append(args, constant)
	}
	for i := 0; i < len(parts); {
		t := parts[i]
		for i++; i < len(parts) && parts[i].rest.Equal(t.rest); i++ {
			t.count, t.whole = addNumbers(t.count, parts[i].count), nil
		}
		if t.whole != nil {
			args = append(args, t.whole)
		} else if !t.count.IsZero() {
			args = append(args, scale(t.count, t.rest))
		}
	}
	return gather(Sum, args, Zero)
}

// scale puts a number before factors that have none.
func scale(number, rest *Expr) *Expr {
	if number.IsOne() {
		return rest
	}
	return node(Product, "", append([]*Expr{number}, rest.Factors()...)...)
}

// Mul is the product, with the powers of each base gathered. A number is multiplied into a lone sum.
func Mul(factors ...*Expr) *Expr {
	if len(factors) == 1 {
		return factors[0]
	}
	coefficient := One
	var roots [][2]*Expr
	var lastRoot *Expr
	parts := make([]*Expr, 0, len(factors)+4)
	for _, given := range factors {
		for _, f := range given.Factors() {
			switch base, exponent := f.AsPower(); {
			case f.Op == Number:
				coefficient = mulNumbers(coefficient, f)
			case base.Op == Number && exponent.Op == Number:
				roots, lastRoot = append(roots, [2]*Expr{base, exponent}), f
			default:
				parts = append(parts, f)
			}
		}
	}
	if coefficient.IsZero() {
		return Zero
	}
	if len(roots) == 1 {
		parts = append(parts, lastRoot)
	} else if len(roots) > 1 {
		outside, inside := surds(roots)
		coefficient, parts = mulNumbers(coefficient, outside), append(parts, inside...)
	}
	parts, settled := joinPowers(parts)
	switch {
	case !settled:
		return Mul(append(parts, coefficient)...)
	case coefficient.IsOne() || len(parts) == 0:
		return gather(Product, parts, coefficient)
	case len(parts) == 1 && parts[0].Op == Sum:
		return parts[0].MapTerms(func(term *Expr) *Expr { return Mul(coefficient, term) })
	}
	return node(Product, "", slices.Insert(parts, 0, coefficient)...)
}

// joinPowers sorts factors and adds the exponents of each base. If that changes a base, they must be multiplied again.
func joinPowers(parts []*Expr) (joined []*Expr, settled bool) {
	slices.SortFunc(parts, func(a, b *Expr) int {
		baseA, exponentA := a.AsPower()
		baseB, exponentB := b.AsPower()
		if order := Compare(baseA, baseB); order != 0 {
			return order
		}
		return Compare(exponentA, exponentB)
	})
	joined, settled = parts[:0], true
	for i := 0; i < len(parts); {
		factor, first := parts[i], i
		base, exponent := factor.AsPower()
		for i++; i < len(parts); i++ {
			nextBase, nextExponent := parts[i].AsPower()
			if !nextBase.Equal(base) {
				break
			}
			exponent = Add(exponent, nextExponent)
		}
		if i > first+1 {
			factor = Pow(base, exponent)
			if newBase, _ := factor.AsPower(); factor.Op == Number || factor.Op == Product || !newBase.Equal(base) {
				settled = false
			}
		}
		joined = append(joined, factor)
	}
	return joined, settled
}

// Factored is a number times an expression, left unmultiplied. It is for showing, not for further work.
func Factored(number, rest *Expr) *Expr {
	if rest.Op == Sum {
		return scale(number, rest)
	}
	return Mul(number, rest)
}

// Pow is a power. It applies only the laws that hold for all real values.
func Pow(base, exponent *Expr) *Expr {
	switch {
	case exponent.IsZero() || base.IsOne():
		return One
	case exponent.IsOne():
		return base
	case base.IsZero():
		if sign, known := Sign(exponent); known && sign > 0 {
			return Zero
		} else if known {
			panic(ErrDivision)
		}
	case base.Op == Number && exponent.Op == Number:
		return numberPower(base, exponent)
	case base == E:
		return exponential(exponent)
	case base.Op == Power:
		if power := powerOfPower(base.Args[0], base.Args[1], exponent); power != nil {
			return power
		}
	case base.Op == Product:
		if power := powerOfProduct(base, exponent); power != nil {
			return power
		}
	case base.Is("abs") && isEven(exponent):
		return Pow(base.Arg(), exponent)
	case base.Is("sgn") && exponent.IsInteger():
		if isEven(exponent) {
			return One
		}
		return base
	}
	if base.IsConstant() && exponent.IsConstant() && (exponent.Op != Number || exponent.Rat.Denom().Bit(0) == 0) {
		if sign, known := Sign(base); known && sign < 0 {
			panic(ErrNotReal)
		}
	}
	return node(Power, "", base, exponent)
}

func isEven(e *Expr) bool { return e.IsInteger() && e.Rat.Num().Bit(0) == 0 }

func numberPower(base, exponent *Expr) *Expr {
	switch {
	case exponent.IsInteger():
		if top, bottom, small := base.Ratio(); small && exponent.float == -1 {
			return Frac(bottom, top)
		}
		// Interest that is compounded daily has too many digits to hold, and yet an ordinary size.
		if !base.IsNegative() && tooLong(base.Rat, exponent.Rat.Num()) && math.Abs(exponent.float*math.Log10(base.float)) < 300 {
			return node(Power, "", base, exponent)
		}
		return wholePower(base.Rat, exponent.Rat.Num())
	case !base.IsNegative():
		coefficient, roots := surds([][2]*Expr{{base, exponent}})
		roots, _ = joinPowers(roots)
		if len(roots) == 0 {
			return coefficient
		}
		return scale(coefficient, gather(Product, roots, One))
	case exponent.Rat.Denom().Bit(0) == 0:
		panic(ErrNotReal)
	}
	return Mul(wholePower(MinusOne.Rat, exponent.Rat.Num()), numberPower(Neg(base), exponent))
}

// exponential takes the logarithms out of e's exponent.
func exponential(exponent *Expr) *Expr {
	var factors, rest []*Expr
	for _, term := range exponent.Terms() {
		if count, log := term.Coefficient(); log.Is("ln") {
			factors = append(factors, Pow(log.Arg(), count))
		} else {
			rest = append(rest, term)
		}
	}
	if factors == nil {
		return node(Power, "", E, exponent)
	}
	return Mul(append(factors, Exp(Add(rest...)))...)
}

func powerOfPower(base, inner, outer *Expr) *Expr {
	switch {
	case outer.IsInteger() || inner.Op != Number || IsNonNegative(base) || inner.Rat.Denom().Bit(0) == 0:
		return Pow(base, Mul(inner, outer))
	case inner.Rat.Num().Bit(0) == 0:
		return Pow(Abs(base), Mul(inner, outer))
	case outer.Op == Number:
		return Pow(base, Mul(inner, outer))
	}
	return nil
}

// powerOfProduct raises each factor for which that is sound.
func powerOfProduct(base, exponent *Expr) *Expr {
	var raised, kept []*Expr
	for _, factor := range base.Args {
		switch {
		case exponent.IsInteger():
			raised = append(raised, Pow(factor, exponent))
		case exponent.Op != Number && !IsPositive(base):
			return nil
		case factor.IsNegative() && factor.float != -1:
			raised, kept = append(raised, Pow(Neg(factor), exponent)), append(kept, MinusOne)
		case IsNonNegative(factor):
			raised = append(raised, Pow(factor, exponent))
		default:
			kept = append(kept, factor)
		}
	}
	if raised == nil {
		return nil
	}
	return Mul(append(raised, Pow(Mul(kept...), exponent))...)
}

// Neg is -e.
func Neg(e *Expr) *Expr { return Mul(MinusOne, e) }

// Sub is a - b.
func Sub(a, b *Expr) *Expr { return Add(a, Neg(b)) }

// Inv is 1/e.
func Inv(e *Expr) *Expr { return Pow(e, MinusOne) }

// Div is a/b.
func Div(a, b *Expr) *Expr { return Mul(a, Inv(b)) }

// Square is e².
func Square(e *Expr) *Expr { return Pow(e, Two) }

// Sqrt is the square root.
func Sqrt(e *Expr) *Expr { return Pow(e, Half) }

// Exp is e to a power.
func Exp(e *Expr) *Expr { return Pow(E, e) }

// Ln is the natural logarithm.
func Ln(e *Expr) *Expr { return Call("ln", e) }

// Abs is the absolute value.
func Abs(e *Expr) *Expr { return Call("abs", e) }
