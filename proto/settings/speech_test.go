package settings

import (
	"testing"
	"time"
)

func TestHours(t *testing.T) {
	for written, inside := range map[string]map[int]bool{
		"22:00-07:00":     {21: false, 22: true, 3: true, 7: false},
		"10pm to 6:30 AM": {21: false, 23: true, 6: true, 7: false},
		"13:00 – 24:00":   {12: false, 23: true, 0: false},
		"9:00-17:00":      {8: false, 9: true, 17: false},
		"":                {0: false, 12: false},
	} {
		var hours Hours
		if err := hours.UnmarshalText([]byte(written)); err != nil {
			t.Fatal(err)
		}
		for hour, want := range inside {
			if hours.Contain(time.Date(2027, 1, 1, hour, 0, 0, 0, time.UTC)) != want {
				t.Errorf("%q at %d is not %v", written, hour, want)
			}
		}
	}
	for _, written := range []string{"night", "22:00", "25:00-07:00", "7:00-7:00"} {
		if new(Hours).UnmarshalText([]byte(written)) == nil {
			t.Errorf("%q was accepted", written)
		}
	}
}
