package llama

// #include <llama.h>
import "C"

import (
	"errors"
	"slices"
	"unsafe"
)

// Encoder turns whole texts into vectors.
type Encoder struct {
	*runner
	batch *batch
	width int
}

// NewEncoder allocates for calls of at most that many tokens and texts.
func (m *Model) NewEncoder(tokens, texts int) (*Encoder, error) {
	params := C.llama_context_default_params()
	params.n_ctx, params.n_batch, params.n_ubatch = C.uint32_t(tokens), C.uint32_t(tokens), C.uint32_t(tokens)
	params.n_seq_max, params.kv_unified = C.uint32_t(texts), true
	params.embeddings, params.no_perf = true, true
	params.flash_attn_type = C.LLAMA_FLASH_ATTN_TYPE_DISABLED
	r, err := m.newRunner(params)
	if err != nil {
		return nil, err
	}
	pooling := C.llama_pooling_type(r.context)
	if C.llama_get_memory(r.context) != nil || pooling == C.LLAMA_POOLING_TYPE_NONE || pooling == C.LLAMA_POOLING_TYPE_RANK {
		r.close()
		return nil, errors.New("it is not a sentence encoder")
	}
	return &Encoder{r, newBatch(tokens), int(C.llama_model_n_embd_out(m.model))}, nil
}

// Close frees the encoder.
func (e *Encoder) Close() {
	e.batch.close()
	e.close()
}

// Encode gives each text's pooled vector, which is not normalised.
func (e *Encoder) Encode(texts [][]Token) ([][]float32, error) {
	e.batch.clear()
	for sequence, tokens := range texts {
		for position, token := range tokens {
			e.batch.add(token, sequence, position, true)
		}
	}
	if err := e.evaluate(func() C.int32_t { return C.llama_encode(e.context, e.batch.c) }); err != nil {
		return nil, err
	}
	vectors := make([][]float32, len(texts))
	for sequence := range texts {
		vectors[sequence] = slices.Clone(unsafe.Slice((*float32)(C.llama_get_embeddings_seq(e.context, C.llama_seq_id(sequence))), e.width))
	}
	return vectors, nil
}
