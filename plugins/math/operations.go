package math

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"pipit/plugins/math/algebra"
	"pipit/plugins/math/expr"
	"pipit/plugins/math/integral"
	"pipit/plugins/math/limit"
	"pipit/plugins/math/notation"
)

func (p *problem) evaluate() {
	p.Operation = "evaluate"
	if p.At != "" {
		point := p.parse(p.At)
		p.say("value_at", p.x, point, p.written, p.answer(algebra.Simplify(p.written.ValueAt(p.x, point.Value()))))
		return
	}
	if p.Whole != "" {
		whole := p.parse(p.Whole)
		percent := p.parse("100 * (" + p.written.Plain() + ") / (" + whole.Plain() + ")")
		p.say("percentage", p.written, p.decimalAnswer(percent.Value()), whole)
	} else {
		p.say("value", p.written, p.answer(algebra.Simplify(p.value)))
	}
	if p.written.HasBareAngle() {
		p.say("radians")
	}
	if typed := strings.ToLower(p.Expression); p.value.IsConstant() && strings.Contains(p.result.Read, "ln(") && strings.Contains(typed, "log") && !strings.Contains(typed, "natural") {
		p.say("natural")
	}
}

// checked is another form of the value, if the two agree.
func (p *problem) checked(form *expr.Expr) *expr.Expr {
	if !form.Equal(p.value) && !expr.Agree(p.value, form) {
		panic(expr.ErrUnsolved)
	}
	return form
}

func (p *problem) expand() { p.say("value", p.written, p.answer(p.checked(expr.Expand(p.value)))) }

// subject is the expression, with the variable named where there is a choice.
func (p *problem) subject() any {
	p.result.Variable = p.x.Name
	if slices.ContainsFunc(p.value.Symbols(), func(symbol *expr.Expr) bool { return !symbol.Equal(p.x) }) {
		return p.phrase("with_respect", p.written, p.x)
	}
	return p.written
}

func (p *problem) differentiate() {
	derivative, order, subject := p.value, p.order(), p.subject()
	for range order {
		derivative = derive(derivative, p.x)
	}
	if p.At != "" {
		point := p.parse(p.At)
		at := limit.Value{Finite: point.Value()}
		subject = p.phrase("at", subject, p.x, point)
		p.written.ValueAt(p.x, at.Finite) // it must have a value there
		if derivative = expr.Attempt(func() *expr.Expr { return derivative.Replace(p.x, at.Finite) }); derivative == nil || p.value.Calls("floor", "sgn") {
			p.refuse("no_derivative", brief(p.written.Text()))
		}
		derivative = algebra.Simplify(derivative)
	}
	switch order {
	case 1:
		p.say("derivative", subject, p.answer(derivative))
	case 2, 3:
		p.say("derivative_"+strconv.Itoa(order), subject, p.answer(derivative))
	default:
		p.say("derivative_n", order, subject, p.answer(derivative))
	}
}

// derive differentiates once, and checks that against finite differences. What it cannot check, it refuses.
func derive(f, x *expr.Expr) *expr.Expr {
	if !f.Has(x) {
		return expr.Zero
	}
	derivative := algebra.Simplify(expr.Derive(f, x))
	scale := expr.Inv(largestCoefficient(f)) // those of a high derivative would overflow
	scaled := func(e *expr.Expr) *expr.Expr {
		return e.MapTerms(func(term *expr.Expr) *expr.Expr { return expr.Mul(scale, term) })
	}
	varying := scaled(f.Varying(x)) // a large constant would drown the differences
	slope, same, different := scaled(derivative), 0, 0
	expr.Samples(varying, x, f.Symbols(), func(at expr.Point) bool {
		switch expr.Slope(varying, x, at).Against(expr.Evaluate(slope, at)) {
		case expr.Same:
			same++
		case expr.Different:
			different++
		}
		return same < 6
	})
	if different == 0 && (same > 0 || expr.SlopeAgreesOffTheLine(varying, slope, x)) {
		return derivative
	}
	if bare := expr.Derive(f, x); different == 0 && expr.SlopeAgreesOffTheLine(varying, scaled(bare), x) {
		return bare // simplifying takes real values for granted
	}
	panic(expr.ErrUnsolved)
}

func largestCoefficient(f *expr.Expr) *expr.Expr {
	largest := expr.One
	for _, term := range f.Terms() {
		if number, rest := term.Coefficient(); !rest.IsConstant() && expr.Compare(expr.Abs(number), largest) > 0 {
			largest = expr.Abs(number)
		}
	}
	return largest
}

// point reads a bound or the point of a limit.
func (p *problem) point(text string) (*notation.Node, limit.Value) {
	written := p.parse(text)
	if sign := written.Infinity(); sign != 0 {
		return written, limit.Value{Infinite: sign}
	}
	value := written.Value()
	if value.Has(p.x) {
		p.refuse("bad_bound", brief(written.Text()))
	}
	return written, limit.Value{Finite: value}
}

func (p *problem) integrate() {
	if p.From == "" {
		found := integral.Indefinite(p.value, p.x)
		p.say("antiderivative", p.subject(), p.show(notation.Write(found.Expr)))
		p.result.Latex += " + C"
		p.assume(found.Positive, found.NonZero, found.Steady())
		return
	}
	lower, from := p.point(p.From)
	upper, to := p.point(p.To)
	area := integral.Definite(p.value, p.x, from, to)
	switch {
	case area.Diverges:
		p.verdict("diverges")
		p.say("diverges", p.subject(), lower, upper)
	case area.Exact != nil:
		p.say("definite", p.subject(), lower, upper, p.answer(area.Exact))
	default:
		p.result.Exact, p.result.Decimal = false, rounded(area.Numeric)
		p.say("definite", p.subject(), lower, upper, p.phrase("numerically", p.show(notation.Decimal(p.result.Decimal))))
		p.result.Latex = `\approx ` + p.result.Latex
	}
	p.assume(area.Positive, nil, nil)
}

func (p *problem) verdict(key string) {
	said := p.call.Say(key + "_word")
	p.result.Verdict, p.result.Words, p.result.Latex = key, said, `\text{`+said+"}"
}

func (p *problem) assume(positive, nonZero, steady []*expr.Expr) {
	var all phrase
	for i, subjects := range [][]*expr.Expr{positive, nonZero, steady} {
		for _, e := range subjects {
			condition := p.phrase([]string{"positive", "nonzero", "steady"}[i], e)
			if p.result.Assuming = append(p.result.Assuming, condition.text); all.text != "" {
				condition = p.phrase("both", all, condition)
			}
			all = condition
		}
	}
	if all.text != "" {
		p.say("assuming", all)
	}
}

func writeLimit(v limit.Value) *notation.Node {
	if v.Finite == nil {
		return notation.Infinite(v.Infinite)
	}
	return notation.Write(v.Finite)
}

func (p *problem) limit() {
	side := p.side()
	written, point := p.point(p.At)
	p.result.Variable = p.x.Name
	approach, sides := p.phrase("approaches", p.x, written), []int{-1, 1}
	if side != 0 || point.Finite == nil {
		sides = []int{side}
	}
	var found []limit.Value
	for _, s := range sides {
		err := expr.Try(func() { found = append(found, limit.From(p.value, p.x, point, s)) })
		if errors.Is(err, expr.ErrNotReal) && side == 0 && len(sides) == 2 {
			side = -s // as with sqrt(x) at 0
		} else if err != nil {
			panic(err)
		}
	}
	if side != 0 && point.Finite != nil {
		approach = p.phrase(map[int]string{-1: "from_left", 1: "from_right"}[side], approach)
	}
	switch first, last := found[0], found[len(found)-1]; {
	case slices.Contains(found, limit.Value{}):
		p.verdict("no_limit")
		p.say("no_limit", p.written, approach)
	case len(found) == 2 && !first.Equal(last):
		p.verdict("no_limit")
		p.say("no_limit", p.written, approach)
		p.say("sides", writeLimit(first), writeLimit(last))
	case first.Finite == nil:
		p.say("limit", p.written, approach, p.show(writeLimit(first)))
	default:
		p.say("limit", p.written, approach, p.answer(first.Finite))
	}
	if len(found) < len(sides) {
		p.say("one_side")
	}
}
