package expr

import (
	"maps"
	"math"
	"math/big"
	"slices"
	"sync"
)

// The small whole numbers are most of those in use, so they are made once.
const smallest, largest = -64, 256

var smallIntegers = sync.OnceValue(func() []*Expr {
	all := make([]*Expr, largest-smallest+1)
	for i := range all {
		all[i] = newNumber(big.NewRat(int64(i+smallest), 1))
	}
	return all
})

// Int is a whole number.
func Int(n int) *Expr {
	if smallest <= n && n <= largest {
		return smallIntegers()[n-smallest]
	}
	return newNumber(new(big.Rat).SetInt64(int64(n)))
}

// Frac is a quotient of whole numbers.
func Frac(top, bottom int) *Expr {
	if bottom == 0 {
		panic(ErrDivision)
	}
	if top%bottom == 0 {
		return Int(top / bottom)
	}
	return newNumber(big.NewRat(int64(top), int64(bottom)))
}

// Rat is a number. It keeps r, which must not change afterwards.
func Rat(r *big.Rat) *Expr {
	if r.Num().BitLen() > maxBits || r.Denom().BitLen() > maxBits {
		panic(ErrTooLarge)
	}
	Poll()
	return newNumber(r)
}

// BigInt is a whole number of any size.
func BigInt(n *big.Int) *Expr { return Rat(new(big.Rat).SetInt(n)) }

func newNumber(r *big.Rat) *Expr {
	e := &Expr{Op: Number, Rat: r, size: 1}
	if top, bottom := r.Num(), r.Denom(); top.BitLen() <= 53 && bottom.BitLen() <= 53 {
		e.float = float64(top.Int64()) / float64(bottom.Int64())
	} else {
		e.float, _ = r.Float64()
	}
	e.hash = mix(3, math.Float64bits(e.float))
	return e
}

// IsZero tells whether it is the number 0.
func (e *Expr) IsZero() bool { return e.Op == Number && e.Rat.Sign() == 0 }

// IsOne tells whether it is the number 1.
func (e *Expr) IsOne() bool { return e.Op == Number && e.float == 1 && e.Rat.IsInt() }

// IsInteger tells whether it is a whole number.
func (e *Expr) IsInteger() bool { return e.Op == Number && e.Rat.IsInt() }

// IsNegative tells whether it is a number below zero.
func (e *Expr) IsNegative() bool { return e.Op == Number && e.Rat.Sign() < 0 }

// Ratio gives a number whose parts are below 2^15, so that products of two fit any int.
func (e *Expr) Ratio() (top, bottom int, ok bool) {
	if e.Op != Number || e.Rat.Num().BitLen() > 15 || e.Rat.Denom().BitLen() > 15 {
		return 0, 0, false
	}
	return int(e.Rat.Num().Int64()), int(e.Rat.Denom().Int64()), true
}

// Small gives a whole number below 2^15.
func (e *Expr) Small() (int, bool) {
	top, bottom, ok := e.Ratio()
	return top, ok && bottom == 1
}

func addNumbers(a, b *Expr) *Expr {
	switch {
	case a.IsZero():
		return b
	case b.IsZero():
		return a
	}
	p, q, smallA := a.Ratio()
	if r, s, smallB := b.Ratio(); smallA && smallB {
		return Frac(p*s+r*q, q*s)
	}
	return Rat(new(big.Rat).Add(a.Rat, b.Rat))
}

func mulNumbers(a, b *Expr) *Expr {
	switch {
	case a.IsOne():
		return b
	case b.IsOne():
		return a
	}
	p, q, smallA := a.Ratio()
	if r, s, smallB := b.Ratio(); smallA && smallB {
		return Frac(p*r, q*s)
	}
	return Rat(new(big.Rat).Mul(a.Rat, b.Rat))
}

// Floor is the greatest whole number that is not above r.
func Floor(r *big.Rat) *big.Int { return new(big.Int).Div(r.Num(), r.Denom()) }

// tooLong tells whether a power would have more than maxBits.
func tooLong(base *big.Rat, n *big.Int) bool {
	larger := new(big.Float).SetInt(slices.MaxFunc([]*big.Int{base.Num(), base.Denom()}, (*big.Int).CmpAbs))
	bits := larger.MantExp(larger)
	mantissa, _ := larger.Float64()
	times, _ := n.Float64()
	return (float64(bits)+math.Log2(math.Abs(mantissa)))*math.Abs(times) > maxBits
}

// wholePower raises a number other than zero.
func wholePower(base *big.Rat, n *big.Int) *Expr {
	if base.Num().CmpAbs(base.Denom()) == 0 {
		n = big.NewInt(int64(n.Bit(0)))
	}
	if tooLong(base, n) {
		panic(ErrTooLarge)
	}
	times := new(big.Int).Abs(n)
	top, bottom := new(big.Int).Exp(base.Num(), times, nil), new(big.Int).Exp(base.Denom(), times, nil)
	if n.Sign() < 0 {
		top, bottom = bottom, top
	}
	return Rat(new(big.Rat).SetFrac(top, bottom))
}

// PrimePower is one factor of a whole number.
type PrimePower struct {
	Base  *big.Int
	Times int
}

// Primes factors n > 0 by trial division up to limit. The last base may be composite if it is above limit².
func Primes(n *big.Int, limit int64) []PrimePower {
	var found []PrimePower
	rest := new(big.Int).Set(n)
	divisor, quotient, remainder := new(big.Int), new(big.Int), new(big.Int)
	for p := int64(2); p <= limit && (!rest.IsInt64() || p*p <= rest.Int64()); p += 1 + p%2 {
		Poll()
		if rest.IsInt64() && rest.Int64()%p != 0 {
			continue
		}
		times := 0
		for divisor.SetInt64(p); ; times++ {
			if quotient.QuoRem(rest, divisor, remainder); remainder.Sign() != 0 {
				break
			}
			rest.Set(quotient)
		}
		if times > 0 {
			found = append(found, PrimePower{big.NewInt(p), times})
		}
	}
	if rest.BitLen() <= 1 {
		return found
	}
	last := PrimePower{rest, 1}
	for _, k := range []int{2, 2, 3, 5} {
		if root, exact := wholeRoot(last.Base, k); exact {
			last = PrimePower{root, last.Times * k}
		}
	}
	return append(found, last)
}

func wholeRoot(n *big.Int, k int) (root *big.Int, exact bool) {
	if k == 2 {
		root = new(big.Int).Sqrt(n)
	} else {
		value, _ := n.Float64()
		root = big.NewInt(int64(min(math.Round(math.Pow(value, 1/float64(k))), 1<<53)))
	}
	return root, new(big.Int).Exp(root, big.NewInt(int64(k)), nil).Cmp(n) == 0
}

// surdLimit is how far the numbers under a root are factored.
const surdLimit = 2000

// surds multiplies rational powers of positive numbers. What remains under the roots is
// whole, with one root for each exponent between 0 and 1: sqrt(8/3) is 2/3 sqrt(6).
func surds(powers [][2]*Expr) (coefficient *Expr, roots []*Expr) {
	type share struct {
		base     *big.Int
		exponent *Expr
	}
	shares := map[string]share{}
	for _, power := range powers {
		for i, part := range []*big.Int{power[0].Rat.Num(), power[0].Rat.Denom()} {
			for _, prime := range Primes(part, surdLimit) {
				exponent := mulNumbers(power[1], Int(prime.Times*(1-2*i)))
				key := string(prime.Base.Bytes())
				if earlier, ok := shares[key]; ok {
					exponent = addNumbers(exponent, earlier.exponent)
				}
				shares[key] = share{prime.Base, exponent}
			}
		}
	}
	coefficient = One
	var grouped []share
	for _, key := range slices.Sorted(maps.Keys(shares)) {
		s := shares[key]
		whole := Floor(s.exponent.Rat)
		coefficient = mulNumbers(coefficient, wholePower(new(big.Rat).SetInt(s.base), whole))
		s.exponent = addNumbers(s.exponent, BigInt(whole.Neg(whole)))
		if at := slices.IndexFunc(grouped, func(g share) bool { return g.exponent.Equal(s.exponent) }); at >= 0 {
			grouped[at].base = new(big.Int).Mul(grouped[at].base, s.base)
		} else if !s.exponent.IsZero() {
			grouped = append(grouped, s)
		}
	}
	for _, g := range grouped {
		roots = append(roots, node(Power, "", BigInt(g.base), g.exponent))
	}
	return coefficient, roots
}

// GCD is the greatest common divisor.
func GCD(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return max(a, -a)
}

// LCM is the least common multiple of two positive numbers.
func LCM(a, b int) int { return a / GCD(a, b) * b }

// RatGCD is the largest number of which both are whole multiples.
func RatGCD(a, b *big.Rat) *big.Rat {
	shared := new(big.Int).GCD(nil, nil, a.Denom(), b.Denom())
	bottom := new(big.Int).Mul(shared.Quo(a.Denom(), shared), b.Denom())
	return new(big.Rat).SetFrac(new(big.Int).GCD(nil, nil, a.Num(), b.Num()), bottom)
}
