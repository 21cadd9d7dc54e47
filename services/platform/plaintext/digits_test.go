package plaintext

import "testing"

func TestDigitsOfSeparateElementsStayApart(t *testing.T) {
	if got := FromHTML(`Pay $19<sup>99</sup> or $<b>5</b>.<i>50</i>`); got != "Pay $19 99 or $5.50" {
		t.Errorf("got %q", got)
	}
}
