package agent_test

import (
	"os"
	"strings"
	"testing"

	"pipit/clients/testbed"
	agentv1 "pipit/proto/pipit/agent/v1"
	"pipit/proto/rpc"
)

// Any change to the examples moves a few unrelated rows, so the bounds are on shares.
const (
	leastRight  = 0.94
	mostAsking  = 0.12
	mostUnasked = 0.02
)

func TestRoutingAsItShips(t *testing.T) {
	testbed.Model(t, "minilm-l6")
	content, err := os.ReadFile("testdata/requests.txt")
	if err != nil {
		t.Fatal(err)
	}
	var requests, wanted []string
	for line := range strings.Lines(string(content)) {
		if request, action, ok := strings.Cut(strings.TrimSpace(line), " => "); ok && request[0] != '#' {
			requests, wanted = append(requests, request), append(wanted, action)
		}
	}
	p := testbed.New(t, "offline = true")
	p.Must("up")
	var right, asking, unasked float64
	for i, request := range requests {
		routed, err := p.Session.Agent().Route(t.Context(), &agentv1.RouteRequest{Text: request, Routing: agentv1.Routing_ROUTING_NO_LLM})
		if err != nil {
			t.Fatal(err)
		}
		got := routed.Step
		asks := got.Reason == "unread" || got.Reason == "doubtful"
		switch {
		case got.Action == wanted[i] && asks:
			right, asking = right+1, asking+1
		case got.Action == wanted[i]:
			right++
		case got.Action != "chat" && !asks:
			unasked++
			fallthrough
		default:
			t.Logf("%s: got %s, want %s", request, got, wanted[i])
		}
	}
	if encoder := p.Service(rpc.Embed); encoder.Pid == 0 || len(requests) < 500 {
		t.Errorf("there are %d requests, and the encoder's status is %v", len(requests), encoder)
	}
	if all := float64(len(requests)); right < leastRight*all || asking > mostAsking*all || unasked > mostUnasked*all {
		t.Errorf("of %.0f, %.0f are right, %.0f of those ask first, and %.0f run the wrong action unasked", all, right, asking, unasked)
	}
}
