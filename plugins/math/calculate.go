package math

import (
	"cmp"
	"context"
	"errors"
	"time"

	"pipit/plugins/math/expr"
	"pipit/plugins/math/notation"
	"pipit/plugins/sdk"
)

// timeLimit is how long a problem is worked on before it is given up.
const timeLimit = 5 * time.Second

type calculateParams struct {
	Operation  string `json:"operation,omitempty" choices:"evaluate differentiate integrate limit simplify expand factor"`
	Expression string `json:"expression" slot:"expression"`
	Variable   string `json:"variable,omitempty" slot:"expression" jsonschema:"a letter; x, or the only one, if left out"`
	From       string `json:"from,omitempty" slot:"expression" jsonschema:"the lower bound of an integral"`
	To         string `json:"to,omitempty" slot:"expression" jsonschema:"the upper bound of an integral"`
	At         string `json:"at,omitempty" slot:"expression" jsonschema:"the point of a limit, or at which to evaluate"`
	Side       string `json:"side,omitempty" choices:"left right" jsonschema:"of a one-sided limit"`
	Order      string `json:"order,omitempty" slot:"expression" jsonschema:"of a derivative: 2 or second"`
	Each       string `json:"each,omitempty" slot:"expression" jsonschema:"a price or a count to multiply the expression by"`
	Per        string `json:"per,omitempty" slot:"expression" jsonschema:"a price or a count to divide it by"`
	Less       string `json:"less,omitempty" slot:"expression" jsonschema:"a cost to take from it"`
	Things     string `json:"things,omitempty" jsonschema:"what is counted, which changes nothing"`
	Whole      string `json:"whole,omitempty" slot:"expression" jsonschema:"to give the expression as a percentage of this"`
}

// result is the answer in every form.
type result struct {
	Plain   string `json:"plain"` // infix with * and ^; empty where there is no value
	Latex   string `json:"latex"`
	Words   string `json:"words"`
	Decimal string `json:"decimal,omitempty"`
	Exact   bool   `json:"exact"`
	// Verdict says why there is no value: "diverges" or "no_limit".
	Verdict  string   `json:"verdict,omitempty"`
	Assuming []string `json:"assuming,omitempty"`

	Read      string `json:"read"` // the expression as it was understood
	ReadLatex string `json:"read_latex"`
	Variable  string `json:"variable,omitempty"`
	// Spoken is the whole reply in words.
	Spoken string  `json:"spoken"`
	Micros float64 `json:"micros"` // spent in the plugin
}

// problem is one request being worked on. Its methods panic with an expr.Error or a refusal.
type problem struct {
	calculateParams
	call    *sdk.Call
	written *notation.Node
	value   *expr.Expr
	x       *expr.Expr
	result  result
	reply   string
}

// refusal carries an error for the user out of the work.
type refusal struct{ error }

func calculate(ctx context.Context, call *sdk.Call, params calculateParams) (outcome sdk.Outcome, err error) {
	started := time.Now()
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	defer func() {
		switch failure := recover().(type) {
		case nil:
		case refusal:
			err = failure.error
		default:
			panic(failure)
		}
	}()
	p := &problem{calculateParams: params, call: call}
	p.read()
	if failure, failed := errors.AsType[expr.Error](expr.Run(ctx, p.solve)); failed {
		return outcome, call.Fail(string(failure), brief(p.written.Text()))
	}
	p.result.Micros = float64(time.Since(started).Microseconds())
	return sdk.Outcome{Reply: p.reply, Result: p.result}, nil
}

func (p *problem) solve() {
	p.value = p.written.Value()
	p.x = p.variable()
	p.result.Read, p.result.ReadLatex, p.result.Exact = p.written.Plain(), p.written.Latex(), true
	map[string]func(){
		"evaluate": p.evaluate, "simplify": p.evaluate, "expand": p.expand, "factor": p.factor,
		"differentiate": p.differentiate, "integrate": p.integrate, "limit": p.limit,
	}[cmp.Or(p.Operation, "evaluate")]()
}
