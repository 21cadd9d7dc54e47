package expr

import (
	"math"
	"math/cmplx"
)

const eulerGamma = 0.57721566490153286

// entireSeries is the sum of z^k/(k k!) from k = 1, which the three integral functions share.
func entireSeries(z complex128) complex128 {
	var sum complex128
	term := complex(1, 0)
	for k := 1.0; k < 2000; k++ {
		term *= z / complex(k, 0)
		sum += term / complex(k, 0)
		if cmplx.Abs(term) <= 1e-18*cmplx.Abs(sum) {
			break
		}
	}
	return sum
}

// tailIntegral is E₁(z) by its continued fraction, for where the series would cancel.
func tailIntegral(z complex128) complex128 {
	var tail complex128
	for k := 150.0; k > 0; k-- {
		tail = complex(k*k, 0) / (z + complex(2*k+1, 0) - tail)
	}
	return cmplx.Exp(-z) / (z + 1 - tail)
}

func exponentialIntegral(x float64) float64 {
	if x < -2 {
		return -real(tailIntegral(complex(-x, 0)))
	}
	return eulerGamma + math.Log(math.Abs(x)) + real(entireSeries(complex(x, 0)))
}

func sineIntegral(x float64) float64 {
	if math.Abs(x) > 2 {
		return signum(x) * (math.Pi/2 + imag(tailIntegral(complex(0, math.Abs(x)))))
	}
	return imag(entireSeries(complex(0, x)))
}

func cosineIntegral(x float64) float64 {
	if x > 2 {
		return -real(tailIntegral(complex(0, x)))
	}
	return eulerGamma + math.Log(x) + real(entireSeries(complex(0, x)))
}
