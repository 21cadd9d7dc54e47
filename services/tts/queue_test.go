package tts

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestQueueGoesByPriorityThenArrival(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var q queue
		var order []int
		for i, rank := range []int{unpromptedRank, unpromptedRank, replyRank, alarmRank, replyRank} {
			go func() {
				_ = q.do(t.Context(), rank, func(context.Context) error {
					order = append(order, i)
					time.Sleep(time.Second)
					return nil
				})
			}()
			synctest.Wait()
		}
		time.Sleep(time.Minute)
		if synctest.Wait(); !slices.Equal(order, []int{0, 3, 2, 4, 1}) {
			t.Errorf("%v", order)
		}
	})
}

func TestFullQueueStillTakesAnAlarmAndStopEndsAll(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var q queue
		results := make(chan error, 100)
		join := func(rank int) {
			go func() {
				results <- q.do(t.Context(), rank, func(ctx context.Context) error { <-ctx.Done(); return nil })
			}()
			synctest.Wait()
		}
		for range longestQueue + 2 {
			join(replyRank)
		}
		if join(alarmRank); len(results) != 1 || !errors.Is(<-results, errQueueFull) {
			t.Fatal("the wrong ones were refused")
		}
		q.stop(replyRank)
		if synctest.Wait(); len(results) != longestQueue+1 || !errors.Is(<-results, errStopped) || len(q.waiting) != 1 {
			t.Errorf("%d ended, and %d wait", len(results), len(q.waiting))
		}
		q.stop(alarmRank)
	})
}
