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

func TestAFigureIsRoundedAndPlain(t *testing.T) {
	for value, want := range map[float64]string{4.30000001: "4.3", 1234567.8: "1234570", -0.00012: "-0.00012"} {
		if got := figure(value); got != want {
			t.Errorf("%v is written %s, not %s", value, got, want)
		}
	}
}
