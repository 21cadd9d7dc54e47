package expr

import "math/cmplx"

// SlopeAgreesOffTheLine checks a derivative just above the real line, by central differences. It is for a
// function with no real value, such as the atanh of something above 1, which tables of integrals are full of.
func SlopeAgreesOffTheLine(f, slope, x *Expr) bool {
	const h = 1e-5
	at, same := map[string]complex128{}, 0
	for i, symbol := range f.Symbols() {
		at[symbol.Name] = complex(0.83+0.41*float64(i), 0)
	}
	for _, centre := range []complex128{0.4371 + 0.013i, 0.8713 + 0.017i, 1.2893 + 0.011i, 2.3719 + 0.019i, 3.6173 + 0.007i} {
		value := func(e *Expr, step complex128) complex128 {
			at[x.Name] = centre + step
			return evaluateComplex(e, at)
		}
		want, got := (value(f, h)-value(f, -h))/(2*h), value(slope, 0)
		if cmplx.Abs(want-got) < 1e-5*cmplx.Abs(got) {
			same++
		} else if !cmplx.IsNaN(want - got) {
			return false
		}
	}
	return same >= 3
}

// evaluateComplex takes principal values, and gives NaN for a function that has none.
func evaluateComplex(e *Expr, at map[string]complex128) complex128 {
	switch e.Op {
	case Number, Constant:
		return complex(e.float, 0)
	case Symbol:
		return at[e.Name]
	case Power:
		return cmplx.Pow(evaluateComplex(e.Args[0], at), evaluateComplex(e.Args[1], at))
	case Function:
		f := map[string]func(complex128) complex128{
			"ln": cmplx.Log, "sin": cmplx.Sin, "cos": cmplx.Cos, "tan": cmplx.Tan, "cot": cmplx.Cot, "sinh": cmplx.Sinh, "cosh": cmplx.Cosh, "tanh": cmplx.Tanh,
			"asin": cmplx.Asin, "acos": cmplx.Acos, "atan": cmplx.Atan, "asinh": cmplx.Asinh, "acosh": cmplx.Acosh, "atanh": cmplx.Atanh,
			"sec": func(z complex128) complex128 { return 1 / cmplx.Cos(z) }, "csc": func(z complex128) complex128 { return 1 / cmplx.Sin(z) },
			"sech": func(z complex128) complex128 { return 1 / cmplx.Cosh(z) }, "csch": func(z complex128) complex128 { return 1 / cmplx.Sinh(z) },
			"coth": func(z complex128) complex128 { return 1 / cmplx.Tanh(z) },
		}[e.Name]
		if f == nil {
			return cmplx.NaN()
		}
		return f(evaluateComplex(e.Arg(), at))
	}
	total := evaluateComplex(e.Args[0], at)
	for _, arg := range e.Args[1:] {
		if value := evaluateComplex(arg, at); e.Op == Sum {
			total += value
		} else {
			total *= value
		}
	}
	return total
}
