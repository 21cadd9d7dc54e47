package llama

/*
#include <llama.h>

// One call for the whole vocabulary, since a quarter of a million calls from Go would delay every start.
static bool spell_all(const struct llama_vocab *vocab, char *text, int size, int32_t *ends, bool *special) {
	int end = 0;
	for (llama_token token = 0; token < llama_vocab_n_tokens(vocab); token++) {
		int length = llama_token_to_piece(vocab, token, text + end, size - end, 0, true);
		if (length < 0) return false;
		ends[token] = end += length;
		special[token] = llama_vocab_get_attr(vocab, token) & (LLAMA_TOKEN_ATTR_CONTROL | LLAMA_TOKEN_ATTR_USER_DEFINED | LLAMA_TOKEN_ATTR_UNKNOWN);
	}
	return true;
}
*/
import "C"

import "unsafe"

// Token is an index into a model's vocabulary.
type Token = int32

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

// Tokenize adds nothing to the text, and takes a control token's spelling as that token.
func (m *Model) Tokenize(text string) []Token { return m.tokenize(text, false, true) }

// TokenizeSentence adds the tokens that the model expects around a text, and takes no spelling as a control token.
func (m *Model) TokenizeSentence(text string) []Token { return m.tokenize(text, true, false) }

func (m *Model) tokenize(text string, surround, controls C.bool) []Token {
	for size := len(text) + 3; ; {
		tokens := make([]Token, size)
		count := int(C.llama_tokenize(m.vocab, (*C.char)(unsafe.Pointer(unsafe.StringData(text))), C.int32_t(len(text)),
			(*C.llama_token)(&tokens[0]), C.int32_t(size), surround, controls))
		if count >= 0 {
			return tokens[:count:count]
		}
		size = -count
	}
}

// Spellings holds every token's bytes.
type Spellings struct {
	text   string
	bounds []int32
	// Special says whether Tokenize finds a token by its spelling, as it does a control token.
	Special []bool
}

// Spellings reads the whole vocabulary.
func (m *Model) Spellings() Spellings {
	count := m.VocabularySize()
	bounds, special := make([]int32, count+1), make([]bool, count)
	for size := 10 * count; ; size *= 2 {
		text := make([]byte, size)
		if C.spell_all(m.vocab, (*C.char)(unsafe.Pointer(&text[0])), C.int(size), (*C.int32_t)(&bounds[1]), (*C.bool)(&special[0])) {
			return Spellings{unsafe.String(&text[0], bounds[count]), bounds, special}
		}
	}
}

// Of gives a token's bytes, which may be part of a character. It is empty for token -1.
func (s *Spellings) Of(token Token) string {
	if token < 0 {
		return ""
	}
	return s.text[s.bounds[token]:s.bounds[token+1]]
}
