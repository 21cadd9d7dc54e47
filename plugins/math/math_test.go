package math

import (
	_ "embed"
	"strings"
	"testing"

	pluginv1 "pipit/proto/pipit/plugin/v1"
	"pipit/proto/rpc"
)

//go:embed testdata/replies.txt
var replies string

// TestReplies runs each line of testdata/replies.txt: parameters, an arrow, and part of the reply.
func TestReplies(t *testing.T) {
	expect(t, replies)
}

func TestLimits(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("(", depth-1) + "7" + strings.Repeat(")", depth-1) }
	expect(t, strings.Join([]string{
		"evaluate ; 10" + strings.Repeat("+1", 3999) + " => is 4009.",
		"evaluate ; 100" + strings.Repeat("+1", 3999) + " => longer than 8000",
		"evaluate ; " + nested(100) + " => is 7.",
		"evaluate ; " + nested(101) + " => more than 100 deep",
		"evaluate ; 10^30000 - 1 => about 1 * 10^30000",
		"evaluate ; 10^30200 => too large. I hold numbers of up to 30,000 digits",
		"differentiate ; sin x ; order=1000 => is sin(x).",
		"differentiate ; sin x ; order=1001 => from 1 to 1000",
	}, "\n"))
}

func expect(t *testing.T, lines string) {
	server := New().Server()
	for line := range strings.Lines(lines) {
		request, want, ok := strings.Cut(strings.TrimSpace(line), " => ")
		if !ok {
			t.Fatalf("%q has no arrow", line)
		}
		fields := strings.Split(request, " ; ")
		action, params := "calculate", map[string]any{"operation": fields[0], "expression": fields[1]}
		if fields[0] == "convert" {
			action, params = "convert_units", map[string]any{"amount": fields[1]}
		}
		for _, field := range fields[2:] {
			name, value, _ := strings.Cut(field, "=")
			params[name] = value
		}
		resolved, _ := rpc.ToStruct(params)
		response, err := server.Call(t.Context(), &pluginv1.CallRequest{Action: action, Resolved: resolved})
		reply := response.GetOutcome().GetReply()
		if err != nil {
			reply = rpc.Message(err)
		}
		if !strings.Contains(reply, want) {
			t.Errorf("%.100s: %q lacks %q", request, reply, want)
		}
	}
}
