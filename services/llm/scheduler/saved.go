package scheduler

import (
	"encoding/binary"

	"pipit/services/llm/llama"
)

// key names the state after a prefix, in a context of this size.
func (s *Scheduler) key(tokens []llama.Token) []byte {
	key, _ := binary.Append(nil, binary.LittleEndian, append([]int32{int32(s.context.Tokens)}, tokens...))
	return key
}

func (s *Scheduler) save(slot *slot) {
	s.Store.Save(s.key(slot.tokens), func(path string) error { return s.context.Save(slot.id, path) })
}

// restore reports whether it filled the slot's sequence.
func (s *Scheduler) restore(slot *slot, tokens []llama.Token) bool {
	return s.Store.Load(s.key(tokens), func(path string) error { return s.context.Restore(slot.id, path) })
}
