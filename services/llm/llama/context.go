package llama

/*
#include <llama.h>
#include <ggml-cpu.h>

static int decode(struct llama_context *context, llama_token *tokens, int count) {
	return llama_decode(context, llama_batch_get_one(tokens, count));
}
*/
import "C"

import (
	"errors"
	"fmt"
	"unsafe"
)

// Context evaluates one sequence of tokens.
type Context struct {
	model   *Model
	context *C.struct_llama_context
	pool    *C.struct_ggml_threadpool
}

// ContextOptions sizes a context.
type ContextOptions struct {
	Tokens  int // the most in a sequence
	Batch   int // the most in one Decode
	Threads int
}

// NewContext allocates a context and its threads.
func (m *Model) NewContext(options ContextOptions) (*Context, error) {
	params := C.llama_context_default_params()
	params.n_ctx = C.uint32_t(options.Tokens)
	params.n_batch, params.n_ubatch = C.uint32_t(options.Batch), C.uint32_t(options.Batch)
	params.n_outputs_max = 1
	params.n_threads, params.n_threads_batch = C.int32_t(options.Threads), C.int32_t(options.Threads)
	context := C.llama_init_from_model(m.model, params)
	if context == nil {
		return nil, loggedError()
	}
	// Without a pool, threads are made for each step; with the default poll, they spin for 150 ms after a request.
	poolParams := C.ggml_threadpool_params_default(C.int(options.Threads))
	poolParams.poll = 0
	pool := C.ggml_threadpool_new(&poolParams)
	C.llama_attach_threadpool(context, pool, pool)
	return &Context{m, context, pool}, nil
}

// Close frees the context.
func (c *Context) Close() {
	C.llama_free(c.context)
	C.ggml_threadpool_free(c.pool)
}

// Decode appends at most a batch of tokens to the sequence.
func (c *Context) Decode(tokens []Token) error {
	if code := C.decode(c.context, (*C.llama_token)(unsafe.Pointer(&tokens[0])), C.int(len(tokens))); code != 0 {
		return fmt.Errorf("evaluation failed with code %d: %w", int(code), loggedError())
	}
	return nil
}

// Logits scores every token as the next. The slice is the library's, and lasts until the next Decode.
func (c *Context) Logits() []float32 {
	return unsafe.Slice((*float32)(unsafe.Pointer(C.llama_get_logits_ith(c.context, -1))), c.model.VocabularySize())
}

// Clear empties the sequence.
func (c *Context) Clear() { C.llama_memory_clear(C.llama_get_memory(c.context), false) }

// Save copies the sequence's state.
func (c *Context) Save() []byte {
	state := make([]byte, C.llama_state_seq_get_size(c.context, 0))
	return state[:C.llama_state_seq_get_data(c.context, (*C.uint8_t)(&state[0]), C.size_t(len(state)), 0)]
}

// Restore replaces the sequence with one that Save gave.
func (c *Context) Restore(state []byte) error {
	c.Clear()
	if len(state) == 0 || C.llama_state_seq_set_data(c.context, (*C.uint8_t)(&state[0]), C.size_t(len(state)), 0) == 0 {
		return errors.Join(errors.New("the saved state does not fit"), loggedError())
	}
	return nil
}
