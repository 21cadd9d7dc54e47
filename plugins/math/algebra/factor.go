package algebra

import (
	"math"
	"math/big"
	"math/cmplx"
	"slices"

	"pipit/plugins/math/expr"
)

// maxSplitDegree is the highest degree whose roots are searched for factors.
const maxSplitDegree = 32

// split lists factors whose product is p, with repeats.
func split(p sparse) []sparse {
	if len(p) == 1 {
		return []sparse{p}
	}
	factor := p.common()
	if p[0].count.Sign() < 0 {
		factor = sparse(nil).minus(factor)
	}
	if factor.isWhole() && factor[0].count.Cmp(big.NewInt(1)) == 0 {
		if factor = properFactor(p); factor == nil {
			return []sparse{p}
		}
	}
	return append(split(factor), split(p.without(factor))...)
}

func properFactor(p sparse) sparse {
	used := p.indeterminates()
	for _, v := range used {
		if len(used) > 1 {
			var content sparse
			for _, coefficient := range p.in(v) {
				content = gcd(content, coefficient)
			}
			if !content.isWhole() {
				return content
			}
		}
		slope := p.mapped(func(t *term) {
			t.count = new(big.Int).Mul(t.count, big.NewInt(int64(t.powers[v])))
			t.powers[v]--
		})
		if repeated := gcd(p, slope); !repeated.isWhole() {
			return repeated
		}
	}
	if len(used) == 1 {
		return factorByRoots(p, used[0])
	}
	degree := func(t term) (sum int16) {
		for _, power := range t.powers {
			sum += power
		}
		return sum
	}
	if last := used[len(used)-1]; !slices.ContainsFunc(p, func(t term) bool { return degree(t) != degree(p[0]) }) {
		factor := properFactor(p.mapped(func(t *term) { t.powers[last] = 0 })) // homogeneous: one indeterminate is spare
		var highest int16
		for _, t := range factor {
			highest = max(highest, degree(t))
		}
		return factor.mapped(func(t *term) { t.powers[last] = highest - degree(*t) })
	}
	return nil
}

// factorByRoots multiplies out sets of approximate roots until one rounds to a divisor.
func factorByRoots(p sparse, v int) sparse {
	degree := int(p[0].powers[v])
	if degree < 2 || degree > maxSplitDegree {
		return nil
	}
	coefficients := make([]float64, degree+1)
	for _, t := range p {
		coefficients[t.powers[v]], _ = t.count.Float64()
	}
	roots, tries := complexRoots(coefficients), 0
	var search func(from, left int, product []complex128) sparse
	search = func(from, left int, product []complex128) (found sparse) {
		if tries++; left > 0 {
			for i := from; i < degree && found == nil && tries < 100_000; i++ {
				next := append([]complex128{0}, product...)
				for k, c := range product {
					next[k] -= c * roots[i]
				}
				found = search(i+1, left-1, next)
			}
			return found
		}
		for k, c := range slices.Backward(product) {
			nearest := math.Round(real(c))
			if !(cmplx.Abs(c-complex(nearest, 0)) < 0.01 && math.Abs(nearest) < 1e15) {
				return nil
			}
			found = append(found, term{count: big.NewInt(int64(nearest))})
			found[len(found)-1].powers[v] = int16(k)
		}
		found = collect(found)
		found = found.without(found.common())
		if _, exact := p.over(found); !exact || found.isWhole() {
			return nil
		}
		return found
	}
	for size := 1; size <= degree/2; size++ {
		if found := search(0, size, []complex128{complex(coefficients[degree], 0)}); found != nil {
			return found
		}
	}
	return nil
}

// complexRoots is the Durand-Kerner iteration.
func complexRoots(coefficients []float64) []complex128 {
	n := len(coefficients) - 1
	roots := make([]complex128, n)
	for i := range roots {
		roots[i] = cmplx.Rect(1.1*math.Pow(math.Abs(coefficients[0]/coefficients[n]), 1/float64(n)), 0.4+2*math.Pi*float64(i)/float64(n))
	}
	for round, moved := 0, 1.0; round < 300 && moved > 1e-13; round++ {
		expr.Poll()
		moved = 0
		for i, z := range roots {
			value, others := complex128(0), complex(coefficients[n], 0)
			for _, c := range slices.Backward(coefficients) {
				value = value*z + complex(c, 0)
			}
			for j, other := range roots {
				if j != i {
					others *= z - other
				}
			}
			roots[i] -= value / others
			moved = max(moved, cmplx.Abs(value/others/z))
		}
	}
	return roots
}
