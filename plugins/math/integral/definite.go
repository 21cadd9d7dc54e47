package integral

import (
	"errors"
	"math"
	"slices"

	"pipit/plugins/math/algebra"
	. "pipit/plugins/math/expr" //nolint:staticcheck // formulas read as formulas
	"pipit/plugins/math/limit"
)

// Area is a definite integral: exact, divergent, or else numeric.
type Area struct {
	Exact    *Expr
	Diverges bool
	Numeric  Estimate
	Positive []*Expr // the symbols that are taken to be so
}

// Definite integrates piece by piece between the points where f or its antiderivative may break.
func Definite(f, x *Expr, from, to limit.Value) Area {
	all := Call("erf", f) // only a holder, in which nothing cancels
	for _, end := range []*Expr{from.Finite, to.Finite} {
		if end != nil {
			all = Add(all, Exp(end))
		}
	}
	constants := slices.DeleteFunc(all.Symbols(), x.Equal)
	// Symbols may decide whether it converges, so the answer must be the same at small, large and mixed values.
	var area Area
	probes := [][2]float64{{1.37, 0.41}, {0.23, 0.11}, {7.9, -1.7}}
	if beyond := 1.37 * largestNumber(all); beyond > 7.9 {
		probes = append(probes, [2]float64{beyond, beyond / 3})
	}
	for i, values := range probes {
		at := Point{}
		for j, c := range constants {
			at[c.Name] = math.Abs(values[0] + values[1]*float64(j))
		}
		next := between(f, x, from, to, constants, at)
		if len(constants) == 0 {
			return next
		}
		if next.Exact == nil && !next.Diverges || i > 0 && (next.Diverges != area.Diverges || !next.Diverges && !Agree(next.Exact, area.Exact)) {
			panic(ErrUnsolved)
		}
		area = next
	}
	if area.Exact != nil {
		for _, c := range constants {
			area.Exact = area.Exact.Replace(PositiveVar(c.Name), c)
		}
	}
	if area.Positive = constants; algebra.IsRational(f, x, true) && area.Exact != nil {
		area.Positive = nil
	}
	return area
}

// largestNumber counts reciprocals too, since x^(-p/10) changes its nature at p = 10.
func largestNumber(e *Expr) (largest float64) {
	for _, number := range e.Find(func(part *Expr) bool { return part.Op == Number }) {
		size := math.Abs(Evaluate(number, nil).Value)
		largest = max(largest, size, 1/size)
	}
	return largest
}

func between(f, x *Expr, from, to limit.Value, constants []*Expr, at Point) Area {
	if from.Equal(to) {
		return Area{Exact: Zero}
	} else if from.Float(at) > to.Float(at) {
		area := between(f, x, to, from, constants, at)
		if area.Numeric.Value *= -1; area.Exact != nil {
			area.Exact = Neg(area.Exact)
		}
		return area
	}
	positive := func(e *Expr) *Expr {
		for _, c := range constants {
			if e != nil {
				e = e.Replace(c, PositiveVar(c.Name))
			}
		}
		return e
	}
	functions := []*Expr{positive(f)}
	antiderivative := Attempt(func() *Expr {
		if found := Indefinite(f, x); !slices.ContainsFunc(found.Positive, x.Equal) || from.Float(at) >= 0 {
			return positive(found.Expr)
		}
		return nil
	})
	f, from.Finite, to.Finite = functions[0], positive(from.Finite), positive(to.Finite)
	if antiderivative != nil {
		var area Area
		err := Try(func() {
			area = exactly(f, antiderivative, x, breaks(append(functions, antiderivative), x, from, to, at), at)
		})
		if err == nil {
			return area
		} else if errors.Is(err, errMismatch) {
			panic(ErrUnsolved)
		}
	}
	if hasPole(f, x, from, to) {
		return Area{Diverges: true}
	}
	return numerically(f, x, breaks(functions, x, from, to, at), at)
}

// errMismatch means that the exact and numeric values disagree, so that neither can be trusted.
const errMismatch Error = "mismatch"

// inside is a finite stretch well within a piece. The integrand must be real there.
func inside(f, x *Expr, a, b float64, at Point) (low, high float64) {
	if math.IsInf(a, 0) {
		a = min(b, 0) - 30
	}
	if math.IsInf(b, 0) {
		b = max(a, 0) + 30
	}
	if at[x.Name] = a + (b-a)*0.4173; math.IsNaN(Evaluate(f, at).Value) {
		panic(ErrNotReal)
	}
	return a + (b-a)/1024, b - (b-a)/1024
}

func exactly(f, antiderivative, x *Expr, points []limit.Value, at Point) Area {
	total := Zero
	for i, to := range points[1:] {
		from := points[i]
		low, high := inside(f, x, from.Float(at), to.Float(at), at)
		start, end := value(antiderivative, x, from, 1), value(antiderivative, x, to, -1)
		if start.Finite == nil || end.Finite == nil {
			return Area{Diverges: true}
		}
		piece := Sub(end.Finite, start.Finite)
		want, got := quadrature(f, x, at, from.Float(at), to.Float(at)), Evaluate(piece, at)
		if !(want.Error < 1e-5*max(1, math.Abs(want.Value))) { // the ends are too wild; their limits have been checked apart
			want = quadrature(f, x, at, low, high)
			at[x.Name] = low
			before := Evaluate(antiderivative, at)
			at[x.Name] = high
			got = Evaluate(antiderivative, at)
			got = Estimate{Value: got.Value - before.Value, Error: got.Error + before.Error}
		}
		if !(want.Error < 1e-5*max(1, math.Abs(want.Value)) && math.Abs(want.Value-got.Value) <= 16*(want.Error+got.Error)+1e-9*math.Abs(want.Value)) {
			panic(errMismatch)
		}
		total = Add(total, piece)
	}
	return Area{Exact: algebra.Simplify(total)}
}

// value is a function's at an end: by substitution where it is continuous there, and else as a limit.
func value(f, x *Expr, end limit.Value, side int) limit.Value {
	if end.Finite != nil && !f.Calls("sgn", "floor", "acot") {
		if direct := Attempt(func() *Expr { return f.Replace(x, end.Finite) }); direct != nil && (!direct.IsConstant() || Evaluate(direct, nil).Finite()) {
			return limit.Value{Finite: direct}
		}
	}
	return limit.From(f, x, end, side)
}

func numerically(f, x *Expr, points []limit.Value, at Point) (area Area) {
	for i, to := range points[1:] {
		from := points[i]
		inside(f, x, from.Float(at), to.Float(at), at)
		low, high := from.Float(at), to.Float(at)
		piece := quadrature(f, x, at, low, high, landmarks(f, x, at, low, high)...)
		if divergesAt(f, x, from, 1) || divergesAt(f, x, to, -1) {
			return Area{Diverges: true}
		}
		area.Numeric = Estimate{Value: area.Numeric.Value + piece.Value, Error: area.Numeric.Error + piece.Error}
	}
	from, to := points[0].Finite, points[len(points)-1].Finite
	if area.Numeric.Error < 1e-5 && from != nil && to != nil && Add(f, f.Replace(x, Sub(Add(from, to), x))).IsZero() {
		return Area{Exact: Zero} // it is odd about the middle
	}
	if !(area.Numeric.Error < 1e-5*math.Abs(area.Numeric.Value)) {
		panic(ErrUnsolved)
	}
	return area
}

// divergesAt compares f with 1/x near an end.
func divergesAt(f, x *Expr, end limit.Value, side int) (diverges bool) {
	distance := x
	if end.Finite != nil {
		distance = Sub(x, end.Finite)
	}
	_ = Try(func() {
		ratio := limit.From(Mul(f, distance), x, end, side)
		diverges = ratio.Infinite != 0 || ratio.Finite != nil && !ratio.Finite.IsZero()
	})
	return diverges
}
