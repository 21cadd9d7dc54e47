package llama

/*
#include <stdatomic.h>
#include <stdlib.h>
#include <llama.h>

static bool is_set(void *flag) { return atomic_load((atomic_bool *)flag); }
static void set_flag(void *flag, bool value) { atomic_store((atomic_bool *)flag, value); }
static void *new_stop_flag(struct llama_context *context) {
	void *flag = calloc(1, sizeof(atomic_bool));
	llama_set_abort_callback(context, is_set, flag);
	return flag;
}
*/
import "C"

import (
	"context"
	"slices"
	"unsafe"
)

// Context evaluates several sequences of tokens together. They draw on one store
// of tokens, in which those that a fork shares with its source count once.
type Context struct {
	*runner
	ContextOptions
	memory     C.llama_memory_t
	batch      *batch
	head       Head
	vocabulary int
	stop       unsafe.Pointer // a flag that the library reads between the steps of an evaluation
}

// ContextOptions sizes a context.
type ContextOptions struct {
	Tokens    int // the most in all sequences together
	Batch     int // the most in one Decode
	Sequences int
}

// NewContext allocates a context.
func (m *Model) NewContext(options ContextOptions) (*Context, error) {
	params := C.llama_context_default_params()
	params.n_ctx, params.kv_unified, params.no_perf = C.uint32_t(options.Tokens), true, true
	params.n_batch, params.n_ubatch = C.uint32_t(options.Batch), C.uint32_t(options.Batch)
	params.n_seq_max, params.n_outputs_max = C.uint32_t(options.Sequences), C.uint32_t(options.Sequences)
	params.flash_attn_type = C.LLAMA_FLASH_ATTN_TYPE_DISABLED // on a CPU it is far slower for a request of under 64 tokens
	head := m.newHead(&params)
	r, err := m.newRunner(params)
	if err != nil {
		head.close()
		return nil, err
	}
	return &Context{r, options, C.llama_get_memory(r.context), newBatch(options.Batch), head, m.VocabularySize(), C.new_stop_flag(r.context)}, nil
}

// Close frees the context.
func (c *Context) Close() {
	c.close()
	c.batch.close()
	c.head.close()
	C.free(c.stop)
}

// Run is tokens to append to a sequence.
type Run struct {
	Sequence int
	Position int // of the first token: the length of the sequence so far
	Tokens   []Token
	// Score asks for the logits after the last token.
	Score bool
	// Few says that only a few of them will be read.
	Few bool
}

// Decode evaluates at most a batch of tokens, and gives the logits of each run that
// asked for them. They last until the next Decode.
func (c *Context) Decode(runs []Run) ([]*Logits, error) {
	c.head.prepare(!slices.ContainsFunc(runs, func(run Run) bool { return run.Score && !run.Few }))
	c.batch.clear()
	for _, run := range runs {
		for i, token := range run.Tokens {
			c.batch.add(token, run.Sequence, run.Position+i, run.Score && i == len(run.Tokens)-1)
		}
	}
	if err := c.evaluate(func() C.int32_t { return C.llama_decode(c.context, c.batch.c) }); err != nil {
		return nil, err
	}
	logits, end := make([]*Logits, len(runs)), 0
	for i, run := range runs {
		if end += len(run.Tokens); run.Score {
			logits[i] = c.head.logits(unsafe.Slice((*float32)(C.llama_get_logits_ith(c.context, C.int32_t(end-1))), c.vocabulary))
		}
	}
	return logits, c.head.Err()
}

// DecodeUntil is Decode that fails as soon as ctx ends. The run's sequence is then as it was if the model can rewind,
// and otherwise must be emptied. It takes one run, since for several a hybrid model moves other sequences' states about.
func (c *Context) DecodeUntil(ctx context.Context, run Run) ([]*Logits, error) {
	flagged := make(chan struct{})
	forget := context.AfterFunc(ctx, func() {
		C.set_flag(c.stop, true)
		close(flagged)
	})
	logits, err := c.Decode([]Run{run})
	if !forget() {
		<-flagged
		C.set_flag(c.stop, false)
	}
	return logits, err
}

// Fork makes an empty sequence share the first tokens of another. Unless the model can rewind, that must be all of them.
func (c *Context) Fork(from, to, tokens int) {
	C.llama_memory_seq_cp(c.memory, C.llama_seq_id(from), C.llama_seq_id(to), 0, C.llama_pos(tokens))
}

// Truncate keeps the first tokens of a sequence. Unless the model can rewind, that must be all or none.
func (c *Context) Truncate(sequence, tokens int) {
	C.llama_memory_seq_rm(c.memory, C.llama_seq_id(sequence), C.llama_pos(tokens), -1)
}

// Compact moves a sequence that shares no tokens to the first free place in the store. Attention runs up to the last place in use.
// It reports whether the sequence is still there.
func (c *Context) Compact(sequence int) bool {
	id := C.llama_seq_id(sequence)
	state := make([]C.uint8_t, C.llama_state_seq_get_size(c.context, id))
	size := C.llama_state_seq_get_data(c.context, &state[0], C.size_t(len(state)), id)
	c.Truncate(sequence, 0)
	return C.llama_state_seq_set_data(c.context, &state[0], size, id) > 0
}

// Save writes a sequence's state to a file, without holding a copy of it in memory.
func (c *Context) Save(sequence int, path string) error {
	cPath, free := cString(path)
	defer free()
	var none C.llama_token
	if C.llama_state_seq_save_file(c.context, cPath, C.llama_seq_id(sequence), &none, 0) == 0 {
		return loggedError()
	}
	return nil
}

// Restore fills an empty sequence from a file that begins with what Save wrote.
func (c *Context) Restore(sequence int, path string) error {
	cPath, free := cString(path)
	defer free()
	var none C.llama_token
	var count C.size_t
	if C.llama_state_seq_load_file(c.context, cPath, C.llama_seq_id(sequence), &none, 0, &count) == 0 {
		c.Truncate(sequence, 0)
		return loggedError()
	}
	return nil
}
