package expr

import (
	"math"
	"slices"
)

// Sign is -1, 0 or 1 where that can be told. It may be zero at single points, as x² is.
func Sign(e *Expr) (sign int, known bool) {
	switch {
	case e.Op == Number:
		return e.Rat.Sign(), true
	case e.IsConstant():
		if estimate := Evaluate(e, nil); math.Abs(estimate.Value) > 8*estimate.Error {
			return int(math.Copysign(1, estimate.Value)), true
		}
	}
	switch e.Op {
	case Symbol:
		return 1, e.positive
	case Product:
		sign = 1
		for _, factor := range e.Args {
			s, known := Sign(factor)
			if !known {
				return 0, false
			}
			sign *= s
		}
		return sign, true
	case Sum:
		sign, known = Sign(e.Args[0])
		for _, term := range e.Args[1:] {
			if s, ok := Sign(term); !known || !ok || s != sign {
				return dominatedSign(e)
			}
		}
		return sign, true
	case Power:
		if exponent := e.Args[1]; exponent.Op == Number && exponent.Rat.Denom().Bit(0) == 1 && exponent.Rat.Num().Bit(0) == 1 {
			return Sign(e.Args[0])
		}
		return 1, e.Args[1].Op == Number || !e.Args[0].IsNegative()
	case Function:
		if e.Is("sinh", "tanh", "atan", "asinh", "asin", "erf") {
			return Sign(e.Arg())
		}
		return 1, e.Is("abs", "cosh", "sech", "acos", "acosh")
	}
	return 0, false
}

// dominatedSign is that of a sum whose number outweighs its sines and cosines, or of a quadratic without roots.
func dominatedSign(sum *Expr) (sign int, known bool) {
	constant := sum.Args[0]
	if constant.Op != Number {
		return 0, false
	}
	sign = constant.Rat.Sign()
	if len(sum.Args) == 3 {
		b, u := sum.Args[1].Coefficient()
		a, square := sum.Args[2].Coefficient()
		if square.Equal(Square(u)) && Sub(Square(b), Mul(Int(4), a, constant)).IsNegative() {
			return sign, true
		}
	}
	room := math.Abs(constant.float)
	for _, term := range sum.Args[1:] {
		count, rest := term.Coefficient()
		if s, known := Sign(term); known && s == sign {
			continue
		}
		if base, exponent := rest.AsPower(); !base.Is("sin", "cos", "tanh") || exponent.Op != Number || exponent.IsNegative() {
			return 0, false
		}
		room -= math.Abs(count.float)
	}
	return sign, room >= 0
}

// IsNonNegative tells whether it is known never to be below zero.
func IsNonNegative(e *Expr) bool {
	sign, known := Sign(e)
	return known && sign >= 0
}

// IsPositive tells whether it is known to be above zero, single points included.
func IsPositive(e *Expr) bool {
	switch {
	case e.IsConstant() || e.Op == Symbol:
		sign, known := Sign(e)
		return known && sign > 0
	case e.Op == Power:
		return IsPositive(e.Args[0])
	case e.Op == Product:
		return !slices.ContainsFunc(e.Args, func(factor *Expr) bool { return !IsPositive(factor) })
	case e.Op == Sum:
		return slices.ContainsFunc(e.Args, IsPositive) && !slices.ContainsFunc(e.Args, func(term *Expr) bool { return !IsNonNegative(term) })
	}
	return e.Is("cosh")
}

// LooksNegative picks one of e and -e, by the sign that its last term is written with.
func LooksNegative(e *Expr) bool {
	if e.Op == Sum {
		e = e.Args[len(e.Args)-1]
	}
	return e.IsNegative() || e.Op == Product && e.Args[0].IsNegative()
}
