package whisper

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nlpodyssey/safetensors"

	"pipit/services/whisper/whispercpp"
)

const fileMagic = 0x67676d6c // "ggml"

// Convert writes the publisher's files in a folder as a whisper.cpp model at Q8_0.
// That project's models/convert-h5-to-ggml.py defines the format.
func Convert(folder, target string) error {
	file, err := os.Create(target)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file) // it keeps the first error for Flush
	err = errors.Join(writeSizes(out, folder), writeFilters(out, folder), writeVocabulary(out, folder), writeTensors(out, folder))
	return errors.Join(err, out.Flush(), file.Close())
}

func readJSON(folder, name string, into any) error {
	content, err := os.ReadFile(filepath.Join(folder, name))
	if err == nil {
		err = json.Unmarshal(content, into)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func writeNumbers(out *bufio.Writer, numbers ...int) {
	for _, number := range numbers {
		_ = binary.Write(out, binary.LittleEndian, int32(number))
	}
}

func writeSizes(out *bufio.Writer, folder string) error {
	var config map[string]any
	if err := readJSON(folder, "config.json", &config); err != nil {
		return err
	}
	writeNumbers(out, fileMagic)
	for _, key := range []string{
		"vocab_size", "max_source_positions", "d_model", "encoder_attention_heads", "encoder_layers",
		"max_target_positions", "d_model", "decoder_attention_heads", "decoder_layers", "num_mel_bins",
	} {
		size, ok := config[key].(float64)
		if !ok {
			return fmt.Errorf("config.json has no %s, so it is not Whisper's", key)
		}
		writeNumbers(out, int(size))
	}
	writeNumbers(out, whispercpp.FileTypeQ8)
	return nil
}

func writeFilters(out *bufio.Writer, folder string) error {
	var preprocessor struct {
		Filters [][]float32 `json:"mel_filters"`
	}
	if err := readJSON(folder, "preprocessor_config.json", &preprocessor); err != nil {
		return err
	}
	if len(preprocessor.Filters) == 0 {
		return errors.New("preprocessor_config.json has no mel_filters")
	}
	writeNumbers(out, len(preprocessor.Filters), len(preprocessor.Filters[0]))
	return binary.Write(out, binary.LittleEndian, slices.Concat(preprocessor.Filters...))
}

// writeVocabulary undoes GPT-2's spelling of bytes: a visible one is itself, and the others count up from U+0100.
func writeVocabulary(out *bufio.Writer, folder string) error {
	var ids map[string]int
	if err := readJSON(folder, "vocab.json", &ids); err != nil {
		return err
	}
	byteOf, next := map[rune]byte{}, rune(256)
	for r := range rune(256) {
		if visible := r > ' ' && r < 0x7F || r > 0xA0 && r != 0xAD; visible {
			byteOf[r] = byte(r)
		} else {
			byteOf[next] = byte(r)
			next++
		}
	}
	writeNumbers(out, len(ids))
	for _, piece := range slices.SortedFunc(maps.Keys(ids), func(a, b string) int { return ids[a] - ids[b] }) {
		writeNumbers(out, len([]rune(piece)))
		for _, r := range piece {
			_ = out.WriteByte(byteOf[r])
		}
	}
	return nil
}

// tensorNames turns the names of transformers into OpenAI's. At each place the first that fits is taken.
var tensorNames = strings.NewReplacer(
	"model.", "", "layers", "blocks",
	"encoder.layer_norm", "encoder.ln_post", "decoder.layer_norm", "decoder.ln",
	"embed_positions.weight", "positional_embedding", "embed_tokens", "token_embedding",
	"self_attn_layer_norm", "attn_ln", "encoder_attn_layer_norm", "cross_attn_ln", "final_layer_norm", "mlp_ln",
	"self_attn", "attn", "encoder_attn", "cross_attn",
	"q_proj", "query", "k_proj", "key", "v_proj", "value", "out_proj", "out", "fc1", "mlp.0", "fc2", "mlp.2",
)

func writeTensors(out *bufio.Writer, folder string) error {
	file, err := os.Open(filepath.Join(folder, "model.safetensors"))
	if err != nil {
		return err
	}
	defer file.Close()
	var headerSize int64
	if err := binary.Read(file, binary.LittleEndian, &headerSize); err != nil {
		return err
	}
	var header safetensors.Metadata
	if err := json.NewDecoder(io.LimitReader(file, headerSize)).Decode(&header); err != nil {
		return err
	}
	tensors := header.Tensors()
	for _, name := range slices.Sorted(maps.Keys(tensors)) {
		info := tensors[name]
		if info.DType != safetensors.F32 || len(info.Shape) == 0 {
			return fmt.Errorf("tensor %s is %v of shape %v, which pipit cannot convert", name, info.DType, info.Shape)
		}
		var shape []int
		for _, length := range slices.Backward(info.Shape) {
			shape = append(shape, int(length))
		}
		data := io.NewSectionReader(file, 8+headerSize+int64(info.DataOffsets[0]), int64(info.DataOffsets[1]-info.DataOffsets[0]))
		if err := writeTensor(out, tensorNames.Replace(name), shape, data); err != nil {
			return fmt.Errorf("tensor %s: %w", name, err)
		}
	}
	return nil
}

// writeTensor takes the shape with the length of a row first.
func writeTensor(out *bufio.Writer, name string, shape []int, data *io.SectionReader) error {
	row, precision := make([]float32, shape[0]), whispercpp.F32
	switch convolution := strings.Contains(name, ".conv"); {
	case convolution && len(shape) == 1:
		shape = []int{1, shape[0]}
	case convolution:
		precision = whispercpp.F16
	case len(shape) == 2 && !strings.HasSuffix(name, "positional_embedding"):
		precision = whispercpp.Q8
	}
	writeNumbers(out, len(shape), len(name), int(precision))
	writeNumbers(out, shape...)
	_, _ = out.WriteString(name)
	rows := bufio.NewReader(data)
	for range data.Size() / int64(binary.Size(row)) {
		if err := binary.Read(rows, binary.LittleEndian, row); err != nil {
			return err
		}
		_, _ = out.Write(precision.Pack(row))
	}
	return nil
}
