package llama

// #include <llama.h>
import "C"

import "unsafe"

// batch is the library's list of tokens to evaluate together.
type batch struct {
	c        C.struct_llama_batch
	capacity int
}

func newBatch(capacity int) *batch {
	return &batch{C.llama_batch_init(C.int32_t(capacity), 0, 1), capacity}
}

func (b *batch) close() { C.llama_batch_free(b.c) }

func (b *batch) clear() { b.c.n_tokens = 0 }

// add panics when the batch is full.
func (b *batch) add(token Token, sequence, position int, output bool) {
	at := b.c.n_tokens
	unsafe.Slice(b.c.token, b.capacity)[at] = C.llama_token(token)
	unsafe.Slice(b.c.pos, b.capacity)[at] = C.llama_pos(position)
	unsafe.Slice(b.c.n_seq_id, b.capacity)[at] = 1
	*unsafe.Slice(b.c.seq_id, b.capacity)[at] = C.llama_seq_id(sequence)
	unsafe.Slice(b.c.logits, b.capacity)[at] = 0
	if output {
		unsafe.Slice(b.c.logits, b.capacity)[at] = 1
	}
	b.c.n_tokens++
}
