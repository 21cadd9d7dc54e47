package facts

import (
	"embed"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
)

// Language is "en" or "es".
type Language string

// The languages that can be read.
const (
	English Language = "en"
	Spanish Language = "es"
)

//go:embed en.toml es.toml
var files embed.FS

// longestPhrase is in words.
const longestPhrase = 4

// vocabulary is one language's file, which en.toml describes.
type vocabulary struct {
	Times    map[string]phrases
	Hints    map[string]phrases
	Choices  map[string]map[string]phrases
	Idioms   phrases
	Names    phrases
	Numbers  map[string]float64
	Ordinals map[string]float64
	Amounts  map[string]float64
	Doubtful map[string][]float64
	Pronoun  struct{ Word, After phrases }
	Clock    struct{ At, And, Half, Quarter, Past, To, Less phrases }
	Negation struct{ Words, Agreeing, Suffixes, Denials, Clauses phrases }

	language Language
	terms    map[string][]term // by phrase
}

// phrases are written with bars between them.
type phrases struct{ set map[string]bool }

// UnmarshalText implements encoding.TextUnmarshaler.
func (p *phrases) UnmarshalText(text []byte) error {
	p.set = map[string]bool{}
	for phrase := range strings.SplitSeq(string(text), "|") {
		p.set[fold(strings.TrimSpace(phrase))] = true
	}
	return nil
}

func (p phrases) has(phrase string) bool { return p.set[phrase] }

var vocabularies = sync.OnceValue(func() map[Language]*vocabulary {
	return map[Language]*vocabulary{English: load(English), Spanish: load(Spanish)}
})

func load(language Language) *vocabulary {
	v := &vocabulary{language: language, terms: map[string][]term{}}
	text, err := files.ReadFile(string(language) + ".toml")
	if err == nil {
		err = toml.Unmarshal(text, v)
	}
	if err != nil {
		panic(err)
	}
	index := func(table map[string]phrases, kind term) {
		for meaning, all := range table {
			kind.meaning = meaning
			for phrase := range all.set {
				v.terms[phrase] = append(v.terms[phrase], kind)
			}
		}
	}
	index(v.Times, term{certain: true})
	index(v.Hints, term{})
	for choice, table := range v.Choices {
		index(table, term{choice: choice})
	}
	for idiom := range v.Idioms.set {
		v.terms[idiom] = nil
	}
	return v
}
