package integral

import (
	"math"
	"slices"

	"pipit/plugins/math/algebra"
	"pipit/plugins/math/expr"
)

// mostLandmarks bounds the work on one interval.
const mostLandmarks = 24

// quadrature cuts the interval at the centre of each polynomial in f. A narrow peak such as
// e^-(x - 1000)² lies at one, and the rule's points are dense only near its ends. It also cuts at any other places that it is given.
func quadrature(f, x *expr.Expr, at expr.Point, from, to float64, places ...float64) (total expr.Estimate) {
	var centres []float64
	for _, part := range f.Find(func(part *expr.Expr) bool { return part.Equal(x) || part.Op == expr.Sum && part.Has(x) }) {
		var p algebra.Poly
		if expr.Try(func() { p = algebra.PolyOf(part, x) }) != nil || len(p) < 2 {
			continue
		}
		n := len(p) - 1
		centres = append(centres, -expr.Evaluate(p[n-1], at).Value/expr.Evaluate(p[n], at).Value/float64(n))
	}
	cuts := []float64{from, to}
	for _, place := range append(centres, places...) {
		isNear := func(cut float64) bool { return math.Abs(cut-place) <= 1e-9*math.Abs(place) }
		if place > from && place < to && len(cuts) < mostLandmarks+2 && !slices.ContainsFunc(cuts, isNear) {
			cuts = append(cuts, place)
		}
	}
	slices.Sort(cuts)
	for i, end := range cuts[1:] {
		piece := doubleExponential(f, x, at, cuts[i], end)
		total = expr.Estimate{Value: total.Value + piece.Value, Error: total.Error + piece.Error}
	}
	return total
}

// doubleExponential is the rule that bears singular and infinite ends.
// Its error counts the outermost terms, so an integral that diverges never looks settled.
func doubleExponential(f, x *expr.Expr, at expr.Point, from, to float64) expr.Estimate {
	node := func(t float64) (point, weight float64) {
		u, du := math.Pi/2*math.Sinh(t), math.Pi/2*math.Cosh(t)
		switch {
		case math.IsInf(from, 0) && math.IsInf(to, 0):
			return math.Sinh(u), du * math.Cosh(u)
		case math.IsInf(to, 0):
			return from + math.Exp(u), du * math.Exp(u)
		case math.IsInf(from, 0):
			return to - math.Exp(u), du * math.Exp(u)
		}
		inset := (to - from) / (1 + math.Exp(2*math.Abs(u)))
		if point = to - inset; t < 0 {
			point = from + inset
		}
		return point, (to - from) / 2 * du / math.Pow(math.Cosh(u), 2)
	}
	result := expr.Estimate{Value: math.NaN()}
	for level := 6; level <= 12; level++ {
		h := math.Ldexp(1, -level)
		var sum, size, ends float64
		for _, direction := range []float64{1, -1} {
			last := math.Inf(1)
			for t := direction * h / 2; math.Abs(t) < 4.5; t += direction * h {
				expr.Poll()
				point, weight := node(t)
				at[x.Name] = point
				value := expr.Evaluate(f, at)
				if point <= from || point >= to || !value.Finite() || math.Abs(t) > 1.5 && value.Error*weight > 1e-7*(size+math.Abs(value.Value)*weight)+1e-250 {
					break
				}
				last = value.Value * weight
				sum, size = sum+last*h, size+math.Abs(last*h)
			}
			ends += math.Abs(last)
		}
		change := math.Abs(sum - result.Value)
		if result = (expr.Estimate{Value: sum, Error: change + ends + 1e-13*size}); change <= 1e-11*size+ends/10 {
			break
		}
	}
	return result
}
