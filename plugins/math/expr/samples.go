package expr

import "math"

// enoughReal is how many of the usual points must give a value, or else more are sought.
const enoughReal = 4

// Samples calls visit at points where x runs over both signs and several sizes, and the
// other symbols are positive and in changing order. It stops when visit returns false.
// If f has a value at few of these, as sqrt(x - 1000) has, it goes on to points where it has.
func Samples(f, x *Expr, others []*Expr, visit func(Point) bool) {
	at, valued := Point{}, 0
	sizes := [...]float64{0.4371, 1.2893, 2.3719, 0.1327, 0.8713, 3.6173, 1.8271, 5.3119, 0.6529, 8.7931, 0.0317, 14.219, 4.4617, 2.8913, 37.73, 131.9}
	for i := range len(sizes) * min(max(len(others), 1), 3) {
		for _, sign := range [...]float64{1, -1} {
			for j, other := range others {
				_, part := math.Modf(float64(i+1)*math.Sqrt(float64(j*j+j)+2.3) + float64(j*j)*0.3719 + sign*0.2113 + 1)
				at[other.Name] = 0.3 + 3.4*part
			}
			at[x.Name] = sign * sizes[i%len(sizes)]
			if valued < enoughReal && Evaluate(f, at).Finite() {
				valued++
			}
			if Poll(); !visit(at) {
				return
			}
		}
	}
	if valued >= enoughReal {
		return
	}
	far := farValues(f)
	for _, moved := range append([]*Expr{x}, others...) {
		for i, value := range far {
			for j, symbol := range append([]*Expr{x}, others...) {
				at[symbol.Name] = sizes[(i+j)%4]
			}
			if at[moved.Name] = value; value < 0 && moved != x {
				continue
			}
			if Poll(); Evaluate(f, at).Finite() && !visit(at) {
				return
			}
		}
	}
}

// farValues are of every size, and beside the numbers in f, since those are where its domain is likely to begin.
func farValues(f *Expr) (values []float64) {
	for size := 1.37e-6; size < 1e9; size *= 3.71 {
		values = append(values, size, -size)
	}
	numbers := f.Find(func(part *Expr) bool { return part.Op == Number })
	for _, number := range numbers[:min(len(numbers), 16)] {
		for _, centre := range []float64{number.float, 1 / number.float} {
			for _, value := range []float64{centre - 0.4371, centre - 0.0317, centre + 0.1327, centre + 0.6529, centre * 0.8713, centre * 1.2893} {
				values = append(values, value, -value)
			}
		}
	}
	return values
}
