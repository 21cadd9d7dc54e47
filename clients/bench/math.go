package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"pipit/clients/cli"
	toolsv1 "pipit/proto/pipit/tools/v1"
	"pipit/proto/rpc"
	"pipit/services/platform/explain"
)

// sympySample is how many problems SymPy gets, since all would take it minutes.
const sympySample = 60

// sympyScript prints the milliseconds of each integral on stdin. One that takes over 2 s counts as 2 s.
const sympyScript = `
import signal, sys, time, sympy
signal.signal(signal.SIGALRM, signal.default_int_handler)
sympy.integrate(sympy.sympify("y*exp(7*y)+1/(y**2+7)"))
for line in sys.stdin:
    variable, text = line.split()
    f, started = sympy.sympify(text, {"e": sympy.E}), time.perf_counter()
    try: signal.alarm(2); sympy.integrate(f, sympy.Symbol(variable)); signal.alarm(0)
    except BaseException: signal.alarm(0)
    print((time.perf_counter() - started) * 1000)
`

type textbookProblem struct{ Integrand, Variable, Antiderivative string }

// mathRun is the outcome of one operation on every problem. The times are in milliseconds.
type mathRun struct {
	right, wrong  float64
	whole, inside []float64
}

func mathSuite(ctx context.Context, r *run) error {
	problems, err := dataRows[textbookProblem](r, "integrals.jsonl")
	if err != nil {
		return err
	}
	box, err := r.sandbox("")
	if err != nil {
		return err
	}
	if err := box.do(ctx, "tool", "call", "calculate", `{"expression": "1+1"}`); err != nil {
		return err
	}
	tools := toolsv1.NewToolsServiceClient(box.Conn(rpc.Tools))
	integrals, derivatives := solveAll(ctx, tools, "integrate", problems), solveAll(ctx, tools, "differentiate", problems)
	for _, part := range []struct {
		name  string
		run   mathRun
		least float64
	}{{"integrals", integrals, 95}, {"derivatives", derivatives, 100}} {
		share := 100 * part.run.right / float64(len(problems))
		r.report(measure{Name: fmt.Sprintf("%s right, of %d", part.name, len(problems)), Value: share, Unit: "%"}.atLeast(part.least))
		r.report(measure{Name: part.name + " wrong", Value: part.run.wrong}.atMost(0))
		r.report(measure{Name: part.name + ", median", Value: median(part.run.whole), Unit: "ms"})
		r.report(measure{Name: part.name + ", p99", Value: quantile(part.run.whole, 0.99), Unit: "ms"})
	}

	var input strings.Builder
	var whole, inside, theirs []float64
	for _, i := range rand.New(rand.NewPCG(1, 2)).Perm(len(problems))[:min(sympySample, len(problems))] {
		fmt.Fprintln(&input, problems[i].Variable, strings.ReplaceAll(problems[i].Integrand, " ", ""))
		whole, inside = append(whole, integrals.whole[i]), append(inside, integrals.inside[i])
	}
	python := exec.CommandContext(ctx, cmp.Or(os.Getenv("PIPIT_PYTHON"), "python3"), "-c", sympyScript)
	python.Stdin = strings.NewReader(input.String())
	output, _, err := timed(python)
	if err != nil {
		return errors.Join(errors.New("set PIPIT_PYTHON to a Python that has SymPy"), err)
	}
	for field := range strings.FieldsSeq(output) {
		millis, _ := strconv.ParseFloat(field, 64)
		theirs = append(theirs, millis)
	}
	sample := fmt.Sprintf("%d integrals, median", len(theirs))
	r.report(measure{Name: sample + ", round trip", Value: median(whole), Unit: "ms"}.against("SymPy", median(theirs)).ratioAtLeast(10))
	r.report(measure{Name: sample + ", in the plugin", Value: median(inside), Unit: "ms"}.against("SymPy", median(theirs)))
	return nil
}

func solveAll(ctx context.Context, tools toolsv1.ToolsServiceClient, operation string, problems []textbookProblem) (run mathRun) {
	for _, problem := range problems {
		expression := map[string]string{"integrate": problem.Integrand, "differentiate": problem.Antiderivative}[operation]
		params, _ := rpc.ToStruct(map[string]any{"operation": operation, "expression": expression, "variable": problem.Variable})
		started := time.Now()
		var done *toolsv1.CommitResponse
		prepared, err := tools.Prepare(ctx, &toolsv1.PrepareRequest{Action: "calculate", Params: params, Client: "cli"})
		if err == nil {
			done, err = tools.Commit(ctx, &toolsv1.CommitRequest{Id: prepared.Id})
		}
		millis, result := millisSince(started), done.GetOutcome().GetResult().GetFields()
		run.whole, run.inside = append(run.whole, millis), append(run.inside, cmp.Or(result["micros"].GetNumberValue()/1000, millis))
		switch answer := result["plain"].GetStringValue(); {
		case err != nil:
			cli.Note("%s %s: %s", operation, expression, explain.Error(err))
		case matchesIntegrand(answer, problem, operation == "integrate"):
			run.right++
		default:
			run.wrong++
			cli.Note("%s %s: WRONG: %s", operation, expression, answer)
		}
	}
	return run
}

// matchesIntegrand compares an answer, or its slope, with the book's integrand wherever that is real.
func matchesIntegrand(answer string, problem textbookProblem, slope bool) bool {
	compared := 0
	for _, x := range []float64{-5.3, -2.7, -1.4, -0.62, -0.23, 0.17, 0.41, 0.83, 1.27, 1.9, 2.6, 3.7, 5.9, 17.3} {
		at := func(text string, x float64) float64 { return evaluateInfix(text, problem.Variable, x) }
		want, got, noise := at(problem.Integrand, x), at(answer, x), 0.0
		if slope {
			difference := func(h float64) float64 { return (at(answer, x+h) - at(answer, x-h)) / (2 * h) }
			// A short step suits steep answers, and a long one those that lose digits.
			if got, noise = difference(1e-6), 1e-8*math.Abs(got); math.Abs(difference(1e-3)-want) < math.Abs(got-want) {
				got = difference(1e-3)
			}
		}
		if math.IsNaN(want) || math.IsInf(want, 0) || !slope && math.IsNaN(got) && math.IsNaN(at(problem.Antiderivative, x)) {
			continue
		}
		if compared++; !(math.Abs(got-want) <= 1e-5*max(1, math.Abs(want))+noise) {
			return false
		}
	}
	return compared > 0
}
