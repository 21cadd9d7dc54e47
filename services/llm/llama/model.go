package llama

// #include <llama.h>
import "C"

import (
	"fmt"
	"strings"
	"unsafe"
)

// Token is an index into a model's vocabulary.
type Token = int32

// Model is a GGUF file, mapped into memory.
type Model struct {
	model *C.struct_llama_model
	vocab *C.struct_llama_vocab
}

// ModelOptions says how to load a model.
type ModelOptions struct {
	// Repack copies the weights into a layout that is faster on some CPUs, at the cost of that much memory.
	Repack bool
}

// LoadModel opens a GGUF file.
func LoadModel(path string, options ModelOptions) (*Model, error) {
	start()
	params := C.llama_model_default_params()
	params.load_mode = C.LLAMA_LOAD_MODE_MMAP // without it, loading has crashed Termux
	params.use_extra_bufts = C.bool(options.Repack)
	cPath, free := cString(path)
	defer free()
	model := C.llama_model_load_from_file(cPath, params)
	if model == nil {
		return nil, loggedError()
	}
	return &Model{model, C.llama_model_get_vocab(model)}, nil
}

// Close frees the model, after its contexts.
func (m *Model) Close() { C.llama_model_free(m.model) }

// Description gives the architecture, size and quantisation.
func (m *Model) Description() string {
	var buffer [128]C.char
	C.llama_model_desc(m.model, &buffer[0], C.size_t(len(buffer)))
	// The library guesses the size from the number of layers, and calls a 360M model 3B.
	parts := strings.SplitN(C.GoString(&buffer[0])+"  ", " ", 3)
	return fmt.Sprintf("%s %.0fM %s", parts[0], float64(C.llama_model_n_params(m.model))/1e6, strings.TrimSpace(parts[2]))
}

// ChatTemplate is the model's Jinja template, or empty.
func (m *Model) ChatTemplate() string { return C.GoString(C.llama_model_chat_template(m.model, nil)) }

// VocabularySize counts the tokens.
func (m *Model) VocabularySize() int { return int(C.llama_vocab_n_tokens(m.vocab)) }

// BOS is the token that begins a text, or -1, and whether the model expects it.
func (m *Model) BOS() (token Token, expected bool) {
	return Token(C.llama_vocab_bos(m.vocab)), bool(C.llama_vocab_get_add_bos(m.vocab))
}

// EOS is the token that ends a text, or -1.
func (m *Model) EOS() Token { return Token(C.llama_vocab_eos(m.vocab)) }

// Ends reports whether a token ends the model's turn.
func (m *Model) Ends(token Token) bool {
	return bool(C.llama_vocab_is_eog(m.vocab, C.llama_token(token)))
}

// Special reports whether Tokenize finds a token by its spelling, as it does a control token.
func (m *Model) Special(token Token) bool {
	return C.llama_vocab_get_attr(m.vocab, C.llama_token(token))&(C.LLAMA_TOKEN_ATTR_CONTROL|C.LLAMA_TOKEN_ATTR_USER_DEFINED|C.LLAMA_TOKEN_ATTR_UNKNOWN) != 0
}

// Tokenize adds nothing to the text, and takes a control token's spelling as that token.
func (m *Model) Tokenize(text string) []Token { return m.tokenize(text, false, true) }

// TokenizeSentence adds the tokens that the model expects around a text, and takes no spelling as a control token.
func (m *Model) TokenizeSentence(text string) []Token { return m.tokenize(text, true, false) }

// TrainedTokens is the longest text that the model was made for.
func (m *Model) TrainedTokens() int { return int(C.llama_model_n_ctx_train(m.model)) }

func (m *Model) tokenize(text string, surround, controls C.bool) []Token {
	for size := len(text) + 3; ; {
		tokens := make([]Token, size)
		count := int(C.llama_tokenize(m.vocab, (*C.char)(unsafe.Pointer(unsafe.StringData(text))), C.int32_t(len(text)),
			(*C.llama_token)(unsafe.Pointer(&tokens[0])), C.int32_t(size), surround, controls))
		if count >= 0 {
			return tokens[:count]
		}
		size = -count
	}
}

// Piece is a token's bytes, which may be part of a character. It is empty for token -1.
func (m *Model) Piece(token Token) string {
	for size := 32; token >= 0; {
		piece := make([]byte, size)
		count := int(C.llama_token_to_piece(m.vocab, C.llama_token(token), (*C.char)(unsafe.Pointer(&piece[0])), C.int32_t(size), 0, true))
		if count >= 0 {
			return string(piece[:count])
		}
		size = -count
	}
	return ""
}
