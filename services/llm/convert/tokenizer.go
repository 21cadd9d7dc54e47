package convert

import "fmt"

// The token types of GGUF.
const (
	normalToken  = 1
	controlToken = 3
	unusedToken  = 5
)

// tokenizerFile is what is used of tokenizer.json.
type tokenizerFile struct {
	Added []struct {
		ID      uint32
		Content string
	} `json:"added_tokens"`
	Normalizer struct{ Lowercase bool }
	Before     struct {
		Steps []struct{ Type string } `json:"pretokenizers"`
	} `json:"pre_tokenizer"`
	Model struct {
		Vocab  map[string]uint32
		Merges []string
	}
}

// table lists the tokens and their types by ID, with the ordinary ones spelled as llama.cpp has them.
func (t tokenizerFile) table(size uint32, spell func(string) string) (tokens []string, types []int32, err error) {
	tokens, types = make([]string, size), make([]int32, size)
	place := func(id uint32, token string, kind int32) {
		if id >= size {
			err = fmt.Errorf("tokenizer.json has a token %d, and config.json only %d tokens", id, size)
			return
		}
		tokens[id], types[id] = token, kind
	}
	for token, id := range t.Model.Vocab {
		place(id, spell(token), normalToken)
	}
	for _, added := range t.Added {
		place(added.ID, added.Content, controlToken)
	}
	return tokens, types, err
}
