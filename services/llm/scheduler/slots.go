package scheduler

import (
	"slices"

	"pipit/services/llm/llama"
)

// slot is one of the context's sequences. One that is not busy keeps its tokens for reuse.
type slot struct {
	id     int
	tokens []llama.Token
	cells  []int // a number for each token, which a fork shares with its source
	busy   bool
	used   int  // when, by the scheduler's clock
	batch  bool // whether batch work used it last
	spare  bool // whether it is on disk but for a cheap tail, or left by work that has ended and was not a chat
	saved  int  // how many of its tokens are on disk
}

// Common is the length of the prefix that two lists share.
func Common[T comparable](a, b []T) (length int) {
	for length < min(len(a), len(b)) && a[length] == b[length] {
		length++
	}
	return length
}

// distinct counts the cells in lists that can share only their beginnings.
func distinct(lists [][]int) (count int) {
	for i, list := range lists {
		shared := 0
		for _, earlier := range lists[:i] {
			shared = max(shared, Common(list, earlier))
		}
		count += len(list) - shared
	}
	return count
}

func (s *Scheduler) touch(slot *slot) {
	s.clock++
	slot.used = s.clock
}

func (s *Scheduler) extend(slot *slot, tokens []llama.Token) {
	slot.tokens = append(slot.tokens, tokens...)
	for range tokens {
		s.clock++
		slot.cells = append(slot.cells, s.clock)
	}
}

func (s *Scheduler) truncate(slot *slot, length int) {
	if length < len(slot.tokens) {
		s.context.Truncate(slot.id, length)
		slot.tokens, slot.cells = slot.tokens[:length], slot.cells[:length]
	}
}

// fork makes a slot hold the first tokens of a source, which may be itself.
func (s *Scheduler) fork(source, target *slot, length int) {
	if source == target {
		s.truncate(target, length)
		return
	}
	if s.truncate(target, 0); length > 0 {
		s.touch(source)
		s.context.Fork(source.id, target.id, length)
		target.tokens, target.cells = slices.Clone(source.tokens[:length]), slices.Clone(source.cells[:length])
	}
}

// source finds the slot that holds most of a task's tokens. The last is always left to evaluate, for its logits.
func (s *Scheduler) source(t *task) (best *slot, length int) {
	for _, slot := range s.slots {
		shared := Common(slot.tokens, t.tokens[:len(t.tokens)-1])
		if shared > length && (s.Rewinds || shared == len(slot.tokens)) {
			best, length = slot, shared
		}
	}
	return best, length
}

// awaited lists the slots that waiting tasks, other than the given one, would start from.
func (s *Scheduler) awaited(except *task) (slots []*slot) {
	for _, t := range s.tasks {
		if t.slot == nil && t != except {
			source, _ := s.source(t)
			slots = append(slots, source)
		}
	}
	return slots
}

// stalest gives the idle slot that has gone unused for longest, among those that are not spared, or nil.
func (s *Scheduler) stalest(spared ...*slot) (stalest *slot) {
	for _, slot := range s.slots {
		if !slot.busy && len(slot.tokens) > 0 && !slices.Contains(spared, slot) && (stalest == nil || slot.used < stalest.used) {
			stalest = slot
		}
	}
	return stalest
}

// Attention runs over every cell in use, whoever's it is, at about 3% of a step for each 256.
// For a task with this many tokens to go, that costs more than restoring a prefix later.
const longTask = 200

// endBatch clears what batch work left on top of saved prefixes, so that the next job starts in a compact context.
// A passage stays until it is in the way.
func (s *Scheduler) endBatch() {
	for _, slot := range s.slots {
		if slot.spare = slot.spare || slot.batch; slot.batch && slot.saved > 0 && len(slot.tokens)-slot.saved < longTask {
			s.truncate(slot, 0)
		}
	}
}

// dropSpares empties the slots that a long task would only be slowed by, and cuts its source down to what it shares.
// It gives the length that the task can still take from the source.
func (s *Scheduler) dropSpares(t *task, source *slot, length int) int {
	if len(t.Prompt)+t.Writes-length < longTask {
		return length
	}
	awaited, alone := s.awaited(t), true
	for _, slot := range s.slots {
		switch {
		case !slot.spare || slot.busy || slices.Contains(awaited, slot):
			alone = alone && len(slot.tokens) == 0
		case slot == source:
			s.truncate(slot, length)
		default:
			s.truncate(slot, 0)
		}
	}
	// A short prefix may lie far into the context, behind all that has just gone.
	if alone && s.Rewinds && length > 0 && length < longTask && !s.context.Compact(source.id) {
		s.truncate(source, 0)
		return 0
	}
	return length
}

func (s *Scheduler) cellsInUse() int {
	var lists [][]int
	for _, slot := range s.slots {
		lists = append(lists, slot.cells)
	}
	return distinct(lists)
}

// makeRoom empties idle slots until that many more tokens fit. Admission has seen to it that they can.
func (s *Scheduler) makeRoom(tokens int) {
	for s.cellsInUse()+tokens > s.context.Tokens {
		victim := s.stalest(s.awaited(nil)...)
		if victim == nil {
			victim = s.stalest()
		}
		if victim == nil {
			return
		}
		s.truncate(victim, 0)
	}
}
