package integral

import (
	"cmp"
	"math"
	"slices"

	"pipit/plugins/math/algebra"
	. "pipit/plugins/math/expr" //nolint:staticcheck // formulas read as formulas
	"pipit/plugins/math/limit"
)

// maxBreaks is the most pieces that an interval is cut into.
const maxBreaks = 200

// breaks lists the ends and, in order between them, the points where one of the functions may be undefined or bend.
func breaks(functions []*Expr, x *Expr, from, to limit.Value, at Point) []limit.Value {
	var critical, zeros []*Expr
	for _, f := range functions {
		for _, part := range algebra.Families()[0].Sines(f).Find(func(part *Expr) bool { return part.Has(x) }) {
			if part.Op == Power && (part.Args[1].IsNegative() || !part.Args[1].IsInteger()) || part.Is("ln", "abs", "sgn", "coth", "csch", "acot", "Ei", "Ci") {
				critical = include(critical, part.Args[0])
			} else if part.Is("floor") {
				critical = include(critical, Call("sin", Mul(Pi, part.Arg())))
			}
		}
	}
	low, high := from.Float(at), to.Float(at)
	for _, g := range critical {
		if !g.Has(x) || IsPositive(g) {
			continue
		}
		_, factors := algebra.Factor(g)
		for _, factor := range factors.Factors() {
			base, _ := factor.AsPower()
			switch p := algebra.PolyOf(base, x); {
			case !base.Has(x):
			case len(p) == 2:
				zeros = append(zeros, Neg(Div(p[0], p[1])))
			case len(p) == 3:
				if discriminant := Sub(Square(p[1]), Mul(Int(4), p[0], p[2])); Evaluate(discriminant, at).Value >= 0 {
					zeros = append(zeros, Div(Sub(root(discriminant), p[1]), Mul(Two, p[2])), Div(Add(root(discriminant), p[1]), Mul(Int(-2), p[2])))
				}
			default:
				zeros = append(zeros, scan(base, x, low, high, at)...)
			}
		}
	}
	points := []limit.Value{from}
	slices.SortFunc(zeros, func(a, b *Expr) int { return cmp.Compare(Evaluate(a, at).Value, Evaluate(b, at).Value) })
	for _, zero := range zeros {
		if v := Evaluate(zero, at); v.Value-8*v.Error > points[len(points)-1].Float(at) && v.Value+8*v.Error < high {
			points = append(points, limit.Value{Finite: zero})
		}
	}
	if len(points) > maxBreaks {
		panic(ErrUnsolved)
	}
	return append(points, to)
}

// scan finds where g comes to zero, and names each such point exactly. It gives up at one that it cannot name.
func scan(g, x *Expr, low, high float64, at Point) (zeros []*Expr) {
	const stretch, longest = 40, 1000 // a longer interval is searched near 0 only
	if high-low > longest {
		low, high = max(low, min(high, 0)-stretch), min(high, max(low, 0)+stretch)
	}
	steps := 1024 * int(1+(high-low)/stretch)
	size := func(point float64) float64 {
		at[x.Name] = point
		return math.Abs(Evaluate(g, at).Value)
	}
	h := (high - low) / float64(steps)
	for i := range steps + 1 {
		a, b := low+float64(i-1)*h, low+float64(i+1)*h
		if middle := size(a + h); math.IsNaN(middle) || middle > size(a) || middle >= size(b) {
			continue
		}
		for range 90 {
			if third := (b - a) / 3; size(a+third) < size(b-third) {
				b -= third
			} else {
				a += third
			}
		}
		if size(a) < 1e-9 && a > low+1e-6 && a < high-1e-6 {
			zeros = append(zeros, name(a, g, x))
		}
	}
	return zeros
}

func name(point float64, g, x *Expr) *Expr {
	v := Var("#v")
	for _, form := range []*Expr{v, Mul(Pi, v), Ln(v), Exp(v), Pow(v, Frac(1, 3))} {
		value := Evaluate(solve(form, x, v), Point{x.Name: point}).Value
		for bottom := 1; bottom <= 24 && math.Abs(value) < 1e6; bottom++ {
			if top := math.Round(value * float64(bottom)); math.Abs(top-value*float64(bottom)) < 1e-4 {
				zero := form.Replace(v, Frac(int(top), bottom))
				if rest := Evaluate(g.Replace(x, zero), nil); math.Abs(rest.Value) <= rest.Error {
					return zero
				}
			}
		}
	}
	panic(ErrUnsolved)
}
