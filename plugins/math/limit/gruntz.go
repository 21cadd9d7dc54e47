package limit

import (
	"errors"
	"slices"

	"pipit/plugins/math/algebra"
	. "pipit/plugins/math/expr" //nolint:staticcheck // formulas read as formulas
)

// maxDepth bounds the recursion.
const maxDepth = 60

// growing is the variable, which tends to infinity.
type growing struct {
	*Expr
	depth int
}

// atInfinity is Gruntz's algorithm: expand in the fastest-varying part, and look at the first term.
func atInfinity(e *Expr, x *growing) Value {
	if !e.Has(x.Expr) {
		return Value{Finite: e}
	} else if e.Equal(x.Expr) {
		return Value{Infinite: 1}
	}
	switch lead := leading(e, x, true); {
	case lead.power > gap:
		if lead.count.Any(func(part *Expr) bool { return isWave(part) && !algebra.IsRational(lead.count, part, true) }) {
			panic(ErrUnsolved) // it may divide by something that keeps passing through zero
		}
		return Value{Finite: Zero}
	case lead.power < -gap:
		return Value{Infinite: sign(lead.count, x)}
	default:
		return atInfinity(lead.count, x)
	}
}

// sign is that of e for all large x.
func sign(e *Expr, x *growing) int {
	if s, known := Sign(e); known {
		return s
	} else if !e.Has(x.Expr) {
		panic(ErrUnsolved)
	}
	return sign(leading(e, x, false).count, x)
}

// fastest lists the parts of e that vary most rapidly: x itself, or exponentials.
func fastest(e *Expr, x *growing) (parts []*Expr) {
	if e.Equal(x.Expr) {
		return []*Expr{x.Expr}
	} else if !e.Has(x.Expr) {
		return nil
	}
	if base, exponent := e.AsPower(); base == E && atInfinity(exponent, x).Infinite != 0 {
		parts = []*Expr{e}
	}
	for _, arg := range e.Args {
		others := fastest(arg, x)
		if len(parts) == 0 || len(others) == 0 || slices.ContainsFunc(others, parts[0].Equal) {
			parts = append(parts, others...)
		} else if outgrows(parts[0], others[0], x) {
			continue
		} else if outgrows(others[0], parts[0], x) {
			parts = others
		} else if ratio := atInfinity(Div(Ln(others[0]), Ln(parts[0])), x); ratio.Infinite != 0 {
			parts = others
		} else if !ratio.Finite.IsZero() {
			parts = append(parts, others...)
		}
	}
	return parts
}

// outgrows is the comparison that ends the recursion: an exponential of a rational function beats x.
func outgrows(a, b *Expr, x *growing) bool {
	return b.Equal(x.Expr) && a.Op == Power && algebra.IsRational(a.Args[1], x.Expr, false)
}

// leading is the first term of the expansion. With vanishing set, it is enough to know that it tends to zero.
func leading(e *Expr, x *growing, vanishing bool) term {
	x.depth++
	defer func() { x.depth-- }()
	if x.depth > maxDepth {
		panic(ErrUnsolved)
	}
	parts := fastest(e, x)
	for range 8 {
		if slices.ContainsFunc(parts, x.Equal) {
			e = e.Replace(x.Expr, Exp(x.Expr))
			parts = fastest(e, x)
		}
	}
	if len(parts) == 0 {
		return term{e, Zero, 0}
	}
	p := expansion{w: PositiveVar("#w"), x: x, lnW: Ln(slices.MinFunc(parts, func(a, b *Expr) int { return a.Size() - b.Size() }))}
	p.lnW = Mul(Int(-sign(p.lnW, x)), p.lnW)
	var rewrite func(*Expr) *Expr
	rewrite = func(part *Expr) *Expr {
		if !slices.ContainsFunc(parts, part.Equal) {
			return part.Map(rewrite)
		}
		power := atInfinity(Div(Ln(part), p.lnW), x).Finite
		if power == nil {
			panic(ErrUnsolved)
		}
		return Mul(Exp(Expand(Sub(rewrite(Ln(part)), Mul(power, p.lnW)))), Pow(p.w, power))
	}
	e = rewrite(e)
	for p.length = 2; p.length <= 16; p.length *= 2 {
		var s series
		if err := Try(func() { s = p.of(e) }); errors.Is(err, errCancelled) {
			continue
		} else if err != nil {
			panic(err)
		}
		if len(s.terms) > 0 {
			return s.terms[0]
		} else if vanishing && s.order > gap && p.length > 2 {
			return term{Zero, One, 1}
		}
	}
	panic(ErrUnsolved)
}
