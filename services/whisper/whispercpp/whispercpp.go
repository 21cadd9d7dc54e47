// Package whispercpp is the one binding to whisper.cpp: the encoder and single steps of the
// decoder, with no policy of its own. `make native` puts the pinned source beside it.
package whispercpp

/*
#cgo CXXFLAGS: -std=c++17 -O3 -g0 -w -DNDEBUG
#cgo LDFLAGS: -lggml -lggml-base -lggml-cpu -lm
#include <stdlib.h>
#include "shim.h"
*/
import "C"

import (
	"cmp"
	"context"
	"errors"
	"unsafe"

	"pipit/services/platform/crowding"
)

// Token is a piece of a word, or a marker.
type Token = int32

// Model is for one goroutine at a time.
type Model struct {
	// Start begins a text, Untimed asks for one without times, and End ends it.
	// NoSpeech follows Start for a clip in which nobody speaks. The pieces of words are below End.
	// Earlier begins a text that came before the clip.
	Start, Untimed, End, NoSpeech, Earlier Token
	// Threads is how many are wanted. Fewer are used while other programs crowd the cores.
	Threads int

	shim     *C.struct_shim
	context  *C.struct_whisper_context
	crowding crowding.Watch
	tokens   map[string]Token // by their pieces; made when first needed
}

// Load reads an English-only model in whisper.cpp's own format.
func Load(path string) (*Model, error) {
	name := C.CString(path)
	defer C.free(unsafe.Pointer(name))
	shim := C.shim_load(name)
	if shim == nil {
		return nil, errors.New("it is damaged, or is not a whisper.cpp model")
	}
	context := C.shim_context(shim)
	if C.whisper_is_multilingual(context) != 0 {
		C.shim_free(shim)
		return nil, errors.New("it is multilingual: use one whose name ends in .en")
	}
	return &Model{
		Start: Token(C.whisper_token_sot(context)), Untimed: Token(C.whisper_token_not(context)),
		End: Token(C.whisper_token_eot(context)), NoSpeech: Token(C.whisper_token_nosp(context)),
		Earlier: Token(C.whisper_token_prev(context)), Threads: 1, shim: shim, context: context,
	}, nil
}

// Close frees the model.
func (m *Model) Close() { C.shim_free(m.shim) }

// Piece is a token's bytes, which may be a part of a character.
func (m *Model) Piece(token Token) string {
	return C.GoString(C.whisper_token_to_str(m.context, C.whisper_token(token)))
}

// Encode listens to 16 kHz samples, of which there must be more than 200. For each frame that the
// encoder is to run on, places has its place in the window, and weights the number of frames that it stands for.
func (m *Model) Encode(ctx context.Context, samples []float32, places []int32, weights []float32) error {
	return m.run(ctx, func(threads C.int) bool {
		return bool(C.shim_encode(m.shim, (*C.float)(&samples[0]), C.int(len(samples)), (*C.int)(&places[0]), (*C.float)(&weights[0]), C.int(len(places)), threads))
	})
}

// Decode continues after the first so many tokens of the text so far. It gives the logits that
// follow each new token, which last until the next call.
func (m *Model) Decode(ctx context.Context, past int, tokens ...Token) ([][]float32, error) {
	var logits *C.float
	err := m.run(ctx, func(threads C.int) bool {
		logits = C.shim_decode(m.shim, (*C.whisper_token)(&tokens[0]), C.int(len(tokens)), C.int(past), threads)
		return logits != nil
	})
	if err != nil {
		return nil, err
	}
	width := int(C.whisper_n_vocab(m.context))
	all := unsafe.Slice((*float32)(logits), width*len(tokens))
	rows := make([][]float32, len(tokens))
	for i := range rows {
		rows[i] = all[i*width : (i+1)*width]
	}
	return rows, nil
}

// run stops the work when the context ends.
func (m *Model) run(ctx context.Context, work func(threads C.int) bool) error {
	aborted := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		C.shim_set_abort(m.shim, true)
		close(aborted)
	})
	threads, ok := m.crowding.Threads(m.Threads), false
	m.crowding.Run(threads, func() { ok = work(C.int(threads)) })
	if !stop() {
		<-aborted
		C.shim_set_abort(m.shim, false)
	}
	if !ok {
		return cmp.Or(ctx.Err(), errors.New("whisper.cpp could not evaluate the model"))
	}
	return nil
}

// Multiply does, on this thread, the arithmetic that the encoder mostly consists of: size³ multiplications, so many times.
func Multiply(size, times int) { C.shim_multiply(C.int(size), C.int(times)) }

// Precision is how a tensor's numbers are stored.
type Precision int32

// The precisions of a model's file.
const (
	F32 Precision = C.GGML_TYPE_F32
	F16 Precision = C.GGML_TYPE_F16
	Q8  Precision = C.GGML_TYPE_Q8_0
)

// FileTypeQ8 is what a file's header says when its matrices are Q8.
const FileTypeQ8 = C.GGML_QNT_VERSION*C.GGML_QNT_VERSION_FACTOR + C.GGML_FTYPE_MOSTLY_Q8_0

// Pack gives a row of numbers as they are stored.
func (p Precision) Pack(row []float32) []byte {
	kind, length := C.enum_ggml_type(p), C.int64_t(len(row))
	packed := make([]byte, C.ggml_row_size(kind, length))
	C.ggml_quantize_chunk(kind, (*C.float)(&row[0]), unsafe.Pointer(&packed[0]), 0, 1, length, nil)
	return packed
}
