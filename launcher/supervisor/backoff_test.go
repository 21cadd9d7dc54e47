package supervisor

import (
	"slices"
	"testing"
	"time"
)

func TestBackoff(t *testing.T) {
	const ms = time.Millisecond
	for name, test := range map[string]struct {
		exit exit
		want []time.Duration
	}{
		"crashes at the start":         {exit{}, []time.Duration{100 * ms, 200 * ms, 400 * ms, 800 * ms, 1600 * ms, 3200 * ms, 6400 * ms, 12800 * ms, 25600 * ms, 30000 * ms}},
		"crashes after a slow start":   {exit{ran: 10 * time.Second}, []time.Duration{100 * ms, 200 * ms, 400 * ms}},
		"crashes soon after a call":    {exit{worked: true}, []time.Duration{100 * ms, 200 * ms}},
		"crashes after steady work":    {exit{ran: steadyRun, worked: true}, []time.Duration{0, 0, 0}},
		"is killed though it works":    {exit{killed: true, worked: true}, make([]time.Duration, 20)},
		"is killed before it can work": {exit{killed: true}, []time.Duration{0, 0, 0, 0, 0, 100 * ms, 200 * ms, 400 * ms, 800 * ms, 1600 * ms, 3200 * ms, 3200 * ms}},
	} {
		var b backoff
		var got []time.Duration
		for range test.want {
			got = append(got, b.failed(test.exit))
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("one that %s waits %v", name, got)
		}
	}
}
