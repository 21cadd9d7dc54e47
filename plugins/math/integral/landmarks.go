package integral

import (
	"math"

	"pipit/plugins/math/expr"
)

const (
	landmarkSamples = 512
	farthestSample  = 1e12
)

// landmarks finds where the inner parts of f are zero or turn. A peak that is too narrow to be sampled
// is made from a part that is not: e^(-1e9 (sin x - 0.3)²) peaks where sin x - 0.3 is zero.
func landmarks(f, x *expr.Expr, at expr.Point, from, to float64) (found []float64) {
	isInner := func(part *expr.Expr) bool {
		return (part.Op == expr.Sum || part.Op == expr.Function) && part.Has(x) && !part.Equal(f)
	}
	for _, part := range f.Find(isInner) {
		found = append(found, zeros(part, x, at, from, to)...)
		var slope *expr.Expr
		if expr.Try(func() { slope = expr.Derive(part, x) }) == nil {
			found = append(found, zeros(slope, x, at, from, to)...)
		}
	}
	return found
}

// zeros finds where g changes its sign. It gives none for a g that keeps oscillating, since each cut costs time.
func zeros(g, x *expr.Expr, at expr.Point, from, to float64) (found []float64) {
	sign := func(point float64) float64 {
		at[x.Name] = point
		value := expr.Evaluate(g, at)
		if !value.Finite() || math.Abs(value.Value) <= value.Error {
			return 0
		}
		return math.Copysign(1, value.Value)
	}
	// The samples lie further apart away from zero, so that they cover an infinite interval too.
	first, last := math.Asinh(max(from, -farthestSample)), math.Asinh(min(to, farthestSample))
	var before, signBefore float64
	for i := range landmarkSamples + 1 {
		expr.Poll()
		point := math.Sinh(first + (last-first)*float64(i)/landmarkSamples)
		here := sign(point)
		if here == 0 {
			continue
		}
		if here == -signBefore {
			found = append(found, bisect(sign, before, point))
		}
		if len(found) > mostLandmarks {
			return nil
		}
		before, signBefore = point, here
	}
	return found
}

func bisect(sign func(float64) float64, low, high float64) float64 {
	const halvings = 60
	lowSign := sign(low)
	for range halvings {
		if middle := (low + high) / 2; sign(middle) == lowSign {
			low = middle
		} else {
			high = middle
		}
	}
	return high
}
