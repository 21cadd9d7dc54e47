package bench

import (
	"math"
	"strconv"
	"strings"
	"text/scanner"
)

// infix evaluates plain infix in floating point, so that answers are marked by code that the plugin does not share.
type infix struct {
	scanner.Scanner
	token rune
	names map[string]float64
}

// evaluateInfix is NaN for a text that it cannot read. Symbols other than the variable get fixed values.
func evaluateInfix(text, variable string, value float64) float64 {
	p := &infix{names: map[string]float64{"e": math.E, "pi": math.Pi, variable: value}}
	p.token = p.Init(strings.NewReader(text)).Scan()
	if result := p.sum(); p.token == scanner.EOF {
		return result
	}
	return math.NaN()
}

func (p *infix) take(token rune) bool {
	found := p.token == token
	if found {
		p.token = p.Scan()
	}
	return found
}

func (p *infix) sum() float64 {
	value := p.product()
	for p.token == '-' || p.take('+') {
		value += p.product()
	}
	return value
}

func (p *infix) product() float64 {
	for value := p.power(); ; {
		switch {
		case p.take('*'):
			value *= p.power()
		case p.take('/'):
			value /= p.power()
		default:
			return value
		}
	}
}

func (p *infix) power() float64 {
	if p.take('-') {
		return -p.power()
	}
	base := p.operand()
	if p.take('^') {
		return math.Pow(base, p.power())
	}
	return base
}

func (p *infix) operand() float64 {
	switch text := p.TokenText(); {
	case p.take('('):
		defer p.take(')')
		return p.sum()
	case p.take(scanner.Int) || p.take(scanner.Float):
		value, _ := strconv.ParseFloat(text, 64)
		return value
	case !p.take(scanner.Ident):
		return math.NaN()
	case p.token == '(':
		return applyNamed(text, p.operand())
	default:
		if value, ok := p.names[text]; ok {
			return value
		}
		return 0.7 + 3/float64(1+text[0]%32)
	}
}

func applyNamed(name string, u float64) float64 {
	if other, ok := map[string]string{"sec": "cos", "csc": "sin", "cot": "tan", "sech": "cosh", "csch": "sinh", "coth": "tanh"}[name]; ok {
		return 1 / applyNamed(other, u)
	}
	if other, ok := map[string]string{"asec": "acos", "acsc": "asin", "acot": "atan", "acoth": "atanh"}[name]; ok {
		return applyNamed(other, 1/u)
	}
	if f, ok := map[string]func(float64) float64{
		"sin": math.Sin, "cos": math.Cos, "tan": math.Tan, "asin": math.Asin, "acos": math.Acos, "atan": math.Atan,
		"sinh": math.Sinh, "cosh": math.Cosh, "tanh": math.Tanh, "asinh": math.Asinh, "acosh": math.Acosh, "atanh": math.Atanh,
		"ln": math.Log, "log": math.Log, "exp": math.Exp, "sqrt": math.Sqrt, "abs": math.Abs, "erf": math.Erf,
		"sign": func(u float64) float64 { return u / math.Abs(u) },
	}[name]; ok {
		return f(u)
	}
	return math.NaN()
}
