package llama

/*
#include <malloc.h>
#include <llama.h>

// Loading frees a copy of the vocabulary, which the allocator would keep.
static void return_freed_memory(void) {
#if defined(__GLIBC__)
	malloc_trim(0);
#endif
}
*/
import "C"

import (
	"cmp"
	"fmt"
	"os"
	"strconv"
	"strings"
)

// Model is a GGUF file, mapped into memory.
type Model struct {
	model *C.struct_llama_model
	vocab *C.struct_llama_vocab
	file  *mappedFile
}

// ModelOptions says how to load a model.
type ModelOptions struct {
	// Repack copies the weights into a layout that is faster on some CPUs. That takes time, but no more memory.
	Repack bool
}

// LoadModel opens a GGUF file.
func LoadModel(path string, options ModelOptions) (*Model, error) {
	start()
	opened, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	file := &mappedFile{File: opened}
	params := C.llama_model_default_params()
	params.load_mode = C.LLAMA_LOAD_MODE_MMAP // without it, loading has crashed Termux
	params.use_extra_bufts = C.bool(options.Repack)
	if options.Repack {
		defer file.releaseWhileLoading(&params)()
	}
	cPath, free := cString(path)
	defer free()
	model := C.llama_model_load_from_file(cPath, params)
	if model == nil {
		_ = file.Close()
		return nil, loggedError()
	}
	C.return_freed_memory()
	file.findMappings()
	file.release() // the library has made every page resident
	return &Model{model: model, vocab: C.llama_model_get_vocab(model), file: file}, nil
}

// Close frees the model, after its contexts.
func (m *Model) Close() {
	C.llama_model_free(m.model)
	_ = m.file.Close()
}

// Width is the length of the state that the output layer reads.
func (m *Model) Width() int { return int(C.llama_model_n_embd(m.model)) }

// Heads counts the attention heads of a layer.
func (m *Model) Heads() int { return max(int(C.llama_model_n_head(m.model)), 1) }

// Parameters counts the weights.
func (m *Model) Parameters() int { return int(C.llama_model_n_params(m.model)) }

// Description gives the architecture, size and quantisation.
func (m *Model) Description() string {
	var buffer [128]C.char
	C.llama_model_desc(m.model, &buffer[0], C.size_t(len(buffer)))
	// The library guesses the size from the number of layers, and calls a 360M model 3B.
	parts := strings.SplitN(C.GoString(&buffer[0])+"  ", " ", 3)
	return fmt.Sprintf("%s %.0fM %s", parts[0], float64(m.Parameters())/1e6, strings.TrimSpace(parts[2]))
}

// ChatTemplate is the model's Jinja template, or empty.
func (m *Model) ChatTemplate() string { return C.GoString(C.llama_model_chat_template(m.model, nil)) }

// TrainedTokens is the longest text that the model was made for.
func (m *Model) TrainedTokens() int { return int(C.llama_model_n_ctx_train(m.model)) }

// Rewinds reports whether a sequence can be cut short. That of a hybrid or recurrent model cannot.
func (m *Model) Rewinds() bool {
	return !bool(C.llama_model_is_hybrid(m.model) || C.llama_model_is_recurrent(m.model))
}

func (m *Model) metadata(key string) string {
	cKey, free := cString(key)
	defer free()
	var buffer [64]C.char
	C.llama_model_meta_val_str(m.model, cKey, &buffer[0], C.size_t(len(buffer)))
	return C.GoString(&buffer[0])
}

// number is one of the architecture's own settings, or 0.
func (m *Model) number(key string) int {
	value, _ := strconv.Atoi(m.metadata(m.metadata("general.architecture") + "." + key))
	return value
}

// StateBytes estimates what a context holds for each token and for each sequence.
// Where the metadata does not say which layers are of which kind, it errs upwards.
func (m *Model) StateBytes() (token, sequence int) {
	layers, heads := int(C.llama_model_n_layer(m.model)), m.Heads()
	attending, recurrent := layers, layers
	if interval := m.number("full_attention_interval"); interval > 0 {
		attending, recurrent = layers/interval, layers-layers/interval
	}
	headSize := cmp.Or(m.number("attention.key_length"), m.Width()/heads)
	const halfBytes, floatBytes = 2, 4
	token = attending * cmp.Or(int(C.llama_model_n_head_kv(m.model)), heads) * 2 * headSize * halfBytes
	inner, state := m.number("ssm.inner_size"), m.number("ssm.state_size")
	convolution := max(m.number("ssm.conv_kernel")-1, 0) * (inner + 2*m.number("ssm.group_count")*state)
	return token, recurrent * (inner*state + convolution) * floatBytes
}
