// Package limit finds limits, and checks each against values on the way to the point.
package limit

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"pipit/plugins/math/algebra"
	. "pipit/plugins/math/expr" //nolint:staticcheck // formulas read as formulas
)

// Value is a number or an infinity. As a limit it may be neither: the function oscillates.
type Value struct {
	Finite   *Expr
	Infinite int // 1 or -1
}

// Float is the value in floating point.
func (v Value) Float(at Point) float64 {
	if v.Finite == nil {
		return math.Inf(v.Infinite)
	}
	return Evaluate(v.Finite, at).Value
}

// Equal tells whether both exist and are the same.
func (v Value) Equal(other Value) bool {
	if v.Finite == nil || other.Finite == nil {
		return v.Infinite != 0 && v.Infinite == other.Infinite
	}
	return v.Finite.Equal(other.Finite) || Agree(v.Finite, other.Finite)
}

// isWave tells the symbols that stand for the sine or cosine of something unbounded.
func isWave(e *Expr) bool { return e.Op == Symbol && strings.HasPrefix(e.Name, "~") }

// From is the limit of e as x nears a point from the right (side 1) or the left (-1).
// It panics with ErrNotReal if e is not defined on that side.
func From(e, x *Expr, point Value, side int) Value {
	t := PositiveVar("#t")
	near := Mul(Int(point.Infinite), t)
	if point.Finite != nil {
		near = Add(point.Finite, Div(Int(side), t))
	}
	var waves []*Expr
	prepared := prepare(e.Replace(x, near), t, &waves)
	var found Value
	if err := Try(func() { found = atInfinity(prepared, &growing{Expr: t}) }); err != nil {
		if free, _ := prepared.Split(func(factor *Expr) bool { return !isWave(factor) }); len(waves) == 1 && !free.Any(isWave) && atInfinity(free, &growing{Expr: t}).Infinite != 0 {
			return Value{}
		}
		panic(err)
	}
	if found.Finite != nil && found.Finite.Any(isWave) {
		if len(waves) > 1 || slices.ContainsFunc(found.Finite.Symbols(), func(s *Expr) bool { return !isWave(s) }) || waves[0].Arg().Calls("floor") {
			panic(ErrUnsolved) // two waves may cancel
		}
		if !swings(found.Finite) {
			panic(ErrUnsolved)
		}
		return Value{}
	}
	if !nears(e, x, near, t, found) {
		panic(ErrUnsolved)
	}
	if found.Finite != nil {
		found.Finite = algebra.Simplify(found.Finite)
	}
	return found
}

// swings tells whether a function of one wave is seen to take two values.
func swings(e *Expr) bool {
	at := func(height float64) Estimate { return Evaluate(e, Point{e.Symbols()[0].Name: height}) }
	return slices.ContainsFunc([]float64{-0.93, -0.21, 0.17, 0.97}, func(height float64) bool { return at(height).Against(at(0.59)) == Different })
}

// prepare leaves only the functions that can be expanded.
func prepare(e, t *Expr, waves *[]*Expr) *Expr {
	again := func(form *Expr) *Expr { return prepare(form, t, waves) }
	if !e.Has(t) {
		return e
	}
	e = e.Map(again)
	if base, exponent := e.AsPower(); base != E && exponent.Has(t) {
		return Exp(Mul(exponent, Ln(base)))
	} else if e.Op != Function || !e.Has(t) {
		return e
	}
	switch u := e.Arg(); e.Name {
	case "sin", "cos":
		if atInfinity(u, &growing{Expr: t}).Infinite != 0 {
			if !slices.ContainsFunc(*waves, e.Equal) {
				*waves = append(*waves, e)
			}
			return Var("~" + strconv.Itoa(slices.IndexFunc(*waves, e.Equal)))
		}
	case "tan", "cot", "sec", "csc":
		return again(FromSides(e.Name, Call("sin", u), Call("cos", u)))
	case "sinh", "cosh", "tanh", "coth", "sech", "csch":
		return FromSides(e.Name, Mul(Half, Sub(Exp(u), Exp(Neg(u)))), Mul(Half, Add(Exp(u), Exp(Neg(u)))))
	case "asin":
		return Mul(Two, Call("atan", Div(u, Add(One, Sqrt(Sub(One, Square(u)))))))
	case "acos":
		return again(Sub(Mul(Half, Pi), Call("asin", u)))
	case "acot", "asec", "acsc":
		return again(Call(map[string]string{"acot": "atan", "asec": "acos", "acsc": "asin"}[e.Name], Inv(u)))
	case "asinh":
		return Ln(Add(u, Sqrt(Add(Square(u), One))))
	case "acosh":
		return Ln(Add(u, Sqrt(Sub(Square(u), One))))
	case "atanh":
		return Mul(Half, Ln(Div(Add(One, u), Sub(One, u))))
	case "abs":
		return Mul(Int(sign(u, &growing{Expr: t})), u)
	case "sgn":
		return Int(sign(u, &growing{Expr: t}))
	case "floor":
		end := atInfinity(u, &growing{Expr: t}).Finite
		if end == nil {
			panic(ErrUnsolved)
		} else if end.IsInteger() && sign(Sub(u, end), &growing{Expr: t}) < 0 {
			return Sub(end, One)
		}
		return Call("floor", end)
	}
	return e
}

// nears tells whether the last values that rounding leaves sure are at the limit, or closing on it.
func nears(e, x, near, t *Expr, limit Value) bool {
	at := Point{}
	for i, symbol := range Add(Square(e), Exp(near)).Symbols() {
		at[symbol.Name] = 1.37 + 0.41*float64(i)
	}
	var distances []float64
	goal := limit.Float(at)
	for step := 1.1; step < 1e13; step *= 1.9 {
		at[t.Name] = step
		at[x.Name] = Evaluate(near, at).Value
		value := Evaluate(e, at)
		if !value.Finite() || value.Error > 1e-5*max(1, math.Abs(value.Value)) || value.Value == 0 && goal != 0 {
			continue
		}
		if limit.Finite != nil {
			distances = append(distances, math.Abs(value.Value-goal)/max(1, math.Abs(goal)))
		} else {
			distances = append(distances, -value.Value*float64(limit.Infinite))
		}
	}
	last := len(distances) - 1
	return last > 0 && (distances[last] < distances[last-1] || limit.Finite != nil && distances[last] < 1e-3)
}
