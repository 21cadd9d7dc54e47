package llama

/*
#include <gguf.h>
#include <llama.h>

static void add_tensor(struct gguf_context *file, const char *name, enum ggml_type type, int dimensions, const int64_t *shape) {
	struct ggml_context *scratch = ggml_init((struct ggml_init_params){ggml_tensor_overhead(), NULL, true});
	gguf_add_tensor(file, ggml_set_name(ggml_new_tensor(scratch, type, dimensions, shape), name));
	ggml_free(scratch);
}
*/
import "C"

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"
	"unsafe"
)

// TensorType is how a tensor's numbers are stored.
type TensorType uint32

// The types that can be written.
const (
	F32  TensorType = C.GGML_TYPE_F32
	F16  TensorType = C.GGML_TYPE_F16
	BF16 TensorType = C.GGML_TYPE_BF16
)

// Tensor is one tensor to write.
type Tensor struct {
	Name  string
	Type  TensorType
	Shape []int64 // innermost first
	Write func(io.Writer) error
}

// GGUF is the content of a model file.
type GGUF struct {
	// Base optionally names a file whose metadata is the starting point.
	Base string
	// Metadata holds uint32, float32, bool, string, []int32 and []string values.
	Metadata map[string]any
	Tensors  []Tensor
}

const alignment = 32

// WriteFile streams the tensors, one at a time.
func (g GGUF) WriteFile(path string) error {
	header, err := g.header()
	if err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer file.Close()
	out := bufio.NewWriterSize(file, 1<<20)
	_, _ = out.Write(header) // Flush reports a failure
	for _, tensor := range g.Tensors {
		if err := tensor.Write(out); err != nil {
			return fmt.Errorf("writing %s: %w", tensor.Name, err)
		}
		size := int64(C.ggml_type_size(uint32(tensor.Type)))
		for _, length := range tensor.Shape {
			size *= length
		}
		_, _ = out.Write(make([]byte, -size&(alignment-1)))
	}
	return errors.Join(out.Flush(), file.Close())
}

func (g GGUF) header() ([]byte, error) {
	start()
	file := C.gguf_init_empty()
	defer C.gguf_free(file)
	if g.Base != "" {
		base, err := readHeader(g.Base)
		if err != nil {
			return nil, err
		}
		defer C.gguf_free(base)
		C.gguf_set_kv(file, base)
	}
	for _, key := range slices.Sorted(maps.Keys(g.Metadata)) {
		setValue(file, key, g.Metadata[key])
	}
	for _, tensor := range g.Tensors {
		cName, free := cString(tensor.Name)
		C.add_tensor(file, cName, uint32(tensor.Type), C.int(len(tensor.Shape)), (*C.int64_t)(&tensor.Shape[0]))
		free()
	}
	header := make([]byte, C.gguf_get_meta_size(file))
	C.gguf_get_meta_data(file, unsafe.Pointer(&header[0]))
	return header, nil
}

func readHeader(path string) (*C.struct_gguf_context, error) {
	start()
	cPath, free := cString(path)
	defer free()
	file := C.gguf_init_from_file(cPath, C.struct_gguf_init_params{no_alloc: true})
	if file == nil {
		return nil, loggedError()
	}
	return file, nil
}

// Pools reports whether a file is of a model that pools a text into one vector, as an encoder does.
func Pools(path string) (bool, error) {
	file, err := readHeader(path)
	if err != nil {
		return false, err
	}
	defer C.gguf_free(file)
	for key := range C.gguf_get_n_kv(file) {
		if strings.HasSuffix(C.GoString(C.gguf_get_key(file, key)), ".pooling_type") {
			return true, nil
		}
	}
	return false, nil
}

// Vocabulary is a byte-pair tokenizer, as a file's metadata has it.
type Vocabulary struct {
	Tokens, Merges []string
	Types          []int32
}

// ReadVocabulary reads a file's tokenizer.
func ReadVocabulary(path string) (Vocabulary, error) {
	file, err := readHeader(path)
	if err != nil {
		return Vocabulary{}, err
	}
	defer C.gguf_free(file)
	find := func(key string) C.int64_t {
		cKey, free := cString(key)
		defer free()
		return C.gguf_find_key(file, cKey)
	}
	texts := func(key C.int64_t) (list []string) {
		for i := range C.gguf_get_arr_n(file, key) {
			list = append(list, C.GoString(C.gguf_get_arr_str(file, key, i)))
		}
		return list
	}
	tokens, merges, types := find("tokenizer.ggml.tokens"), find("tokenizer.ggml.merges"), find("tokenizer.ggml.token_type")
	if min(tokens, merges, types) < 0 {
		return Vocabulary{}, fmt.Errorf("%s has no vocabulary", path)
	}
	kinds := unsafe.Slice((*int32)(C.gguf_get_arr_data(file, types)), C.gguf_get_arr_n(file, types))
	return Vocabulary{texts(tokens), texts(merges), slices.Clone(kinds)}, nil
}

func setValue(file *C.struct_gguf_context, key string, value any) {
	cKey, free := cString(key)
	defer free()
	switch value := value.(type) {
	case uint32:
		C.gguf_set_val_u32(file, cKey, C.uint32_t(value))
	case float32:
		C.gguf_set_val_f32(file, cKey, C.float(value))
	case bool:
		C.gguf_set_val_bool(file, cKey, C.bool(value))
	case string:
		cValue, free := cString(value)
		defer free()
		C.gguf_set_val_str(file, cKey, cValue)
	case []int32:
		C.gguf_set_arr_data(file, cKey, C.GGUF_TYPE_INT32, unsafe.Pointer(unsafe.SliceData(value)), C.size_t(len(value)))
	case []string:
		pointers := make([]*C.char, len(value))
		for i, text := range value {
			pointers[i], free = cString(text)
			defer free()
		}
		C.gguf_set_arr_str(file, cKey, unsafe.SliceData(pointers), C.size_t(len(pointers)))
	default:
		panic(fmt.Sprintf("GGUF metadata %s is a %T", key, value))
	}
}

var quantizations = map[string]uint32{
	"F16": C.LLAMA_FTYPE_MOSTLY_F16, "Q8_0": C.LLAMA_FTYPE_MOSTLY_Q8_0, "Q4_0": C.LLAMA_FTYPE_MOSTLY_Q4_0, "Q4_K_M": C.LLAMA_FTYPE_MOSTLY_Q4_K_M,
}

// Quantize rewrites a model in a smaller form, such as "Q8_0".
func Quantize(from, to, quantization string) error {
	start()
	params := C.llama_model_quantize_default_params()
	var known bool
	if params.ftype, known = quantizations[quantization]; !known {
		return fmt.Errorf("there is no quantisation %q", quantization)
	}
	params.nthread = C.int32_t(runtime.NumCPU())
	params.max_buf_size = 16 << 20 // by default it holds whole tensors, which a phone cannot spare
	cFrom, freeFrom := cString(from)
	defer freeFrom()
	cTo, freeTo := cString(to)
	defer freeTo()
	if C.llama_model_quantize(cFrom, cTo, &params) != 0 {
		return loggedError()
	}
	return nil
}

// WriteQuantized is WriteFile and Quantize, by way of a file beside the result.
func (g GGUF) WriteQuantized(path, quantization string) error {
	wide := path + ".wide"
	defer os.Remove(wide)
	if err := g.WriteFile(wide); err != nil {
		return err
	}
	return Quantize(wide, path, quantization)
}
