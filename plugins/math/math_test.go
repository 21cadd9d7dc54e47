package math

import (
	"os"
	"strings"
	"testing"

	pluginv1 "pipit/proto/pipit/plugin/v1"
	"pipit/proto/rpc"
)

// TestReplies runs each line of testdata/replies.txt: parameters, an arrow, and part of the reply.
func TestReplies(t *testing.T) {
	lines, _ := os.ReadFile("testdata/replies.txt")
	server := New().Server()
	for line := range strings.Lines(string(lines)) {
		request, want, ok := strings.Cut(strings.TrimSpace(line), " => ")
		if !ok {
			continue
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
			t.Errorf("%s: %q lacks %q", request, reply, want)
		}
	}
}
