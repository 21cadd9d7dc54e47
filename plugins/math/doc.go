// Package math is the plugin that calculates, exactly where it can, and converts units.
//
// Its words are in services/language/en/maths.txt, and its units in units/en.txt.
//
// # Methods and their checks
//
//   - A derivative comes from the rules, in the shortest of several forms. Finite differences check it, in the complex
//     plane if the function is not real.
//   - An antiderivative comes from substitution, parts, partial fractions with Hermite's reduction, Bioche's rules, Abel's and
//     Euler's substitutions, Chebyshev's binomials, or erf, Ei, Si and Ci. Its derivative is checked at 32 or more points.
//     A denominator must split into linear and quadratic factors, binomials such as x³ + 2, quadratics in x² or symmetric quartics.
//   - A definite integral takes the antiderivative's limits between singular points, and quadrature checks it. Without an
//     antiderivative it is double-exponential quadrature, cut where a narrow peak could lie, and is marked as numeric.
//   - A limit comes from Gruntz's algorithm, and is checked by values on the way to the point.
//
// To fuzz the parser and the solver:
//
//	go test ./plugins/math -run xxx -fuzz Calculate -fuzzminimizetime 1x
package math
