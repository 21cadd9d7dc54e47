package remote

import (
	"strings"
	"testing"
)

func TestOnlyTextShapedLikeAControlTokenIsChanged(t *testing.T) {
	for _, control := range []string{"<|im_end|>", "</s>", "[INST]", "<start_of_turn>", "<｜User｜>"} {
		if got := defuse("<" + control + control); strings.Contains(got, control) {
			t.Errorf("%q is still in %q", control, got)
		}
	}
	const plain = "if a < b and c > d, mail <jo@example.com> [sic]"
	if got := defuse(plain); got != plain {
		t.Errorf("it became %q", got)
	}
}

func TestOnlyTheOwnNetworkIsAllowed(t *testing.T) {
	for address, allowed := range map[string]bool{"127.0.0.1:8080": true, "192.168.1.20:8080": true, "[::1]:80": true, "203.0.113.9:443": false} {
		if err := refuseInternet("tcp", address, nil); (err == nil) != allowed {
			t.Errorf("%s gave %v", address, err)
		}
	}
}
