// Package convert turns a publisher's safetensors into GGUF, without Python.
package convert

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/nlpodyssey/safetensors"

	"pipit/services/llm/llama"
)

// architecture is what differs between families of models.
type architecture struct {
	metadata map[string]any
	// place gives a tensor's GGUF name, or "" to drop it, and the number of heads whose rows must be permuted, or 0.
	place func(name string) (gguf string, heads int, err error)
	// finish, if set, changes the tensors or the metadata before they are written.
	finish func([]llama.Tensor) ([]llama.Tensor, error)
}

// Folder converts the model.safetensors, config.json and tokenizer files in a folder.
func Folder(folder, target, quantization string) error {
	var config struct {
		ModelType string `json:"model_type"`
	}
	if err := readJSON(folder, "config.json", &config); err != nil {
		return err
	}
	describe := map[string]func(string) (architecture, error){"llama": describeLlama, "bert": describeBERT, "distilbert": describeReader}[config.ModelType]
	if describe == nil {
		return fmt.Errorf("pipit cannot convert a model of type %q: get a GGUF file of it instead", config.ModelType)
	}
	arch, err := describe(folder)
	if err != nil {
		return err
	}
	weights, err := os.Open(filepath.Join(folder, "model.safetensors"))
	if err != nil {
		return err
	}
	defer weights.Close()
	tensors, err := readTensors(weights, arch)
	if err == nil && arch.finish != nil {
		tensors, err = arch.finish(tensors)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", weights.Name(), err)
	}
	return llama.GGUF{Metadata: arch.metadata, Tensors: tensors}.WriteQuantized(target, quantization)
}

func readJSON(folder, name string, into any) error {
	content, err := os.ReadFile(filepath.Join(folder, name))
	if err != nil {
		return err
	}
	if err := json.Unmarshal(content, into); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

var tensorTypes = map[safetensors.DType]llama.TensorType{safetensors.F32: llama.F32, safetensors.BF16: llama.BF16}

// readTensors reads only the header. The weights stay on disk until each is written.
func readTensors(file *os.File, arch architecture) ([]llama.Tensor, error) {
	var headerSize int64
	if err := binary.Read(file, binary.LittleEndian, &headerSize); err != nil {
		return nil, err
	}
	var header safetensors.Metadata
	if err := json.NewDecoder(io.LimitReader(file, headerSize)).Decode(&header); err != nil {
		return nil, err
	}
	var tensors []llama.Tensor
	infos := header.Tensors()
	for _, name := range slices.Sorted(maps.Keys(infos)) {
		info := infos[name]
		placed, heads, err := arch.place(name)
		if err != nil {
			return nil, err
		}
		if placed == "" {
			continue
		}
		tensor := llama.Tensor{Name: placed}
		var known bool
		if tensor.Type, known = tensorTypes[info.DType]; !known || len(info.Shape) == 0 || len(info.Shape) > 2 {
			return nil, fmt.Errorf("tensor %s is %v of shape %v, which pipit cannot convert", name, info.DType, info.Shape)
		}
		for _, length := range slices.Backward(info.Shape) {
			tensor.Shape = append(tensor.Shape, int64(length))
		}
		data := io.NewSectionReader(file, 8+headerSize+int64(info.DataOffsets[0]), int64(info.DataOffsets[1]-info.DataOffsets[0]))
		switch {
		case heads > 0:
			tensor.Write = func(out io.Writer) error { return permuteRows(out, data, int64(info.Shape[0]), int64(heads)) }
		case len(info.Shape) == 1 && tensor.Type == llama.BF16:
			tensor.Type, tensor.Write = llama.F32, func(out io.Writer) error { return widen(out, data) }
		default:
			tensor.Write = func(out io.Writer) error { return copyAll(out, data) }
		}
		tensors = append(tensors, tensor)
	}
	return tensors, nil
}

// copyAll fails on a file that was cut short.
func copyAll(out io.Writer, data *io.SectionReader) error {
	_, err := io.CopyN(out, io.NewSectionReader(data, 0, data.Size()), data.Size())
	return err
}

// permuteRows interleaves the halves of each head: llama.cpp rotates neighbouring dimensions, and transformers opposite ones.
func permuteRows(out io.Writer, data *io.SectionReader, rows, heads int64) error {
	rowBytes, headRows := data.Size()/rows, rows/heads
	for row := range rows {
		within := row % headRows
		source := row - within + within/2 + within%2*headRows/2
		if err := copyAll(out, io.NewSectionReader(data, source*rowBytes, rowBytes)); err != nil {
			return err
		}
	}
	return nil
}

// widen writes BF16 as F32, which is what llama.cpp wants of a norm or a bias.
func widen(out io.Writer, data *io.SectionReader) error {
	narrow := make([]uint16, data.Size()/2)
	if err := binary.Read(data, binary.LittleEndian, narrow); err != nil {
		return err
	}
	wide := make([]uint32, len(narrow))
	for i, bits := range narrow {
		wide[i] = uint32(bits) << 16
	}
	return binary.Write(out, binary.LittleEndian, wide)
}
