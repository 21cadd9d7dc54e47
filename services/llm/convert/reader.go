package convert

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"pipit/services/llm/llama"
)

var (
	readerTensor = regexp.MustCompile(`^distilbert\.transformer\.layer\.(\d+)\.(.+)\.(weight|bias)$`)
	readerNames  = map[string]string{
		"attention.q_lin": "attn_q", "attention.k_lin": "attn_k", "attention.v_lin": "attn_v", "attention.out_lin": "attn_output",
		"sa_layer_norm": "attn_output_norm", "ffn.lin1": "ffn_up", "ffn.lin2": "ffn_down", "output_layer_norm": "layer_output_norm",
	}
	rerankerNames = map[string]string{
		"bert.pooler.dense.weight": "cls.weight", "bert.pooler.dense.bias": "cls.bias",
		"classifier.weight": "cls.output.weight", "classifier.bias": "cls.output.bias",
	}
)

// describeReader covers a DistilBERT that answers questions. llama.cpp runs it as a BERT
// with no pooling, and refuses tensors that it does not know, so the answer head goes in the metadata.
func describeReader(folder string) (architecture, error) {
	var config struct {
		Width       uint32 `json:"dim"`
		FeedForward uint32 `json:"hidden_dim"`
		Layers      uint32 `json:"n_layers"`
		Heads       uint32 `json:"n_heads"`
		Context     uint32 `json:"max_position_embeddings"`
		Vocabulary  uint32 `json:"vocab_size"`
	}
	var tokenizer tokenizerFile
	if err := errors.Join(readJSON(folder, "config.json", &config), readJSON(folder, "tokenizer.json", &tokenizer)); err != nil {
		return architecture{}, err
	}
	const epsilon = 1e-12 // fixed in DistilBERT's code
	metadata, err := bertMetadata(bertConfig{
		Width: config.Width, FeedForward: config.FeedForward, Layers: config.Layers, Heads: config.Heads,
		Context: config.Context, Vocabulary: config.Vocabulary, TokenTypes: 1, Epsilon: epsilon,
	}, tokenizer)
	if err != nil {
		return architecture{}, err
	}
	metadata["bert.pooling_type"] = noPooling
	metadata["tokenizer.ggml.normalizer.lowercase"] = tokenizer.Normalizer.Lowercase
	finish := func(tensors []llama.Tensor) ([]llama.Tensor, error) {
		var head bytes.Buffer
		for _, name := range []string{"qa_outputs.weight", "qa_outputs.bias"} {
			at, err := findFloats(tensors, name)
			if err == nil {
				err = tensors[at].Write(&head)
			}
			if err != nil {
				return nil, err
			}
			tensors = slices.Delete(tensors, at, at+1)
		}
		metadata[llama.AnswerHeadKey] = base64.StdEncoding.EncodeToString(head.Bytes())
		return tensors, nil
	}
	return architecture{metadata: metadata, place: placeReader, finish: finish}, nil
}

func placeReader(name string) (string, int, error) {
	if strings.HasPrefix(name, "qa_outputs.") {
		return name, 0, nil
	}
	if match := readerTensor.FindStringSubmatch(name); match != nil && readerNames[match[2]] != "" {
		return "blk." + match[1] + "." + readerNames[match[2]] + "." + match[3], 0, nil
	}
	return placeBERT(strings.TrimPrefix(name, "distilbert."))
}

// describeReranker covers a BERT that scores a question with a passage. It was trained with the passage's
// tokens marked as a second type, which llama.cpp cannot do. So each token gets a twin with that mark added in.
func describeReranker(config bertConfig, metadata map[string]any) architecture {
	tokens, types := metadata["tokenizer.ggml.tokens"].([]string), metadata["tokenizer.ggml.token_type"].([]int32)
	for id := range config.Vocabulary {
		tokens, types = append(tokens, fmt.Sprintf("[%d]", id)), append(types, unusedToken)
	}
	metadata["tokenizer.ggml.tokens"], metadata["tokenizer.ggml.token_type"] = tokens, types
	metadata["bert.pooling_type"], metadata[llama.SecondTextKey] = rankPooling, config.Vocabulary
	place := func(name string) (string, int, error) {
		if placed := rerankerNames[name]; placed != "" {
			return placed, 0, nil
		}
		return placeBERT(strings.TrimPrefix(name, "bert."))
	}
	return architecture{metadata: metadata, place: place, finish: addTwins}
}

func addTwins(tensors []llama.Tensor) ([]llama.Tensor, error) {
	words, noWords := findFloats(tensors, "token_embd.weight")
	marks, noMarks := findFloats(tensors, "token_types.weight")
	if err := errors.Join(noWords, noMarks); err != nil {
		return nil, err
	}
	first := tensors[words]
	width := int(first.Shape[0])
	tensors[words].Shape = []int64{first.Shape[0], 2 * first.Shape[1]}
	tensors[words].Write = func(out io.Writer) error {
		rows, rowsFailed := readFloats(first)
		mark, marksFailed := readFloats(tensors[marks])
		if err := errors.Join(rowsFailed, marksFailed, binary.Write(out, binary.LittleEndian, rows)); err != nil {
			return err
		}
		if len(mark) != 2*width {
			return errors.New("the model does not have two types of token")
		}
		for i := range rows {
			rows[i] += mark[width+i%width] - mark[i%width]
		}
		return binary.Write(out, binary.LittleEndian, rows)
	}
	return tensors, nil
}

func findFloats(tensors []llama.Tensor, name string) (int, error) {
	at := slices.IndexFunc(tensors, func(t llama.Tensor) bool { return t.Name == name && t.Type == llama.F32 })
	if at < 0 {
		return 0, fmt.Errorf("there is no tensor %s of 32-bit numbers", name)
	}
	return at, nil
}

func readFloats(tensor llama.Tensor) ([]float32, error) {
	var data bytes.Buffer
	if err := tensor.Write(&data); err != nil {
		return nil, err
	}
	values := make([]float32, data.Len()/4)
	_, err := binary.Decode(data.Bytes(), binary.LittleEndian, values)
	return values, err
}
