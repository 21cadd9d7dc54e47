package shape

import (
	"fmt"
	"math/rand/v2"

	"pipit/services/llm/llama"
)

// BareVocabulary counts a bare model's tokens.
const BareVocabulary = 256

// Bare is a few narrow layers with no tokenizer, which load in a moment: the default's hybrid ones, or Llama's plain attention.
func Bare(hybrid bool) llama.GGUF {
	model, architecture := TinyQwen.weights(BareVocabulary), "qwen35"
	if !hybrid {
		model, architecture = tinyLlama(), "llama"
	}
	model.Metadata["tokenizer.ggml.model"], model.Metadata[architecture+".vocab_size"] = "none", uint32(BareVocabulary)
	return model
}

func tinyLlama() llama.GGUF {
	const layers, width = 2, 64
	random := rand.New(rand.NewPCG(2, 0))
	tensors := []llama.Tensor{matrix(random, "token_embd.weight", width, BareVocabulary), constant("output_norm.weight", 1, width)}
	for layer := range layers {
		for _, part := range []string{"attn_norm", "ffn_norm"} {
			tensors = append(tensors, constant(fmt.Sprintf("blk.%d.%s.weight", layer, part), 1, width))
		}
		for _, part := range []string{"attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"} {
			tensors = append(tensors, matrix(random, fmt.Sprintf("blk.%d.%s.weight", layer, part), width, width))
		}
	}
	return llama.GGUF{Tensors: tensors, Metadata: map[string]any{
		"general.architecture": "llama", "llama.block_count": uint32(layers), "llama.context_length": uint32(2048),
		"llama.embedding_length": uint32(width), "llama.feed_forward_length": uint32(width),
		"llama.attention.head_count": uint32(2), "llama.attention.layer_norm_rms_epsilon": float32(1e-6),
	}}
}
