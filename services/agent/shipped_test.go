package agent_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"pipit/clients/testbed"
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
	lines := strings.Split(strings.TrimSpace(p.Pipe(strings.Join(requests, "\n"), "route", "--no-llm").Stdout), "\n")
	if len(lines) != len(requests) || len(lines) < 500 || p.Service("embed").Pid == 0 {
		t.Fatalf("%d requests gave %d lines, and the encoder's status is %v", len(requests), len(lines), p.Service("embed"))
	}
	var right, asking, unasked float64
	for i, line := range lines {
		var got struct{ Action, Reason string }
		if err := json.Unmarshal([]byte(line), &got); err != nil {
			t.Fatal(err)
		}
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
			t.Logf("%s: got %s, want %s", requests[i], line, wanted[i])
		}
	}
	if all := float64(len(lines)); right < leastRight*all || asking > mostAsking*all || unasked > mostUnasked*all {
		t.Errorf("of %.0f, %.0f are right, %.0f of those ask first, and %.0f run the wrong action unasked", all, right, asking, unasked)
	}
}
