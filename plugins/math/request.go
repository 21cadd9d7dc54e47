package math

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"

	"pipit/plugins/math/expr"
	"pipit/plugins/math/notation"
	"pipit/plugins/sdk"
	"pipit/services/language"
)

// maxOrder is the highest derivative.
const maxOrder = 1000

// What people write around an expression.
var (
	definition   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*(?:y|[fgh] ?\(([a-z])\))\s*=`) })
	differential = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:[\s*,]+|([\d)]))d ?([a-z]|theta|θ)[\s.?]*$`) })
	numerator    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(.*[\s\d)])?d([t-z])\s*(/|over\b)`) })
	leibniz      = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\s*d(?:\^?\d|[²³])?[yf]? ?/ ?d([a-z])(?:\^?(\d)|([²³]))?\s*(?:of\b)?`)
	})
	approach = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\s*\^?(?:([+⁺]|plus|from (?:the right|above))|([-⁻−]|minus|from (?:the left|below)))\s*$`)
	})
)

// read parses the expression, without any "d/dx" or "y =" before it, or its "dx".
func (p *problem) read() {
	text := p.Expression
	if p.Per != "" {
		text = "(" + text + ") / (" + p.Per + ")"
	}
	if p.Less != "" {
		text = "(" + text + ") - (" + p.Less + ")"
	}
	if p.Each != "" {
		text = "(" + text + ") * (" + p.Each + ")"
	}
	if strings.HasPrefix(strings.TrimSpace(text), "d") && p.Operation != "integrate" && p.Operation != "limit" {
		if found := leibniz().FindStringSubmatch(text); found != nil {
			text, p.Operation, p.Variable = text[len(found[0]):], "differentiate", found[1]
			p.Order = cmp.Or(found[2], map[string]string{"²": "2", "³": "3"}[found[3]], p.Order)
		}
	}
	if strings.Contains(text, "=") {
		if found := definition().FindStringSubmatch(text); found != nil {
			text, p.Variable = text[len(found[0]):], cmp.Or(p.Variable, found[1])
		}
	}
	if p.Operation == "integrate" && strings.Contains(text, "d") {
		if found := differential().FindStringSubmatch(text); found != nil {
			text, p.Variable = strings.TrimSuffix(text, found[0])+found[1], cmp.Or(p.Variable, found[2])
		} else if found := numerator().FindStringSubmatch(text); found != nil {
			text, p.Variable = cmp.Or(strings.TrimSpace(found[1]), "1")+" "+found[3]+text[len(found[0]):], cmp.Or(p.Variable, found[2])
		}
	}
	p.written = p.parse(text)
}

func (p *problem) parse(text string) *notation.Node {
	written, err := notation.Parse(text)
	if err != nil {
		p.refuse("unreadable", brief(text), brief(err.Error()))
	}
	return written
}

func (p *problem) refuse(key string, values ...any) { panic(refusal{p.call.Fail(key, values...)}) }

// variable is the one that was named, else the likeliest in the expression.
func (p *problem) variable() *expr.Expr {
	if strings.TrimSpace(p.Variable) != "" {
		x := p.parse(p.Variable).Value()
		if x.Op != expr.Symbol {
			p.refuse("not_variable", brief(p.Variable))
		}
		if typed := expr.Var(strings.TrimSpace(p.Variable)); p.value.Has(typed) {
			return typed // a capital
		}
		return x
	}
	symbols := p.value.Symbols()
	for _, name := range []string{"x", "t", "theta", "y", "z", "u"} {
		if slices.ContainsFunc(symbols, expr.Var(name).Equal) {
			return expr.Var(name)
		}
	}
	if len(symbols) > 0 {
		return symbols[len(symbols)-1]
	}
	return expr.Var("x")
}

func (p *problem) order() int {
	words := strings.Fields(strings.ToLower(p.Order))
	if len(words) == 0 {
		return 1
	}
	order, ok := language.English().ReadOrdinal(words)
	if !ok {
		order, ok = language.English().ReadHowOften(words)
	}
	if !ok {
		order, ok = p.parse(strings.TrimSuffix(p.Order, " times")).Value().Small()
	}
	if !ok || order < 1 || order > maxOrder {
		p.refuse("bad_order", maxOrder)
	}
	return order
}

// side is 1 for a limit from the right, -1 from the left, and else 0. It takes the mark off a point such as "0+".
func (p *problem) side() int {
	if found := approach().FindStringSubmatch(p.At); found != nil {
		if p.At = strings.TrimSuffix(p.At, found[0]); found[1] != "" {
			return 1
		}
		return -1
	}
	return map[string]int{"right": 1, "left": -1}[p.Side]
}

// complete asks for what the operation needs and lacks.
func complete(_ context.Context, call *sdk.Call, params calculateParams) (calculateParams, string, error) {
	missing := ""
	switch integrating := params.Operation == "integrate"; {
	case params.Operation == "limit" && params.At == "":
		if params.At = params.To; params.At == "" {
			missing = "at"
		}
	case integrating && params.From == "" && params.To != "":
		missing = "from"
	case integrating && params.To == "" && params.From != "":
		missing = "to"
	}
	if missing != "" {
		return params, "", &sdk.Question{Param: missing, Text: call.Say("ask_" + missing)}
	}
	return params, "", nil
}
