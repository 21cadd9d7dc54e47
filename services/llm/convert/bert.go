package convert

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// The kinds of pooling in GGUF.
const (
	noPooling   uint32 = 0
	meanPooling uint32 = 1
	rankPooling uint32 = 4
)

var (
	bertTensor = regexp.MustCompile(`^(?:encoder\.layer\.(\d+)\.)?(.+)\.(weight|bias)$`)
	bertNames  = map[string]string{
		"embeddings.word_embeddings": "token_embd", "embeddings.position_embeddings": "position_embd",
		"embeddings.token_type_embeddings": "token_types", "embeddings.LayerNorm": "token_embd_norm",
		"attention.self.query": "attn_q", "attention.self.key": "attn_k", "attention.self.value": "attn_v",
		"attention.output.dense": "attn_output", "attention.output.LayerNorm": "attn_output_norm",
		"intermediate.dense": "ffn_up", "output.dense": "ffn_down", "output.LayerNorm": "layer_output_norm",
	}
)

// bertConfig is what is used of config.json.
type bertConfig struct {
	Architectures []string
	Width         uint32  `json:"hidden_size"`
	FeedForward   uint32  `json:"intermediate_size"`
	Layers        uint32  `json:"num_hidden_layers"`
	Heads         uint32  `json:"num_attention_heads"`
	Context       uint32  `json:"max_position_embeddings"`
	Vocabulary    uint32  `json:"vocab_size"`
	TokenTypes    uint32  `json:"type_vocab_size"`
	Epsilon       float32 `json:"layer_norm_eps"`
}

// describeBERT covers a reranker, and a sentence encoder that takes the mean of a BERT's outputs.
func describeBERT(folder string) (architecture, error) {
	var config bertConfig
	var tokenizer tokenizerFile
	if err := errors.Join(readJSON(folder, "config.json", &config), readJSON(folder, "tokenizer.json", &tokenizer)); err != nil {
		return architecture{}, err
	}
	metadata, err := bertMetadata(config, tokenizer)
	if err != nil {
		return architecture{}, err
	}
	if slices.Contains(config.Architectures, "BertForSequenceClassification") {
		return describeReranker(config, metadata), nil
	}
	return architecture{metadata: metadata, place: placeBERT}, nil
}

func bertMetadata(config bertConfig, tokenizer tokenizerFile) (map[string]any, error) {
	ids := tokenizer.Model.Vocab
	// WordPiece marks the pieces that continue a word, and llama.cpp those that begin one.
	tokens, types, err := tokenizer.table(config.Vocabulary, func(token string) string {
		if piece, continues := strings.CutPrefix(token, "##"); continues {
			return piece
		}
		return "▁" + token
	})
	if err != nil {
		return nil, err
	}
	return map[string]any{
		"general.architecture":              "bert",
		"bert.block_count":                  config.Layers,
		"bert.context_length":               config.Context,
		"bert.embedding_length":             config.Width,
		"bert.feed_forward_length":          config.FeedForward,
		"bert.attention.head_count":         config.Heads,
		"bert.attention.layer_norm_epsilon": config.Epsilon,
		"bert.attention.causal":             false,
		"bert.pooling_type":                 meanPooling,
		"tokenizer.ggml.model":              "bert",
		"tokenizer.ggml.tokens":             tokens,
		"tokenizer.ggml.token_type":         types,
		"tokenizer.ggml.token_type_count":   config.TokenTypes,
		"tokenizer.ggml.bos_token_id":       ids["[CLS]"],
		"tokenizer.ggml.seperator_token_id": ids["[SEP]"], // so spelled by llama.cpp
		"tokenizer.ggml.unknown_token_id":   ids["[UNK]"],
		"tokenizer.ggml.padding_token_id":   ids["[PAD]"],
		"tokenizer.ggml.mask_token_id":      ids["[MASK]"],
	}, nil
}

func placeBERT(name string) (string, int, error) {
	if strings.HasPrefix(name, "pooler.") || name == "embeddings.position_ids" {
		return "", 0, nil
	}
	match := bertTensor.FindStringSubmatch(name)
	if match == nil || bertNames[match[2]] == "" {
		return "", 0, fmt.Errorf("tensor %s is not one of BERT's", name)
	}
	placed := bertNames[match[2]] + "." + match[3]
	if match[1] != "" {
		placed = "blk." + match[1] + "." + placed
	}
	return placed, 0, nil
}
