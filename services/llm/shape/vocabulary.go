package shape

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"pipit/services/llm/llama"
	"pipit/services/llm/thinking"
)

const (
	qwenVocabulary = 248320
	qwenMerges     = 247587

	// The kinds of token, as GGUF numbers them.
	normalToken, controlToken, addedToken, unusedToken = 1, 3, 4, 5
)

// qwenTokenizer grows Qwen2's vocabulary, which llama.cpp's source has, to the size of Qwen3.5's, and gives it the think tokens.
// The new tokens join pieces of other scripts than Latin, so English is tokenized as before.
func qwenTokenizer(path string) (map[string]any, error) {
	v, err := llama.ReadVocabulary(path)
	if err != nil {
		return nil, err
	}
	normal := slices.IndexFunc(v.Types, func(kind int32) bool { return kind != normalToken })
	if normal < 0 {
		return nil, errors.New(path + " has no control tokens")
	}
	tokens, merges := v.Tokens[:normal], v.Merges
	// A token is spelled with a character for each byte, and these begin the three bytes of a Chinese character.
	const chineseStarts = "äåæçèé"
	known, chinese := map[string]bool{}, map[int][]string{}
	for _, token := range tokens {
		known[token] = true
		if first, _ := utf8.DecodeRuneInString(token); strings.ContainsRune(chineseStarts, first) {
			length := utf8.RuneCountInString(token)
			chinese[length] = append(chinese[length], token)
		}
	}
	for _, character := range chinese[3] {
		for _, word := range chinese[6] {
			if len(merges) < qwenMerges && !known[character+word] {
				tokens, merges = append(tokens, character+word), append(merges, character+" "+word)
			}
		}
	}

	types := slices.Repeat([]int32{normalToken}, len(tokens))
	tokens = append(tokens, "<|endoftext|>", "<|im_start|>", "<|im_end|>", thinking.Open, thinking.Close)
	types = append(types, controlToken, controlToken, controlToken, addedToken, addedToken)
	for id := len(tokens); id < qwenVocabulary; id++ {
		tokens, types = append(tokens, fmt.Sprintf("[PAD%d]", id)), append(types, unusedToken)
	}
	endOfText, endOfTurn := uint32(slices.Index(tokens, "<|endoftext|>")), uint32(slices.Index(tokens, "<|im_end|>"))
	return map[string]any{
		"tokenizer.ggml.tokens": tokens, "tokenizer.ggml.token_type": types, "tokenizer.ggml.merges": merges,
		"tokenizer.ggml.bos_token_id": endOfText, "tokenizer.ggml.padding_token_id": endOfText, "tokenizer.ggml.eos_token_id": endOfTurn,
	}, nil
}
