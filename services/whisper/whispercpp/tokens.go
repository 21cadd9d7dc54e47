package whispercpp

import (
	"regexp"
	"slices"
)

// GPT-2's split of a text into words, which no token crosses.
var wordPattern = regexp.MustCompile(`'(?:s|t|re|ve|m|ll|d)| ?\pL+| ?\pN+| ?[^\s\pL\pN]+|\s+`)

// Tokens splits a text as the model learnt to write it. whisper.cpp's own function takes the longest
// piece each time, which gives rare words, names above all, tokens that the model finds very unlikely.
func (m *Model) Tokens(text string) (tokens []Token) {
	if m.tokens == nil {
		m.tokens = make(map[string]Token, m.End)
		for token := range m.End {
			m.tokens[m.Piece(token)] = token
		}
	}
	for _, word := range wordPattern.FindAllString(text, -1) {
		for _, piece := range m.pieces(word) {
			if token, ok := m.tokens[piece]; ok {
				tokens = append(tokens, token)
			}
		}
	}
	return tokens
}

// pieces starts from single bytes, and keeps joining the two neighbours that make the lowest token.
func (m *Model) pieces(word string) (pieces []string) {
	for i := range len(word) {
		pieces = append(pieces, word[i:i+1])
	}
	for {
		best, lowest := -1, m.End
		for i := range len(pieces) - 1 {
			if token, ok := m.tokens[pieces[i]+pieces[i+1]]; ok && token < lowest {
				best, lowest = i, token
			}
		}
		if best < 0 {
			return pieces
		}
		pieces = slices.Replace(pieces, best, best+2, pieces[best]+pieces[best+1])
	}
}
