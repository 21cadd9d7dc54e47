package math

import (
	"strconv"
	"strings"

	"pipit/plugins/math/algebra"
	"pipit/plugins/math/expr"
	"pipit/plugins/math/notation"
)

// A whole number of up to factoredBits is tried by the divisors up to largestDivisor.
const (
	factoredBits   = 256
	largestDivisor = 1 << 22
)

const errUnsplit expr.Error = "unsplit"

func (p *problem) factor() {
	if p.value.IsInteger() && p.value.Rat.Num().BitLen() > 1 {
		p.factorNumber()
		return
	}
	number, rest := upright(algebra.Factor(p.value))
	p.checked(expr.Mul(number, rest))
	if factors := p.show(notation.Write(expr.Factored(number, rest))); rest.IsOne() || rest.Op == expr.Sum && expr.Abs(number).IsOne() {
		p.say("unfactored", p.written)
	} else {
		p.say("factored", p.written, factors)
	}
}

// upright turns each factor so that the first letter's highest power is positive: x - y, and not y - x.
func upright(number, rest *expr.Expr) (sign, factors *expr.Expr) {
	factors = expr.One
	for _, factor := range rest.Factors() {
		if base, exponent := factor.AsPower(); base.Op == expr.Sum && !base.IsConstant() && exponent.IsInteger() {
			if p := algebra.PolyOf(base, base.Symbols()[0]); len(p) > 0 && expr.LooksNegative(p[len(p)-1]) {
				number, factor = expr.Mul(number, expr.Pow(expr.MinusOne, exponent)), expr.Pow(expr.Neg(base), exponent)
			}
		}
		factors = expr.Mul(factors, factor)
	}
	return number, factors
}

func (p *problem) factorNumber() {
	size := expr.Abs(p.value).Rat.Num()
	if size.BitLen() > factoredBits {
		panic(errUnsplit)
	}
	var powers []string
	if p.value.IsNegative() {
		powers = []string{"-1"}
	}
	for _, prime := range expr.Primes(size, largestDivisor) {
		if !prime.Base.ProbablyPrime(20) {
			panic(errUnsplit)
		}
		powers = append(powers, strings.TrimSuffix(prime.Base.String()+"^"+strconv.Itoa(prime.Times), "^1"))
	}
	if primes := p.show(p.parse(strings.Join(powers, "*"))); p.result.Plain == size.String() {
		p.say("prime", p.written)
	} else {
		p.say("factored", p.written, primes)
	}
}
