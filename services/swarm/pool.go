package swarm

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"pipit/services/swarm/roles"
)

// Each request that the chat model holds costs memory, so this many sub-tasks run at a time.
const mostAtWork = 6

// A translator takes this many sentences at once: its time goes on writing, which the model does far quicker in a batch.
const sentencesEach = 3

// pool hands sub-tasks to the workers, which all jobs share.
type pool struct {
	mu      sync.Mutex
	idle    map[string][]int // each role's idle workers, by number, longest idle first
	atWork  int
	waiting []*claim
}

// claim is a sub-task that waits for a worker.
type claim struct {
	role string
	rank [3]float64 // lowest first
	got  chan int
}

func newPool(r roster) *pool {
	p := &pool{idle: map[string][]int{roles.Reading: {1}}}
	for name, role := range r {
		for number := range role.workers {
			p.idle[name] = append(p.idle[name], number+1)
		}
		if name == roles.Translation {
			p.idle[name] = slices.Repeat(p.idle[name], sentencesEach)
		}
	}
	return p
}

// hire waits for a worker of the role, and gives its number.
func (p *pool) hire(ctx context.Context, role string, rank [3]float64) (worker int, dismiss func(), err error) {
	mine := &claim{role, rank, make(chan int, 1)}
	p.change(func() {
		// After its equals, so that they go in the order of arrival.
		at, _ := slices.BinarySearchFunc(p.waiting, mine, func(a, b *claim) int { return cmp.Or(slices.Compare(a.rank[:], b.rank[:]), -1) })
		p.waiting = slices.Insert(p.waiting, at, mine)
	})
	giveBack := func(worker int) { p.idle[role], p.atWork = append(p.idle[role], worker), p.atWork-1 }
	select {
	case worker = <-mine.got:
		return worker, func() { p.change(func() { giveBack(worker) }) }, nil
	case <-ctx.Done():
		p.change(func() {
			if p.waiting = slices.DeleteFunc(p.waiting, func(c *claim) bool { return c == mine }); len(mine.got) > 0 {
				giveBack(<-mine.got)
			}
		})
		return 0, nil, ctx.Err()
	}
}

// change makes a change, then hands out every sub-task that can now run.
func (p *pool) change(apply func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	apply()
	p.waiting = slices.DeleteFunc(p.waiting, func(c *claim) bool {
		idle := p.idle[c.role]
		if len(idle) == 0 || p.atWork >= mostAtWork {
			return false
		}
		c.got <- idle[0]
		p.idle[c.role], p.atWork = idle[1:], p.atWork+1
		return true
	})
}
