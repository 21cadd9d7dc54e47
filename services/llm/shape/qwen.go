// Package shape makes models with random weights. They cost what the real ones
// do and exercise the same code, so tests and benchmarks need no download.
package shape

import (
	"encoding/binary"
	"fmt"
	"io"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"pipit/services/llm/llama"
)

// Qwen sizes a model of the default's hybrid architecture, Qwen3.5.
type Qwen struct {
	Layers, Width, FeedForward int64
	Heads, KVHeads, HeadSize   int64
	StateSize, StateHeads      int64
}

// Shapes: the default model's own, and one that is quick to make and run.
var (
	FullQwen = Qwen{Layers: 24, Width: 1024, FeedForward: 3584, Heads: 8, KVHeads: 2, HeadSize: 256, StateSize: 128, StateHeads: 16}
	TinyQwen = Qwen{Layers: 4, Width: 64, FeedForward: 128, Heads: 2, KVHeads: 1, HeadSize: 64, StateSize: 32, StateHeads: 2}
)

const (
	qwenKernel   = 4
	fullInterval = 4
)

// RandomQwen describes a model with seeded random weights. Its chat template is the real one,
// and its vocabulary has the real size. Both come from the llama.cpp source in llamaSource.
func RandomQwen(llamaSource string, shape Qwen) (llama.GGUF, error) {
	template, err := os.ReadFile(filepath.Join(llamaSource, "models/templates/Qwen3.5-4B.jinja"))
	if err != nil {
		return llama.GGUF{}, err
	}
	vocabulary := filepath.Join(llamaSource, "models/ggml-vocab-qwen35.gguf")
	tokenizer, err := qwenTokenizer(vocabulary)
	if err != nil {
		return llama.GGUF{}, err
	}
	model := shape.weights(qwenVocabulary)
	model.Base = vocabulary
	model.Metadata["tokenizer.chat_template"] = string(template)
	maps.Copy(model.Metadata, tokenizer)
	return model, nil
}

func (shape Qwen) weights(vocabulary int64) llama.GGUF {
	inner := shape.StateSize * shape.StateHeads
	metadata := map[string]any{
		"general.architecture":                    "qwen35",
		"qwen35.attention.layer_norm_rms_epsilon": float32(1e-6),
		"qwen35.rope.freq_base":                   float32(1e7),
		"qwen35.rope.dimension_sections":          []int32{11, 11, 10, 0},
	}
	for key, value := range map[string]int64{
		"block_count": shape.Layers, "context_length": 262144, "embedding_length": shape.Width, "feed_forward_length": shape.FeedForward,
		"attention.head_count": shape.Heads, "attention.head_count_kv": shape.KVHeads,
		"attention.key_length": shape.HeadSize, "attention.value_length": shape.HeadSize, "rope.dimension_count": 64,
		"ssm.conv_kernel": qwenKernel, "ssm.inner_size": inner, "ssm.state_size": shape.StateSize,
		"ssm.time_step_rank": shape.StateHeads, "ssm.group_count": shape.StateHeads, "full_attention_interval": fullInterval,
	} {
		metadata["qwen35."+key] = uint32(value)
	}
	return llama.GGUF{Metadata: metadata, Tensors: qwenTensors(shape, inner, vocabulary)}
}

func qwenTensors(s Qwen, inner, vocabulary int64) []llama.Tensor {
	random := rand.New(rand.NewPCG(35, 0))
	tensors := []llama.Tensor{matrix(random, "token_embd.weight", s.Width, vocabulary), constant("output_norm.weight", 1, s.Width)}
	for layer := range s.Layers {
		name := func(part string) string { return fmt.Sprintf("blk.%d.%s", layer, part) }
		weight := func(part string, in, out int64) llama.Tensor { return matrix(random, name(part+".weight"), in, out) }
		norm := func(part string, size int64) llama.Tensor { return constant(name(part+".weight"), 1, size) }
		tensors = append(tensors, norm("attn_norm", s.Width), norm("post_attention_norm", s.Width),
			weight("ffn_gate", s.Width, s.FeedForward), weight("ffn_up", s.Width, s.FeedForward), weight("ffn_down", s.FeedForward, s.Width))
		if (layer+1)%fullInterval == 0 {
			tensors = append(tensors, weight("attn_q", s.Width, 2*s.Heads*s.HeadSize), weight("attn_output", s.Heads*s.HeadSize, s.Width),
				weight("attn_k", s.Width, s.KVHeads*s.HeadSize), weight("attn_v", s.Width, s.KVHeads*s.HeadSize),
				norm("attn_q_norm", s.HeadSize), norm("attn_k_norm", s.HeadSize))
		} else {
			tensors = append(tensors, weight("attn_qkv", s.Width, 3*inner), weight("attn_gate", s.Width, inner), weight("ssm_out", inner, s.Width),
				weight("ssm_alpha", s.Width, s.StateHeads), weight("ssm_beta", s.Width, s.StateHeads), norm("ssm_norm", s.StateSize),
				constant(name("ssm_conv1d.weight"), 0.5, qwenKernel, 3*inner),
				constant(name("ssm_dt.bias"), 0, s.StateHeads), constant(name("ssm_a"), -0.05, s.StateHeads))
		}
	}
	return tensors
}

// matrix is scaled so that activations keep their size. A small layer has full precision, so that tests can compare logits closely.
func matrix(random *rand.Rand, name string, in, out int64) llama.Tensor {
	scale := float32(math.Sqrt(12 / float64(in)))
	kind := llama.BF16
	if in*out <= 1<<16 && name != "token_embd.weight" {
		kind = llama.F32
	}
	return llama.Tensor{Name: name, Type: kind, Shape: []int64{in, out}, Write: func(w io.Writer) error {
		var row []byte
		for range out {
			row = row[:0]
			for range in {
				if bits := math.Float32bits((random.Float32() - 0.5) * scale); kind == llama.F32 {
					row = binary.LittleEndian.AppendUint32(row, bits)
				} else {
					row = binary.LittleEndian.AppendUint16(row, uint16(bits>>16))
				}
			}
			if _, err := w.Write(row); err != nil {
				return err
			}
		}
		return nil
	}}
}

func constant(name string, value float32, shape ...int64) llama.Tensor {
	count := int64(1)
	for _, length := range shape {
		count *= length
	}
	return llama.Tensor{Name: name, Type: llama.F32, Shape: shape, Write: func(w io.Writer) error {
		return binary.Write(w, binary.LittleEndian, slices.Repeat([]float32{value}, int(count)))
	}}
}

// WriteFullQwen writes the default model's shape, in its quantisation.
func WriteFullQwen(llamaSource, path string) error {
	model, err := RandomQwen(llamaSource, FullQwen)
	if err != nil {
		return err
	}
	return model.WriteQuantized(path, "Q4_K_M")
}
