package expr

import (
	"math"
	"sync"
)

type parity int

const (
	odd parity = iota + 1
	even
)

// function is all that is known of one function.
type function struct {
	value      func(float64) float64
	derivative func(u *Expr) *Expr
	parity     parity
	exact      func(name string, u *Expr) *Expr // a simpler form, or nil
}

var (
	functionTable  map[string]function
	functionsBuilt sync.Once
)

func functions() map[string]function {
	functionsBuilt.Do(func() { functionTable = buildFunctions() })
	return functionTable
}

func buildFunctions() map[string]function {
	over := func(f func(float64) float64) func(float64) float64 {
		return func(x float64) float64 { return 1 / f(x) }
	}
	ofInverse := func(f func(float64) float64) func(float64) float64 {
		return func(x float64) float64 { return f(1 / x) }
	}
	// times is a derivative that is a signed product of functions of the same argument.
	times := func(sign int, names ...string) func(*Expr) *Expr {
		return func(u *Expr) *Expr {
			product := Int(sign)
			for _, name := range names {
				product = Mul(product, Call(name, u))
			}
			return product
		}
	}
	// quadratic is the derivative sign (a + b u²)^power.
	quadratic := func(sign, a, b int, power *Expr) func(*Expr) *Expr {
		return func(u *Expr) *Expr { return Mul(Int(sign), Pow(Add(Int(a), Mul(Int(b), Square(u))), power)) }
	}
	overSelf := func(top func(*Expr) *Expr) func(*Expr) *Expr {
		return func(u *Expr) *Expr { return Div(top(u), u) }
	}
	root := Frac(-1, 2)
	secant := func(u *Expr) *Expr { return Div(quadratic(1, -1, 1, root)(u), Abs(u)) }
	return map[string]function{
		"sin":   {math.Sin, times(1, "cos"), odd, exactTrig},
		"cos":   {math.Cos, times(-1, "sin"), even, exactTrig},
		"tan":   {math.Tan, times(1, "sec", "sec"), odd, exactTrig},
		"cot":   {over(math.Tan), times(-1, "csc", "csc"), odd, exactTrig},
		"sec":   {over(math.Cos), times(1, "sec", "tan"), even, exactTrig},
		"csc":   {over(math.Sin), times(-1, "csc", "cot"), odd, exactTrig},
		"asin":  {math.Asin, quadratic(1, 1, -1, root), odd, exactAngle},
		"acos":  {math.Acos, quadratic(-1, 1, -1, root), 0, exactAngle},
		"atan":  {math.Atan, quadratic(1, 1, 1, MinusOne), odd, exactAngle},
		"acot":  {ofInverse(math.Atan), quadratic(-1, 1, 1, MinusOne), odd, exactAngle},
		"asec":  {ofInverse(math.Acos), secant, 0, exactAngle},
		"acsc":  {ofInverse(math.Asin), func(u *Expr) *Expr { return Neg(secant(u)) }, odd, exactAngle},
		"sinh":  {math.Sinh, times(1, "cosh"), odd, exactHyperbolic},
		"cosh":  {math.Cosh, times(1, "sinh"), even, exactHyperbolic},
		"tanh":  {math.Tanh, times(1, "sech", "sech"), odd, exactHyperbolic},
		"coth":  {over(math.Tanh), times(-1, "csch", "csch"), odd, exactHyperbolic},
		"sech":  {over(math.Cosh), times(-1, "sech", "tanh"), even, exactHyperbolic},
		"csch":  {over(math.Sinh), times(-1, "csch", "coth"), odd, exactHyperbolic},
		"asinh": {math.Asinh, quadratic(1, 1, 1, root), odd, zeroAt(Zero)},
		"acosh": {math.Acosh, quadratic(1, -1, 1, root), 0, zeroAt(One)},
		"atanh": {math.Atanh, quadratic(1, 1, -1, MinusOne), odd, zeroAt(Zero)},
		"ln":    {math.Log, Inv, 0, exactLog},
		"abs":   {math.Abs, overSelf(Abs), even, exactAbs},
		"sgn":   {signum, times(0), odd, exactSign},
		"floor": {math.Floor, times(0), 0, exactFloor},
		"erf":   {math.Erf, func(u *Expr) *Expr { return Mul(Two, Pow(Pi, root), Exp(Neg(Square(u)))) }, odd, zeroAt(Zero)},
		"Ei":    {exponentialIntegral, overSelf(Exp), 0, zeroAt(nil)},
		"Si":    {sineIntegral, overSelf(times(1, "sin")), odd, zeroAt(Zero)},
		"Ci":    {cosineIntegral, overSelf(times(1, "cos")), 0, zeroAt(nil)},

		"factorial": {func(x float64) float64 { return math.Gamma(x + 1) }, func(*Expr) *Expr { panic(ErrUnsolved) }, 0, exactFactorial},
	}
}

// Call applies a function, by its name in buildFunctions.
func Call(name string, u *Expr) *Expr {
	f := functions()[name]
	if f.parity != 0 && LooksNegative(u) {
		if f.parity == odd {
			return Neg(Call(name, Neg(u)))
		}
		u = Neg(u)
	}
	if simpler := f.exact(name, u); simpler != nil {
		return simpler
	}
	if u.IsConstant() {
		if at := Evaluate(u, nil); at.Error < 1e-9 && math.IsNaN(f.value(at.Value-at.Error)) && math.IsNaN(f.value(at.Value+at.Error)) {
			panic(ErrNotReal)
		}
		if name == "atanh" && u.IsOne() || (name == "Ei" || name == "Ci") && u.IsZero() {
			panic(ErrUndefined)
		}
	}
	return node(Function, name, u)
}

func signum(x float64) float64 {
	if x == 0 || math.IsNaN(x) {
		return x
	}
	return math.Copysign(1, x)
}
