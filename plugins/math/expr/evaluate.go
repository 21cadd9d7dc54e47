package expr

import "math"

// roundoff is twice the relative error of one operation.
const roundoff = 0x1p-52

// underflow is the least error of a power or function, whose value may be too small to hold.
const underflow = 1e-305

// Estimate is a value in floating point, with a bound on what rounding has done to it.
// Value is NaN where the expression is not a real number.
type Estimate struct{ Value, Error float64 }

// Point gives each symbol's value, by its name.
type Point map[string]float64

// Finite tells whether both the value and its bound are numbers.
func (e Estimate) Finite() bool { return math.Abs(e.Value)+e.Error < math.MaxFloat64 }

// Evaluate works an expression out at a point.
func Evaluate(e *Expr, at Point) Estimate {
	switch e.Op {
	case Number, Constant:
		if e.Op == Number && e.Rat.IsInt() && math.Abs(e.float) < 1<<53 {
			return Estimate{e.float, 0}
		}
		return Estimate{e.float, roundoff*math.Abs(e.float) + math.SmallestNonzeroFloat64}
	case Symbol:
		if value, ok := at[e.Name]; ok {
			return Estimate{value, 0}
		}
		return Estimate{math.NaN(), 0}
	case Sum:
		var sum Estimate
		for _, term := range e.Args {
			t := Evaluate(term, at)
			sum.Value += t.Value
			sum.Error += t.Error + roundoff*math.Abs(sum.Value)
		}
		return sum
	case Product:
		product := Estimate{1, 0}
		for _, factor := range e.Args {
			f := Evaluate(factor, at)
			product.Error = product.Error*(math.Abs(f.Value)+f.Error) + f.Error*math.Abs(product.Value)
			product.Value *= f.Value
			product.Error += roundoff * math.Abs(product.Value)
		}
		return product
	case Power:
		return evaluatePower(e, at)
	}
	return apply(functions()[e.Name].value, Evaluate(e.Arg(), at), e.Is("sin", "cos", "tan", "cot", "sec", "csc"))
}

// apply carries an error through a function by trying both ends of it.
func apply(f func(float64) float64, u Estimate, periodic bool) Estimate {
	value := f(u.Value)
	result := Estimate{value, max(4*roundoff*math.Abs(value), underflow)}
	if u.Error > 0 {
		result.Error += max(math.Abs(f(u.Value+u.Error)-value), math.Abs(f(u.Value-u.Error)-value))
	}
	if periodic {
		result.Error += roundoff * math.Abs(u.Value) * 0x1p-10
	}
	if math.IsNaN(result.Error) || periodic && u.Error > 0.1 {
		result.Error = math.Inf(1)
	}
	return result
}

func evaluatePower(e *Expr, at Point) Estimate {
	base, exponent := Evaluate(e.Args[0], at), Evaluate(e.Args[1], at)
	var value float64
	switch rat := e.Args[1].Rat; {
	case e.Args[0] == E:
		return apply(math.Exp, exponent, false)
	case base.Value < 0 && rat != nil && rat.Denom().Bit(0) == 1:
		value = math.Pow(-base.Value, exponent.Value) * float64(1-2*int(rat.Num().Bit(0)))
	case math.IsNaN(base.Value + exponent.Value):
		value = math.NaN()
	default:
		value = math.Pow(base.Value, exponent.Value)
	}
	size, power := math.Abs(base.Value), math.Abs(exponent.Value)
	if base.Error >= size/4 { // the base may be zero
		if exponent.Value > 0 || base.Error == 0 {
			return Estimate{value, math.Pow(5*base.Error, power)}
		}
		return Estimate{value, math.Inf(1)}
	}
	relative := 1.5*power*base.Error/size + (2+power)*roundoff
	if exponent.Error > 0 {
		relative += exponent.Error * math.Abs(math.Log(size))
	}
	if relative > 0.01 {
		relative = math.Expm1(relative)
	}
	return Estimate{value, max(math.Abs(value)*relative, underflow)}
}

// Verdict is the outcome of comparing two estimates.
type Verdict int

// Unclear means that rounding, or a value that is not finite, hides the answer.
const (
	Unclear Verdict = iota
	Same
	Different
)

// Against compares two estimates, to about six digits or better.
func (e Estimate) Against(other Estimate) Verdict {
	size, noise := max(math.Abs(e.Value), math.Abs(other.Value)), 16*(e.Error+other.Error)
	switch {
	case !e.Finite() || !other.Finite():
		return Unclear
	case math.Abs(e.Value-other.Value) > noise+1e-11*size:
		return Different
	case noise > 1e-6*size && noise > 1e-10:
		return Unclear
	}
	return Same
}

// Agree tells whether b has a's value wherever a has one, as far as samples show.
// Each symbol in turn takes both signs.
func Agree(a, b *Expr) bool {
	symbols := node(Sum, "", a, b).Symbols()
	if len(symbols) == 0 {
		return Evaluate(a, nil).Against(Evaluate(b, nil)) == Same
	}
	same, differ := 0, false
	for _, x := range symbols {
		Samples(a, x, symbols, func(at Point) bool {
			if x.positive && at[x.Name] < 0 {
				return true
			}
			want, got := Evaluate(a, at), Evaluate(b, at)
			verdict := want.Against(got)
			if verdict == Same {
				same++
			}
			differ = differ || verdict == Different || want.Finite() && math.IsNaN(got.Value)
			return !differ
		})
	}
	return same > 0 && !differ
}

// Slope is the derivative at a point by central differences, extrapolated. It owes nothing to Derive.
func Slope(e, x *Expr, at Point) Estimate {
	centre := at[x.Name]
	defer func() { at[x.Name] = centre }()
	difference := func(h float64) Estimate {
		at[x.Name] = centre + h
		after := Evaluate(e, at)
		at[x.Name] = centre - h
		before := Evaluate(e, at)
		return Estimate{(after.Value - before.Value) / (2 * h), (after.Error + before.Error) / (2 * h)}
	}
	h := math.Ldexp(1, min(math.Ilogb(centre), 0)-13)
	wide, middle, narrow := difference(4*h), difference(2*h), difference(h)
	coarse, fine := (4*middle.Value-wide.Value)/3, (4*narrow.Value-middle.Value)/3
	if math.Abs(wide.Value-narrow.Value) > 1e-3*math.Abs(narrow.Value)+16*narrow.Error { // too wild for these steps
		return Estimate{fine, math.Inf(1)}
	}
	return Estimate{fine, math.Abs(fine-coarse) + 2*narrow.Error + 1e-10*math.Abs(fine)}
}
