package roles

import (
	"slices"
	"testing"
	"testing/synctest"
)

func TestModelsTakeTurnsInTheOrderOfAsking(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var order turns
		calls := []modelKind{chatModel, chatModel, readerModel, chatModel}
		started, finish := make(chan int, len(calls)), make(chan struct{})
		for i, model := range calls {
			go func() {
				defer order.take(model)()
				started <- i
				<-finish
			}()
			synctest.Wait()
		}
		for _, want := range [][]int{{0, 1}, {2}, {3}} {
			var running []int
			for len(started) > 0 {
				running = append(running, <-started)
			}
			if !slices.Equal(running, want) {
				t.Errorf("calls %v run together, want %v", running, want)
			}
			for range running {
				finish <- struct{}{}
			}
			synctest.Wait()
		}
	})
}
