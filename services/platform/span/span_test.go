package span

import (
	"testing"
	"time"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]time.Duration{"0": 0, "1h30m": 90 * time.Minute, "1.5d": 36 * time.Hour, "2w": 336 * time.Hour} {
		if got, err := Parse(text); got != want || err != nil {
			t.Errorf("%q gives %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "5", "d", "-1h", "2024", "999999w"} {
		if got, err := Parse(text); err == nil {
			t.Errorf("%q gives %v", text, got)
		}
	}
}
