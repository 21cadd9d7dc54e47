package reader

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"pipit/services/language/passage"
	"pipit/services/llm/llama"
)

const (
	pairTokens     = 448
	questionTokens = 64
	titleTokens    = 32
	// The three others open the pair, part it and end it.
	passageTokens = pairTokens - questionTokens - 3
	// Models this small gain nothing from more.
	mostThreads = 4
)

// model is the reader's model or the reranker's.
type model struct {
	*llama.PairScorer
	weights *llama.Model
}

func loadModel(path string) (*model, error) {
	weights, err := llama.LoadModel(path, llama.ModelOptions{Repack: true})
	if err != nil {
		return nil, err
	}
	scorer, err := weights.NewPairScorer(pairTokens)
	if err != nil {
		weights.Close()
		return nil, err
	}
	return &model{scorer, weights}, nil
}

func (m *model) close() {
	m.Close()
	m.weights.Close()
}

func (m *model) tokenize(text string, most int) []llama.Token {
	tokens := m.Pieces(norm.NFC.String(text))
	return tokens[:min(len(tokens), most)]
}

// place says where in the text a token's word is. An answer is made of whole words.
type place struct {
	start, end int
	// opens and closes are set on a word's first and last token. A token that is not of the text has neither.
	opens, closes bool
	line          int
}

// encode gives a passage's tokens, after its title's. The models see no white space, so a line with no stop is given one.
func (m *model) encode(c *candidate) (tokens []llama.Token, places []place) {
	line := 0
	insert := func(text string, most int) {
		added := m.tokenize(text, most)
		tokens, places = append(tokens, added...), append(places, make([]place, len(added))...)
		line++
	}
	if c.title != "" {
		insert(c.title+":", titleTokens)
	}
	for i, s := range c.sentences {
		for _, word := range splitWords(c.body, s) {
			pieces := m.tokenize(c.body[word.start:word.end], passageTokens)
			if len(tokens)+len(pieces) >= passageTokens {
				return tokens, places
			}
			for at := range pieces {
				places = append(places, place{word.start, word.end, at == 0, at == len(pieces)-1, line})
			}
			tokens = append(tokens, pieces...)
		}
		if i+1 < len(c.sentences) && !strings.Contains(c.body[s.End:c.sentences[i+1].Start], "\n") {
			continue
		}
		if last, _ := utf8.DecodeLastRuneInString(s.Text); strings.ContainsRune(`.!?:;,"”`, last) {
			line++
		} else {
			insert(".", 1)
		}
	}
	return tokens, places
}

// splitWords parts a sentence as BERT does: at white space, and around each mark.
func splitWords(text string, s passage.Sentence) (words []place) {
	inWord := false
	for at, r := range text[s.Start:s.End] {
		start := s.Start + at
		end := start + utf8.RuneLen(r)
		stands := unicode.IsPunct(r) || r < utf8.RuneSelf && unicode.IsSymbol(r) || unicode.Is(unicode.Han, r)
		switch {
		case unicode.IsSpace(r):
			inWord = false
		case inWord && !stands:
			words[len(words)-1].end = end
		default:
			words, inWord = append(words, place{start: start, end: end}), !stands
		}
	}
	return words
}

// asWritten gives a spoken or hastily typed question the capitals that the passage uses, and its question mark.
// The reader's model tells "warsaw" from "Warsaw".
func asWritten(question, text string) string {
	spellings := map[string]string{}
	for _, word := range passage.Words(text) {
		spelled := strings.TrimSuffix(strings.TrimSuffix(text[word.Start:word.End], "'s"), "’s")
		lower := strings.ToLower(spelled)
		if spellings[lower] == "" || spelled == lower {
			spellings[lower] = spelled
		}
	}
	if question == strings.ToUpper(question) {
		question = strings.ToLower(question)
	}
	var written strings.Builder
	done := 0
	for _, word := range passage.Words(question) {
		said := strings.TrimSuffix(strings.TrimSuffix(question[word.Start:word.End], "'s"), "’s")
		written.WriteString(question[done:word.Start])
		done = word.Start + len(said)
		switch spelled := spellings[said]; {
		case word.Start == 0 || said == "i":
			first, size := utf8.DecodeRuneInString(said)
			said = string(unicode.ToUpper(first)) + said[size:]
		case spelled != "" && isTelling(said):
			said = spelled
		}
		written.WriteString(said)
	}
	return strings.TrimRight(written.String()+question[done:], " ?.!") + "?"
}
