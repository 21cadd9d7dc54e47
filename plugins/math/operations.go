package math

import (
	"pipit/plugins/math/expr"
)

func (p *problem) evaluate() {
	p.Operation = "evaluate"
	p.say("value", p.written, p.answer(p.value))
}

func (p *problem) differentiate() {
	derivative := p.value
	for range p.order() {
		derivative = expr.Derive(derivative, p.x)
	}
	p.say("derivative", p.written, p.answer(derivative))
}
