package integral

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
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

func TestTextbook(t *testing.T) {
	rows, err := os.ReadFile(filepath.Join(os.Getenv("PIPIT_DATA"), "integrals.jsonl"))
	if err != nil {
		t.Skip("set PIPIT_DATA to the folder that holds integrals.jsonl")
	}
	var solved, all [2]int
	for i, line := range strings.Split(strings.TrimSpace(string(rows)), "\n") {
		var row struct{ Integrand, Variable string }
		if err := json.Unmarshal([]byte(line), &row); err != nil {
			t.Fatal(err)
		}
		part := min(i%3, 1)
		if all[part]++; solves(t, row.Integrand, row.Variable) {
			solved[part]++
		}
	}
	t.Logf("every third row: %d of %d; the others: %d of %d", solved[0], all[0], solved[1], all[1])
	if (solved[0]+solved[1])*100 < 95*(all[0]+all[1]) {
		t.Fail()
	}
}
