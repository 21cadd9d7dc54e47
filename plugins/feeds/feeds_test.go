package feeds

import (
	"slices"
	"testing"
)

func TestMatching(t *testing.T) {
	names := []string{"bitcoin", "oil-brent", "oil-wti", "room_temp"}
	for said, want := range map[string][]string{
		"Bitcoin": {"bitcoin"}, "bit coin": {"bitcoin"}, "the bitcoin price": {"bitcoin"}, "room temp": {"room_temp"},
		"oil": {"oil-brent", "oil-wti"}, "wti": {"oil-wti"}, "gold": nil, "": names,
	} {
		if got := matching(names, said); !slices.Equal(got, want) {
			t.Errorf("%q matches %q, not %q", said, got, want)
		}
	}
}
