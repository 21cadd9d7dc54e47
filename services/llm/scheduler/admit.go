package scheduler

import (
	"cmp"
	"slices"
)

// A task takes over its source, instead of forking it, if no more than this is lost. That keeps the context compact.
const cheapTail = 48

// admit gives slots to the waiting tasks that can start. While a spoken task is there, batch work gets none.
func (s *Scheduler) admit() {
	for _, t := range s.tasks {
		if t.Batch != s.tasks[0].Batch {
			return
		}
		for t.slot == nil {
			source, length := s.source(t)
			if s.coming(t) > length {
				break
			}
			if s.start(t, source, length) {
				continue // it is paused again if it was restored at a mark
			}
			if !s.preemptFor(t) {
				return // later tasks wait too, or they could starve this one
			}
		}
	}
}

// coming is the longest prefix of a task's tokens that another, which is still reading, will be able to share.
func (s *Scheduler) coming(t *task) (longest int) {
	for _, other := range s.tasks {
		if other.slot == nil || other.Batch != t.Batch {
			continue
		}
		shared := Common(other.Prompt, t.tokens[:len(t.tokens)-1])
		ends := other.Marks
		if s.Rewinds {
			ends = []int{shared}
		}
		for _, end := range ends {
			if end <= shared && end > len(other.slot.tokens) {
				longest = max(longest, end)
			}
		}
	}
	return longest
}

// start puts a task in a slot that holds as much of its tokens as can be had, unless there is no room for it.
func (s *Scheduler) start(t *task, source *slot, length int) bool {
	restoring := t.Saved > length && t.Saved < len(t.tokens) && s.Store.Has(s.key(t.tokens[:t.Saved]))
	if restoring {
		source, length = nil, 0
	}
	if !s.fits(t, source, length) {
		return false
	}
	length = s.dropSpares(t, source, length)
	target := s.vacancy(t, source, length)
	if target == nil {
		return false
	}
	s.fork(source, target, length)
	t.slot, target.busy = target, true
	if restoring {
		s.makeRoom(t.Saved)
		if s.restore(target, t.tokens[:t.Saved]) {
			if s.extend(target, t.tokens[:t.Saved]); s.atMark(t) {
				s.pause(t)
			}
		}
	}
	return true
}

// fits reports whether a task and all that have slots could each write their most.
func (s *Scheduler) fits(t *task, source *slot, length int) bool {
	var lists [][]int
	if source != nil {
		lists = append(lists, source.cells[:length])
	}
	toCome := len(t.Prompt) + t.Writes - length
	for _, other := range s.tasks {
		if other.slot != nil {
			lists = append(lists, other.slot.cells)
			toCome += len(other.Prompt) + other.Writes - len(other.slot.tokens)
		}
	}
	return len(s.running()) == 0 || distinct(lists)+toCome <= s.context.Tokens
}

// vacancy picks the slot whose content is missed least, or gives nil if the task should wait for one.
func (s *Scheduler) vacancy(t *task, source *slot, length int) *slot {
	idleSource := source != nil && !source.busy
	if s.Rewinds && idleSource && len(source.tokens)-length <= cheapTail {
		return source
	}
	awaited := s.awaited(t)
	// What follows the last mark is the answer to an earlier request. Attention runs over every
	// cell in use, so keeping such answers slows decoding by 3% for each 256 tokens.
	if s.Rewinds && idleSource && len(t.Marks) > 0 && length >= slices.Max(t.Marks) && !slices.Contains(awaited, source) {
		return source
	}
	if at := slices.IndexFunc(s.slots, func(slot *slot) bool { return !slot.busy && len(slot.tokens) == 0 }); at >= 0 {
		return s.slots[at]
	}
	if idleSource && !slices.Contains(awaited, source) && !slices.Contains(t.Marks, length) && length == len(source.tokens) {
		return source // its own, from before a pause
	}
	if stale := s.stalest(append(awaited, source)...); stale != nil {
		return stale
	}
	if !idleSource {
		source = nil
	} else if !slices.Contains(awaited, source) {
		return source
	}
	// What is left is awaited by others, and may be taken only if no running task will free a slot first.
	if slices.ContainsFunc(s.running(), func(other *task) bool { return other.Batch == t.Batch }) {
		return nil
	}
	return cmp.Or(s.stalest(source), source)
}

func (s *Scheduler) running() []*task {
	return slices.DeleteFunc(slices.Clone(s.tasks), func(t *task) bool { return t.slot == nil })
}

// preemptFor pauses the newest batch task for a spoken one, and reports whether there was any.
func (s *Scheduler) preemptFor(t *task) bool {
	running := s.running()
	if t.Batch || len(running) == 0 || !running[len(running)-1].Batch {
		return false
	}
	s.pause(running[len(running)-1])
	return true
}
