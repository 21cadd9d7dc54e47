// Package vector is arithmetic on the encoder's vectors.
package vector

import "gonum.org/v1/gonum/blas/gonum"

// Dot multiplies two vectors, as far as the shorter goes. For vectors of unit length it is their cosine.
func Dot(a, b []float32) float32 {
	return gonum.Implementation{}.Sdot(min(len(a), len(b)), a, 1, b, 1)
}

// Normalize scales a vector to unit length in place, unless it is zero, and returns it.
func Normalize(v []float32) []float32 {
	if length := (gonum.Implementation{}).Snrm2(len(v), v, 1); length > 0 {
		gonum.Implementation{}.Sscal(len(v), 1/length, v, 1)
	}
	return v
}
