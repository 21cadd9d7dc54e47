package algebra

import (
	"math/big"
	"slices"

	"pipit/plugins/math/expr"
)

// The most indeterminates and terms of one polynomial.
const (
	maxKernels = 12
	maxTerms   = 4000
)

type monomial [maxKernels]int16

type term struct {
	powers monomial
	count  *big.Int
}

// sparse is a polynomial over the integers in several indeterminates, highest term first.
type sparse []term

func whole(n *big.Int) sparse {
	if n.Sign() == 0 {
		return nil
	}
	return sparse{{count: n}}
}

func one() sparse { return whole(big.NewInt(1)) }

func (p sparse) isWhole() bool { return len(p) == 0 || p[0].powers == monomial{} }

// collect sorts terms and joins like ones.
func collect(terms sparse) sparse {
	expr.Poll()
	slices.SortFunc(terms, func(a, b term) int { return slices.Compare(b.powers[:], a.powers[:]) })
	joined := terms[:0]
	for _, t := range terms {
		if last := len(joined) - 1; last >= 0 && joined[last].powers == t.powers {
			joined[last].count = new(big.Int).Add(joined[last].count, t.count)
		} else {
			joined = append(joined, t)
		}
	}
	return slices.DeleteFunc(joined, func(t term) bool { return t.count.Sign() == 0 })
}

func (p sparse) plus(q sparse) sparse { return collect(slices.Concat(p, q)) }

func (p sparse) minus(q sparse) sparse { return p.plus(q.times(whole(big.NewInt(-1)))) }

func (p sparse) times(q sparse) sparse {
	if len(p)*len(q) > 10*maxTerms {
		panic(expr.ErrTooLarge)
	}
	terms := make(sparse, 0, len(p)*len(q))
	for _, a := range p {
		for _, b := range q {
			for i := range b.powers {
				if b.powers[i] += a.powers[i]; b.powers[i] > maxTerms {
					panic(expr.ErrTooLarge)
				}
			}
			terms = append(terms, term{b.powers, new(big.Int).Mul(a.count, b.count)})
		}
	}
	return collect(terms)
}

func (p sparse) power(n int) sparse {
	result := one()
	for range n {
		result = result.times(p)
	}
	return result
}

// over divides, if that leaves no remainder.
func (p sparse) over(q sparse) (quotient sparse, exact bool) {
	for len(p) > 0 {
		lead, remainder := term{p[0].powers, new(big.Int)}, new(big.Int)
		for i := range lead.powers {
			if lead.powers[i] -= q[0].powers[i]; lead.powers[i] < 0 {
				return nil, false
			}
		}
		if lead.count.QuoRem(p[0].count, q[0].count, remainder); remainder.Sign() != 0 {
			return nil, false
		}
		if quotient = append(quotient, lead); len(q) == 1 {
			p = p[1:]
		} else {
			p = p.minus(q.times(sparse{lead}))
		}
	}
	return quotient, true
}

func (p sparse) without(factor sparse) sparse {
	quotient, _ := p.over(factor)
	return quotient
}

// mapped changes each term.
func (p sparse) mapped(change func(t *term)) sparse {
	terms := slices.Clone(p)
	for i := range terms {
		change(&terms[i])
	}
	return collect(terms)
}

// in gives the coefficients of the powers of one indeterminate.
func (p sparse) in(v int) []sparse {
	var coefficients []sparse
	for _, t := range p {
		k := int(t.powers[v])
		for len(coefficients) <= k {
			coefficients = append(coefficients, nil)
		}
		t.powers[v] = 0
		coefficients[k] = append(coefficients[k], t)
	}
	return coefficients
}

func (p sparse) indeterminates() (used []int) {
	for v := range maxKernels {
		if slices.ContainsFunc(p, func(t term) bool { return t.powers[v] > 0 }) {
			used = append(used, v)
		}
	}
	return used
}

// common is the largest term that divides all.
func (p sparse) common() sparse {
	shared := term{p[0].powers, new(big.Int)}
	for _, t := range p {
		shared.count.GCD(nil, nil, shared.count, t.count)
		for i := range t.powers {
			shared.powers[i] = min(shared.powers[i], t.powers[i])
		}
	}
	return sparse{shared}
}

// gcd evaluates an indeterminate at a large integer and reads the divisor back from the digits
// (Char, Geddes and Gonnet). What it returns always divides both.
func gcd(p, q sparse) sparse {
	if len(p) == 0 || len(q) == 0 {
		return slices.Concat(p, q)
	}
	shared := slices.Concat(p, q).common()
	if len(p) == 1 || len(q) == 1 {
		return shared
	}
	p, q = p.without(p.common()), q.without(q.common())
	v, bits := p.indeterminates()[0], 0
	for _, t := range slices.Concat(p, q) {
		bits = max(bits, t.count.BitLen())
	}
	if bits*int(max(p[0].powers[v], q[0].powers[v])) > 200_000 {
		panic(expr.ErrTooLarge)
	}
	for try := range 5 {
		point := new(big.Int).Lsh(big.NewInt(int64(37+10*try)), uint(bits+4*try))
		point.Add(point, big.NewInt(1))
		at := func(t *term) {
			scale := new(big.Int).Exp(point, big.NewInt(int64(t.powers[v])), nil)
			t.count, t.powers[v] = scale.Mul(scale, t.count), 0
		}
		candidate := fromDigits(gcd(p.mapped(at), q.mapped(at)), point, v)
		if len(candidate) == 0 {
			continue
		}
		candidate = candidate.without(candidate.common())
		if _, exact := p.over(candidate); exact {
			if _, exact := q.over(candidate); exact {
				return candidate.times(shared).times(whole(big.NewInt(int64(candidate[0].count.Sign()))))
			}
		}
	}
	return shared
}

func fromDigits(p sparse, base *big.Int, v int) (terms sparse) {
	half := new(big.Int).Rsh(base, 1)
	for _, t := range p {
		for rest := new(big.Int).Set(t.count); rest.Sign() != 0; t.powers[v]++ {
			digit := new(big.Int)
			rest.DivMod(rest.Add(rest, half), base, digit)
			terms = append(terms, term{t.powers, digit.Sub(digit, half)})
		}
	}
	return collect(terms)
}
