package math

import (
	"context"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pluginv1 "pipit/proto/pipit/plugin/v1"
	"pipit/proto/rpc"
)

// FuzzCalculate wants any text to end in a reply or a worded refusal, never in a crash.
func FuzzCalculate(f *testing.F) {
	operations := strings.Fields("evaluate differentiate integrate limit expand factor convert")
	for i, seed := range []string{
		"1 1/2 + 30% off 80", "x² sin^-1 x", "|x|/(x^3+x+1) dx", "(1+2/x)^x", "the quantity x plus one, squared", "6e23 x^4 - 1,000",
		"5 feet 3", "9^9^9^9", "log base 2 of sqrt(x) + 4!", "y = e^2x cosh(a x)", "thirty degrees times π", "floor(x) ln(abs(tan x))",
	} {
		f.Add(uint8(i), seed, "")
		f.Add(uint8(i+2), seed, []string{"0+", "-inf", "pi/2"}[i%3])
	}
	server := New().Server()
	f.Fuzz(func(t *testing.T, choice uint8, expression, point string) {
		action, operation := "calculate", operations[int(choice)%len(operations)]
		params := map[string]any{"operation": operation, "expression": expression, "at": point}
		if operation == "convert" {
			action, params = "convert_units", map[string]any{"amount": expression, "from": "inches", "to": "cm " + point}
		} else if operation == "integrate" && point != "" {
			params["from"], params["to"] = point, "2"
		}
		resolved, err := rpc.ToStruct(params)
		if err != nil {
			return // text that is not UTF-8 never reaches a plugin
		}
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		defer cancel()
		response, err := server.Call(ctx, &pluginv1.CallRequest{Action: action, Resolved: resolved})
		said := response.GetOutcome().GetReply()
		if err != nil {
			said = rpc.Message(err)
		}
		if said == "" || status.Code(err) == codes.Internal || strings.Contains(said, "%!") && !strings.Contains(expression+point, "!") {
			t.Errorf("%v gives %q", params, said)
		}
	})
}
