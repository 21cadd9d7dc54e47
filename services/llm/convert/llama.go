package convert

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
)

var (
	llamaLayer = regexp.MustCompile(`^model\.layers\.(\d+)\.(.+)\.weight$`)
	llamaNames = map[string]string{
		"model.embed_tokens.weight": "token_embd.weight", "model.norm.weight": "output_norm.weight", "lm_head.weight": "output.weight",
	}
	llamaLayerNames = map[string]string{
		"input_layernorm": "attn_norm", "post_attention_layernorm": "ffn_norm",
		"self_attn.q_proj": "attn_q", "self_attn.k_proj": "attn_k", "self_attn.v_proj": "attn_v", "self_attn.o_proj": "attn_output",
		"mlp.gate_proj": "ffn_gate", "mlp.up_proj": "ffn_up", "mlp.down_proj": "ffn_down",
	}
)

// describeLlama covers the Llama architecture with SmolLM's tokenizer.
func describeLlama(folder string) (architecture, error) {
	var config struct {
		Width       uint32  `json:"hidden_size"`
		FeedForward uint32  `json:"intermediate_size"`
		Layers      uint32  `json:"num_hidden_layers"`
		Heads       uint32  `json:"num_attention_heads"`
		KVHeads     uint32  `json:"num_key_value_heads"`
		Context     uint32  `json:"max_position_embeddings"`
		Vocabulary  uint32  `json:"vocab_size"`
		BOS         uint32  `json:"bos_token_id"`
		EOS         uint32  `json:"eos_token_id"`
		Epsilon     float32 `json:"rms_norm_eps"`
		RopeBase    float32 `json:"rope_theta"`
	}
	var tokenizer tokenizerFile
	var chat struct {
		Template string `json:"chat_template"`
	}
	if err := errors.Join(readJSON(folder, "config.json", &config), readJSON(folder, "tokenizer.json", &tokenizer), readJSON(folder, "tokenizer_config.json", &chat)); err != nil {
		return architecture{}, err
	}
	// Another tokenizer under SmolLM's name would give fluent nonsense.
	if !slices.Equal(tokenizer.Before.Steps, []struct{ Type string }{{"Digits"}, {"ByteLevel"}}) {
		return architecture{}, errors.New("pipit converts a Llama only with SmolLM's tokenizer: get a GGUF file of this one instead")
	}
	tokens, types, err := tokenizer.table(config.Vocabulary, func(token string) string { return token })
	if err != nil {
		return architecture{}, err
	}
	heads := map[string]int{"attn_q": int(config.Heads), "attn_k": int(config.KVHeads)}
	return architecture{
		metadata: map[string]any{
			"general.architecture":                   "llama",
			"llama.block_count":                      config.Layers,
			"llama.context_length":                   config.Context,
			"llama.embedding_length":                 config.Width,
			"llama.feed_forward_length":              config.FeedForward,
			"llama.attention.head_count":             config.Heads,
			"llama.attention.head_count_kv":          config.KVHeads,
			"llama.attention.layer_norm_rms_epsilon": config.Epsilon,
			"llama.rope.freq_base":                   config.RopeBase,
			"llama.rope.dimension_count":             config.Width / config.Heads,
			"tokenizer.ggml.model":                   "gpt2",
			"tokenizer.ggml.pre":                     "smollm", // without it the text is still fluent, and the tokens wrong
			"tokenizer.ggml.tokens":                  tokens,
			"tokenizer.ggml.token_type":              types,
			"tokenizer.ggml.merges":                  tokenizer.Model.Merges,
			"tokenizer.ggml.bos_token_id":            config.BOS,
			"tokenizer.ggml.eos_token_id":            config.EOS,
			"tokenizer.ggml.add_bos_token":           false,
			"tokenizer.ggml.add_space_prefix":        false,
			"tokenizer.chat_template":                chat.Template,
		},
		place: func(name string) (string, int, error) {
			if placed, ok := llamaNames[name]; ok {
				return placed, 0, nil
			}
			if match := llamaLayer.FindStringSubmatch(name); match != nil && llamaLayerNames[match[2]] != "" {
				part := llamaLayerNames[match[2]]
				return "blk." + match[1] + "." + part + ".weight", heads[part], nil
			}
			return "", 0, fmt.Errorf("tensor %s is not one of Llama's", name)
		},
	}, nil
}
