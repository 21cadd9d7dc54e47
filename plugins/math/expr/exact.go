package expr

import (
	"math"
	"math/big"
)

func zeroAt(root *Expr) func(string, *Expr) *Expr {
	return func(_ string, u *Expr) *Expr {
		if root != nil && u.Equal(root) {
			return Zero
		}
		return nil
	}
}

// FromSides is a circular or hyperbolic function, given the sine and the cosine.
func FromSides(name string, sin, cos *Expr) *Expr {
	switch name[:3] {
	case "sin":
		return sin
	case "cos":
		return cos
	case "tan":
		return Div(sin, cos)
	case "cot":
		return Div(cos, sin)
	case "sec":
		return Inv(cos)
	}
	return Inv(sin)
}

// definedFromSides is FromSides for a value, where a pole is no division that the user wrote.
func definedFromSides(name string, sin, cos *Expr) *Expr {
	if sin.IsZero() && (name[:3] == "cot" || name[:3] == "csc") || cos.IsZero() && (name == "tan" || name == "sec") {
		panic(ErrUndefined)
	}
	return FromSides(name, sin, cos)
}

// cosine is that of a whole number of half degrees, or nil if it has no short form.
func cosine(halfDegrees int) *Expr {
	angle := (halfDegrees%720 + 720) % 720
	if angle = min(angle, 720-angle); angle > 180 {
		if mirrored := cosine(360 - angle); mirrored != nil {
			return Neg(mirrored)
		}
		return nil
	}
	root := func(n int) *Expr { return Sqrt(Int(n)) }
	switch side := Int(1 - 2*(angle/90)); angle {
	case 0:
		return One
	case 30, 150:
		return Div(Add(root(6), Mul(side, root(2))), Int(4))
	case 45, 135:
		return Div(Sqrt(Add(Two, Mul(side, root(2)))), Two)
	case 36, 108:
		return Div(Sqrt(Add(Int(10), Mul(Two, side, root(5)))), Int(4))
	case 72, 144:
		return Div(Add(root(5), Int(3-angle/36)), Int(4))
	case 60:
		return Div(root(3), Two)
	case 90:
		return Div(root(2), Two)
	case 120:
		return Half
	case 180:
		return Zero
	}
	return nil
}

func exactTrig(name string, u *Expr) *Expr {
	if u.Op == Function {
		return trigOfInverse(name, u)
	}
	turns, rest := Zero, u // u = turns π + rest
	for _, term := range u.Terms() {
		if count, unit := term.Coefficient(); unit == Pi {
			turns, rest = count, Sub(u, term)
		}
	}
	steps := Mul(turns, Int(360))
	if !steps.IsInteger() || turns.IsZero() && !rest.IsZero() {
		return nil
	}
	angle := int(new(big.Int).Mod(steps.Rat.Num(), big.NewInt(720)).Int64())
	switch {
	case rest.IsZero():
		sin, cos := cosine(180-angle), cosine(angle)
		if sin == nil || cos == nil {
			return nil
		}
		return definedFromSides(name, sin, cos)
	case angle%180 != 0:
		return nil
	}
	// A quarter turn makes each function its co-function.
	quarter := map[string]struct {
		name string
		sign int
	}{"sin": {"cos", 1}, "cos": {"sin", -1}, "tan": {"cot", -1}, "cot": {"tan", -1}, "sec": {"csc", -1}, "csc": {"sec", 1}}
	sign := 1
	for range angle / 180 {
		name, sign = quarter[name].name, sign*quarter[name].sign
	}
	return Mul(Int(sign), Call(name, rest))
}

func trigOfInverse(name string, angle *Expr) *Expr {
	v := angle.Arg()
	if angle.Is("acsc", "asec", "acot") {
		v = Inv(v)
	}
	switch angle.Name {
	case "asin", "acsc":
		return FromSides(name, v, Sqrt(Sub(One, Square(v))))
	case "acos", "asec":
		return FromSides(name, Sqrt(Sub(One, Square(v))), v)
	case "atan", "acot":
		hypotenuse := Sqrt(Add(One, Square(v)))
		return FromSides(name, Div(v, hypotenuse), Inv(hypotenuse))
	}
	return nil
}

// exactAngle guesses an inverse function's value from its decimals, and keeps it if the function gives the argument back.
func exactAngle(name string, u *Expr) *Expr {
	if !u.IsConstant() {
		return nil
	}
	steps := functions()[name].value(Evaluate(u, nil).Value) / math.Pi * 120
	if !(math.Abs(steps-math.Round(steps)) < 1e-6) {
		return nil
	}
	angle := Mul(Frac(int(math.Round(steps)), 120), Pi)
	return Attempt(func() *Expr {
		sin, cos := Call("sin", angle), Call("cos", angle)
		top, bottom := FromSides(name[1:], sin, cos), One
		if name == "atan" {
			top, bottom = sin, cos
		}
		if Expand(Sub(Square(top), Square(Mul(u, bottom)))).IsZero() {
			return angle
		}
		return nil
	})
}

func exactHyperbolic(name string, u *Expr) *Expr {
	switch _, rest := u.Coefficient(); {
	case u.IsZero():
		return definedFromSides(name, Zero, One)
	case rest.Is("ln"):
		up, down := Exp(u), Exp(Neg(u))
		return FromSides(name, Mul(Half, Sub(up, down)), Mul(Half, Add(up, down)))
	case u.Is("asinh"):
		return FromSides(name, u.Arg(), Sqrt(Add(Square(u.Arg()), One)))
	case u.Is("acosh"):
		return FromSides(name, Sqrt(Sub(Square(u.Arg()), One)), u.Arg())
	case u.Is("atanh"):
		cosh := Inv(Sqrt(Sub(One, Square(u.Arg()))))
		return FromSides(name, Mul(u.Arg(), cosh), cosh)
	}
	return nil
}

func exactLog(_ string, u *Expr) *Expr {
	switch base, exponent := u.AsPower(); {
	case u.IsZero():
		panic(ErrUndefined)
	case u.IsNegative():
		panic(ErrNotReal)
	case u.IsOne():
		return Zero
	case u == E:
		return One
	case u.Op == Power && IsNonNegative(base):
		return Mul(exponent, Ln(base))
	case u.Op != Number:
		return nil
	case u.Rat.Cmp(One.Rat) < 0:
		return Neg(Ln(Inv(u)))
	}
	times := 0 // ln 8 is 3 ln 2, so that it cancels with other logarithms of 2
	for _, prime := range append(Primes(u.Rat.Num(), surdLimit), Primes(u.Rat.Denom(), surdLimit)...) {
		times = GCD(times, prime.Times)
	}
	if times > 1 {
		return Mul(Int(times), Ln(Pow(u, Frac(1, times))))
	}
	return nil
}

func exactAbs(_ string, u *Expr) *Expr {
	if sign, known := Sign(u); known {
		return Mul(Int(sign), u)
	}
	switch {
	case u.Is("sgn"):
		return One
	case u.Op == Power && u.Args[1].Op == Number:
		return Pow(Abs(u.Args[0]), u.Args[1])
	case u.Op == Product:
		signed, rest := u.Split(func(factor *Expr) bool { _, known := Sign(factor); return known })
		if !signed.IsOne() {
			return Mul(Abs(signed), Abs(rest))
		}
	}
	return nil
}

func exactSign(_ string, u *Expr) *Expr {
	if sign, known := Sign(u); known {
		return Int(sign)
	}
	return nil
}

func exactFloor(_ string, u *Expr) *Expr {
	if u.Op == Number {
		return BigInt(Floor(u.Rat))
	}
	if at := Evaluate(u, nil); u.IsConstant() && math.Abs(at.Value) < 1<<30 && math.Floor(at.Value-8*at.Error) == math.Floor(at.Value+8*at.Error) {
		return Int(int(math.Floor(at.Value)))
	}
	return nil
}

func exactFactorial(_ string, u *Expr) *Expr {
	switch n, small := u.Small(); {
	case !u.IsInteger():
		return nil
	case u.IsNegative():
		panic(ErrUndefined)
	case !small || n > maxBits/10:
		panic(ErrTooLarge)
	default:
		return BigInt(new(big.Int).MulRange(1, int64(n)))
	}
}
