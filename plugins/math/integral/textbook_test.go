package integral

import (
	"context"
	"os"
	"strings"
	"testing"
	"time"

	"pipit/plugins/math/expr"
	"pipit/plugins/math/notation"
)

// solves integrates, and checks the answer by finite differences, which Indefinite does not use.
func solves(t *testing.T, integrand, variable string) bool {
	t.Helper()
	written, err := notation.Parse(integrand)
	if err != nil {
		t.Fatalf("%s: %v", integrand, err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	err = expr.Run(ctx, func() {
		f, x := written.Value(), expr.Var(variable)
		answer := Indefinite(f, x)
		expr.Samples(f, x, f.Symbols(), func(at expr.Point) bool {
			for _, condition := range answer.Positive {
				if !(expr.Evaluate(condition, at).Value > 0) {
					return true
				}
			}
			if expr.Evaluate(f, at).Against(expr.Slope(answer.Expr, x, at)) == expr.Different {
				t.Errorf("%s gave %s, which is wrong at %v", integrand, notation.Write(answer.Expr).Plain(), at)
				return false
			}
			return true
		})
	})
	if err != nil {
		t.Logf("%s: %v", integrand, err)
	}
	return err == nil
}

func TestEachMethod(t *testing.T) {
	problems, err := os.ReadFile("testdata/integrands.txt")
	if err != nil {
		t.Fatal(err)
	}
	for integrand := range strings.FieldsSeq(string(problems)) {
		if !solves(t, integrand, "x") {
			t.Fail()
		}
	}
}

// Each line of textbook.txt is a chapter's name and its exercises.
func TestTextbook(t *testing.T) {
	book, err := os.ReadFile("testdata/textbook.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(book)) {
		chapter, exercises, _ := strings.Cut(line, ":")
		for integrand := range strings.FieldsSeq(exercises) {
			if !solves(t, integrand, "t") {
				t.Errorf("%s: %s is not solved", chapter, integrand)
			}
		}
	}
}
