package notation

import (
	"context"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"pipit/plugins/math/expr"
)

func random(r *rand.Rand, depth int) *expr.Expr {
	if depth == 0 {
		return []*expr.Expr{expr.Var("x"), expr.Var("x"), expr.Var("x"), expr.Var("a"), expr.Pi, expr.Int(r.IntN(9) - 3), expr.Frac(r.IntN(9)+1, r.IntN(5)+1)}[r.IntN(7)]
	}
	a, b := random(r, depth-1), random(r, r.IntN(depth))
	switch r.IntN(8) {
	case 0:
		return expr.Add(a, b)
	case 1:
		return expr.Sub(a, b)
	case 2:
		return expr.Mul(a, b)
	case 3:
		return expr.Div(a, b)
	case 4:
		return expr.Pow(a, expr.Frac(r.IntN(9)-3, r.IntN(3)+1))
	case 5:
		return expr.Pow([]*expr.Expr{expr.E, b}[r.IntN(2)], a)
	}
	names := strings.Fields("sin cos tan cot sec csc asin acos atan acot asec acsc sinh cosh tanh coth sech csch asinh acosh atanh ln abs erf Si Ci Ei")
	return expr.Call(names[r.IntN(len(names))], a)
}

func forRandom(check func(*expr.Expr)) {
	r := rand.New(rand.NewPCG(16, 1))
	for range 1500 {
		if e := expr.Attempt(func() *expr.Expr { return random(r, 1+r.IntN(4)) }); e != nil {
			check(e)
		}
	}
}

func TestPrintingThenParsingKeepsTheValue(t *testing.T) {
	forRandom(func(e *expr.Expr) {
		written := Write(e)
		for _, text := range []string{written.Plain(), written.Text(), written.Words()} {
			read, err := Parse(text)
			if err != nil {
				t.Errorf("%q: %v", text, err)
			} else if back := read.Value(); !back.Equal(e) && expr.Agree(e, e) && !expr.Agree(e, back) {
				t.Errorf("%s was written %q, and read as %s", written.Plain(), text, read.Plain())
			}
		}
	})
}

func TestDerivativesMatchFiniteDifferences(t *testing.T) {
	x, same := expr.Var("x"), 0
	forRandom(func(e *expr.Expr) {
		derivative := expr.Attempt(func() *expr.Expr { return expr.Derive(e, x) })
		expr.Samples(e, x, e.Symbols(), func(at expr.Point) bool {
			if derivative == nil {
				return false // a negative number to a varying power
			}
			verdict := expr.Slope(e, x, at).Against(expr.Evaluate(derivative, at))
			switch verdict {
			case expr.Different:
				t.Errorf("%s gave %s, which is wrong at %v", Write(e).Plain(), Write(derivative).Plain(), at)
			case expr.Same:
				same++
			}
			return verdict != expr.Different
		})
	})
	if same < 20_000 {
		t.Errorf("only %d points could be compared", same)
	}
}

func TestDeepNestingIsRefused(t *testing.T) {
	for _, opening := range []string{"(", "-", "sin ", "2^", "|"} {
		if _, err := Parse(strings.Repeat(opening, 1000) + "1"); err == nil || !strings.Contains(err.Error(), "nested") {
			t.Errorf("%q gave %v", opening, err)
		}
	}
	for _, ending := range []string{"!%", "+1%"} {
		if _, err := Parse("1" + strings.Repeat(ending, 1000)); err == nil || !strings.Contains(err.Error(), "nested") {
			t.Errorf("%q gave %v", ending, err)
		}
	}
}

func TestTheDeepestNestingIsWrittenOnce(t *testing.T) {
	for _, layer := range []string{"cbrt(_)", "log(_, 2)", "x^(_/2)", "-(_)*x", "(_+1%)", "binomial(_, 2)"} {
		text := "1"
		for range MaxDepth/2 - 1 {
			text = strings.Replace(layer, "_", text, 1)
		}
		read, err := Parse(text)
		if err != nil {
			t.Fatalf("%s: %v", layer, err)
		}
		if written := read.Plain() + read.Text() + read.Latex() + read.Words(); len(written) > 50*len(text) {
			t.Errorf("%s takes %d bytes", layer, len(written))
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"2x² + sin^-1 x", "log_2(1,024)%", "the sum of two thirds and a half all over |x|", "1e3 choose 2! mod 7", "fourth root of 1 1/2 million"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		read, err := Parse(text)
		if err != nil {
			return
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_ = expr.Run(ctx, func() {
			for _, n := range []*Node{read, Write(read.Value())} {
				if n.Text() == "" || n.Words() == "" || strings.Count(n.Latex(), "{") != strings.Count(n.Latex(), "}") {
					t.Errorf("%q was written as %q", text, n.Latex())
				}
			}
		})
	})
}
