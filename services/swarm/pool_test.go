package swarm

import (
	"context"
	"slices"
	"testing"
	"testing/synctest"

	"pipit/proto/settings"
)

func TestTheRosterHasSeventeenWorkersAndTakesChanges(t *testing.T) {
	count := func(changes map[string]settings.Role) (total int) {
		r, err := newRoster(changes)
		if err != nil {
			return -1
		}
		for _, role := range r {
			total += role.workers
		}
		return total
	}
	for want, changes := range map[int]map[string]settings.Role{
		17: nil,
		14: {"topics": {Workers: new(0)}},
		19: {"risks": {Workers: new(2), Prompt: "List the risks."}},
		-1: {"sumary": {Workers: new(2)}},
	} {
		if got := count(changes); got != want {
			t.Errorf("%v gives %d workers, not %d", changes, got, want)
		}
	}
}

func TestTheLowestRankGetsTheNextWorker(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPool(roster{"summary": {workers: 1}})
		_, dismiss, _ := p.hire(t.Context(), "summary", [3]float64{})
		cancelled, cancel := context.WithCancel(t.Context())
		var order []float64
		for _, rank := range []float64{3, 0, 1, 2} {
			go func() {
				ctx := map[bool]context.Context{true: cancelled, false: t.Context()}[rank == 0]
				if _, dismiss, err := p.hire(ctx, "summary", [3]float64{rank}); err == nil {
					order = append(order, rank)
					dismiss()
				}
			}()
		}
		synctest.Wait()
		cancel()
		synctest.Wait()
		dismiss()
		synctest.Wait()
		if !slices.Equal(order, []float64{1, 2, 3}) {
			t.Errorf("they ran in the order %v", order)
		}
	})
}
